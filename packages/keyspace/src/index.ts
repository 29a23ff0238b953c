export { type Database, WRONG_TYPE } from './database.ts';
export { INDEXED_ENCODING, Type } from './entry.ts';
export { KEY_EVENT_CLASSES, type KeyEvent } from './key-events.ts';
export type { KeyTable } from './key-table.ts';
export { Keyspace, OUT_OF_MEMORY } from './keyspace.ts';
export { dataCommandGroup, keyspaceFeature } from './keyspace-feature.ts';
export { SetLimits, setParameters } from './types/set/set-limits.ts';
export { type SetValue, setType } from './types/set/set-value.ts';
export type { Value, ValueRef, ValueType } from './value.ts';
