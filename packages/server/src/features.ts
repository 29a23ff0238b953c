import { dataFeatures } from '@cinnabar/commands';
import { type Feature, introspectionFeature, kernelFeature, pubSubFeature, tlsFeature } from '@cinnabar/kernel';
import { clientEvictionFeature, evictionFeature, keyspaceFeature } from '@cinnabar/keyspace';
import { persistenceFeature } from '@cinnabar/persistence';

/** What redis-server is made of. A feature comes after those whose services it uses. */
export const serverFeatures: readonly Feature[] = [
  kernelFeature,
  tlsFeature,
  introspectionFeature,
  pubSubFeature,
  keyspaceFeature,
  evictionFeature,
  clientEvictionFeature,
  ...dataFeatures,
  persistenceFeature,
];
