import type { Bytes, Data } from './reply.ts';

export interface ValueWriter {
  number(value: number): void;
  /** A string is written as UTF-8. */
  data(value: Data): void;
}

/** Reads what a ValueWriter wrote, in the same order. Any client can send RESTORE a forged value: check what you read. */
export interface ValueReader {
  number(): number;
  /** Throws unless the number is whole and within these bounds. */
  integer(min: number, max: number): number;
  text(): string;
  /** A copy, which is yours to keep. */
  bytes(): Uint8Array;
}

/** Looks at a database without leaving a trace. It sees overdue keys until the server removes them. */
export interface DatabaseView {
  readonly index: number;
  /** How many keys it has. */
  readonly size: number;
  /** Undefined if the key is missing or holds something else. */
  peek<Value>(type: ValueType<Value, never>, key: Data): Value | undefined;
  /** Like `peek`, before bookkeeping that each replica does for itself, as in `placed`. Snapshots allow for it. */
  edit<Value>(type: ValueType<Value, never>, key: Data): Value | undefined;
  /** Passes on the fields of a hash, and returns whether the key holds one. */
  readHash(key: Data, visit: (field: Bytes, value: Bytes) => void): boolean;
  /** Like `readHash`, for the hash's values of these fields only, each with its field's place in the list. */
  readFields(key: Data, fields: readonly Data[], visit: (value: Bytes, index: number) => void): boolean;
  /** When the key expires, in milliseconds since the epoch, or Infinity. */
  deadlineOf(key: Data): number;
  /** Passes on some keys, as SCAN does. Start with 0, and go on with the result until that is 0. */
  scan(cursor: number, visit: (key: Bytes) => void): number;
}

/** A kind of value that keys can hold. A value is any object. */
export interface ValueType<Value, State = undefined> {
  /** What TYPE says: up to nine letters, digits, `-` and `_`. */
  readonly name: string;
  /** From 0 to 511; it is saved with each value. Raise it when `save` changes. */
  readonly version: number;
  save(value: Value, writer: ValueWriter): void;
  /** `version` is the one that the value was saved with, and is never newer than this type's. */
  load(reader: ValueReader, version: number): Value;
  /** About how many bytes it holds. This is asked after every change, so it must be quick. */
  size(value: Value): number;
  /** For COPY. Without it, the value is saved and loaded. */
  copy?(value: Value): Value;
  /** A key has been given the value, or the value has moved. The database may be one that is still being loaded. */
  placed?(value: Value, key: Bytes, database: DatabaseView, state: State): void;
  /** No key holds the value any more. After a flush, that may be told a little late. */
  freed?(value: Value, state: State): void;
}

export function defineType<Value extends object, State = undefined>(
  type: ValueType<Value, State>,
): ValueType<Value, State> {
  return type;
}
