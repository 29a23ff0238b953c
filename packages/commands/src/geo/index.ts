import type { Feature } from '@cinnabar/kernel';
import { positionCommands } from './positions.ts';
import { searchCommands } from './search.ts';

/** A geospatial index is a sorted set whose scores are positions, so this needs the sorted sets' feature. */
export const geoFeature: Feature = { commands: [...positionCommands, ...searchCommands] };
