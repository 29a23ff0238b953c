/**
 * Settings of features that this version lacks, with Redis's types and defaults, so that existing files load. A feature
 * takes its file's declarations into its own package, and removes the file and its line here.
 */
import type { Parameter } from '@cinnabar/config';
import { clusterParameters } from './cluster.ts';

export const pendingParameters: readonly Parameter<unknown>[] = [...clusterParameters];
