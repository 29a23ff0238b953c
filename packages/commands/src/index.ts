import type { Feature } from '@cinnabar/kernel';
import { bitmapsFeature } from './bitmaps/index.ts';
import { geoFeature } from './geo/index.ts';
import { hashesFeature } from './hashes/index.ts';
import { hyperLogLogFeature } from './hyperloglog/index.ts';
import { keysFeature } from './keys/index.ts';
import { listsFeature } from './lists/index.ts';
import { notificationsFeature } from './notifications/index.ts';
import { setsFeature } from './sets/index.ts';
import { blockingFeature } from './shared/blocking.ts';
import { sortFeature } from './sort/index.ts';
import { sortedSetsFeature } from './sorted-sets/index.ts';
import { streamsFeature } from './streams/index.ts';
import { stringsFeature } from './strings/index.ts';
import { trackingFeature } from './tracking/index.ts';
import { transactionsFeature } from './transactions/index.ts';

/** They need pub/sub and the keyspace to be installed first. */
export const dataFeatures: readonly Feature[] = [
  blockingFeature,
  transactionsFeature,
  notificationsFeature,
  trackingFeature,
  keysFeature,
  stringsFeature,
  listsFeature,
  setsFeature,
  hashesFeature,
  sortFeature,
  sortedSetsFeature,
  geoFeature,
  bitmapsFeature,
  hyperLogLogFeature,
  streamsFeature,
];
