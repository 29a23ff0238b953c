export { Aof } from './aof/aof.ts';
export { checkAof } from './check/check-aof.ts';
export { checkRdb } from './check/check-rdb.ts';
export { Loading } from './loading.ts';
export { Persistence } from './persistence.ts';
export { persistenceFeature } from './persistence-feature.ts';
export { Saver } from './saver.ts';
export type { Snapshot, SnapshotSink } from './snapshot/snapshot.ts';
export { Snapshots } from './snapshot/snapshots.ts';
