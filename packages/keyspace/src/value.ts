/** What the keyspace needs from each type of value, and what it gives that type's code to work on. */
import type { Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { type Arena, NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from './database.ts';
import { setKind, setPayload, type Type, toKind } from './entry.ts';
import type { Keyspace } from './keyspace.ts';
import { finish } from './snapshot/remainder.ts';

/**
 * Which value a cursor is on. The keyspace repoints it, and never calls the cursor to say so, which keeps a lookup
 * free of polymorphic calls. So a cursor must not cache anything about its value between calls to it.
 */
export class ValueRef {
  readonly keyspace: Keyspace;
  readonly arena: Arena;
  readonly type: Type;
  /** NULL for a value that no key holds yet. */
  entry: Pointer = NULL;
  encoding = 0;
  payload = 0;
  cursor!: Value;

  constructor(keyspace: Keyspace, type: Type) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.type = type;
  }

  /** Records that the value has moved or changed its encoding. */
  update(encoding: number, payload: number): void {
    const { entry } = this;
    if (entry !== NULL && encoding !== this.encoding) setKind(this.arena, entry, toKind(this.type, encoding));
    if (entry !== NULL && payload !== this.payload) setPayload(this.arena, entry, payload);
    this.encoding = encoding;
    this.payload = payload;
  }

  /**
   * A large encoding calls this before it changes, adds or frees a part of itself, since a snapshot may be half-way
   * through the value. The part is a member's hash, or a block's pointer; see `ValueCodec` in the rdb package.
   */
  willChange(part: number): void {
    this.keyspace.unfinishedValues.of(this)?.preserve(part);
  }

  /** Likewise, before a large encoding is converted to another. A snapshot then writes the rest of it at once. */
  willChangeAll(): void {
    finish(this.keyspace.unfinishedValues.of(this));
  }
}

/**
 * A cursor on one value, with one interface over all of its type's encodings. Cursors are pooled and are good until
 * the command ends. They are also the place for scratch slices, since the pools are emptied when memory is given back.
 */
export interface Value {
  readonly ref: ValueRef;
  /** What OBJECT ENCODING says. */
  readonly encodingName: string;
  /** Makes `ref` a new, empty value. */
  initialize(): void;
  /** Makes `ref` a copy of the value of another cursor of this type. */
  copyFrom(source: this): void;
  /** Hears that a key has been given the value, or that the value has moved to another key or database. */
  placeIn?(db: Database, key: Slice): void;
  /** Frees a small value at once. For a large one it returns a job, which has this cursor to itself. */
  release(): Job | undefined;
  /** The bytes that it holds. A large one may estimate from so many elements; 0 means all. */
  memoryUsage(samples: number): number;
  /**
   * Passes some tens of microseconds' worth of its allocations through `arena.relocate`, and returns where to go on,
   * or 0 when done. The first `progress` is 0. Between calls the value may be changed, or replaced by another of
   * the same type and encoding.
   */
  compact(progress: number): number;
}

export interface ValueType<Cursor extends Value = Value> {
  readonly id: Type;
  /** What TYPE says. */
  readonly name: string;
  /** In place of `name`, for a type that stands for several, as that of modules does. */
  nameOf?(payload: number): string;
  createCursor(ref: ValueRef): Cursor;
}

const MOST_POOLED_CURSORS = 16;

/** Lends one type's cursors, each until the next command starts. A command that needs many gets new ones. */
export class CursorPool {
  readonly type: ValueType;
  private readonly keyspace: Keyspace;
  private readonly refs: ValueRef[] = [];
  private lent = 0;
  private callSerial = -1;

  constructor(keyspace: Keyspace, type: ValueType) {
    this.keyspace = keyspace;
    this.type = type;
  }

  lend(callSerial: number): ValueRef {
    if (this.callSerial !== callSerial) {
      this.callSerial = callSerial;
      this.lent = 0;
    }
    if (this.lent === MOST_POOLED_CURSORS) return this.create();
    if (this.lent === this.refs.length) this.refs.push(this.create());
    return this.refs[this.lent++]!;
  }

  /** A cursor that is the caller's to keep. */
  create(): ValueRef {
    const ref = new ValueRef(this.keyspace, this.type.id);
    ref.cursor = this.type.createCursor(ref);
    return ref;
  }

  clear(): void {
    const wasUsed = this.refs.length > 0;
    this.refs.length = this.lent = 0;
    // A collection follows. If it finds no cursor of a class, V8 throws away all the code that was compiled for one.
    if (wasUsed) this.refs.push(this.create());
  }
}
