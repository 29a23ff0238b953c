export { Loading } from './loading.ts';
export { plainName } from './parameters.ts';
export { Persistence } from './persistence.ts';
export { persistenceFeature } from './persistence-feature.ts';
export { Saver } from './saver.ts';
export type { Snapshot, SnapshotSink } from './snapshot/snapshot.ts';
export { Snapshots } from './snapshot/snapshots.ts';
