import { Slice } from '@cinnabar/bytes';
import { type Database, type HashValue, Type, type ValueRef } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Bytes, Data, DatabaseView, ValueType } from '../api/index.ts';
import { toSlice } from './data.ts';
import type { ModuleValues } from './values.ts';

const KEYS_A_SCAN = 16;

/** Reads the table itself, since a lookup may expire a key, and a listener must not change any. */
export class TableView implements DatabaseView {
  readonly index: number;
  private readonly db: Database;
  private readonly values: ModuleValues;
  private hashRef: ValueRef | undefined;

  constructor(db: Database, values: ModuleValues) {
    this.index = db.index;
    this.db = db;
    this.values = values;
  }

  get size(): number {
    return this.db.size;
  }

  peek<Value>(type: ValueType<Value, never>, key: Data): Value | undefined {
    const entry = this.find(key);
    return entry === NULL ? undefined : (this.values.boxOf(this.db, entry, type)?.value as Value | undefined);
  }

  edit<Value>(type: ValueType<Value, never>, key: Data): Value | undefined {
    const entry = this.find(key);
    if (entry !== NULL) this.db.keys.walk?.secure(entry);
    return this.peek(type, key);
  }

  readHash(key: Data, visit: (field: Bytes, value: Bytes) => void): boolean {
    return this.withHash(key, (hash) => {
      for (const place of hash.places()) visit(hash.memberAt(place), hash.valueAt(place));
    });
  }

  readFields(key: Data, fields: readonly Data[], visit: (value: Bytes, index: number) => void): boolean {
    return this.withHash(key, (hash) => {
      for (const [index, field] of fields.entries()) {
        const value = hash.get(toSlice(field));
        if (value !== undefined) visit(value, index);
      }
    });
  }

  deadlineOf(key: Data): number {
    return Number(this.db.deadlineOf(this.find(key)) ?? Infinity);
  }

  scan(cursor: number, visit: (key: Bytes) => void): number {
    const { keys, keyspace } = this.db;
    const entries: Pointer[] = [];
    const next = keys.table.scan(cursor, KEYS_A_SCAN, entries);
    // Copies, since a command may delete the keys that it is given.
    for (const key of entries.map((entry) => keyspace.keyOf(entry, new Slice()).clone())) visit(key);
    return next;
  }

  /** The cursor's scratch slices could keep a freed segment alive. */
  forgetCursor(): void {
    this.hashRef = undefined;
  }

  private withHash(key: Data, use: (hash: HashValue) => void): boolean {
    const { values } = this.db.keyspace;
    const entry = this.find(key);
    if (this.db.typeOf(entry) !== Type.Hash) return false;
    // Taken while it is in use, since a module may read another hash meanwhile.
    const ref = this.hashRef ?? values.createRef(Type.Hash);
    this.hashRef = undefined;
    use(values.point(ref, entry).cursor as HashValue);
    this.hashRef = ref;
    return true;
  }

  private find(key: Data): Pointer {
    return this.db.keys.table.find(toSlice(key));
  }
}
