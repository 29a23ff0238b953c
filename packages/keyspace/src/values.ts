import type { Kernel } from '@cinnabar/kernel';
import { type Arena, NULL, type Pointer } from '@cinnabar/structures';
import { encodingOfKind, INLINE_STRING, kindOf, payloadOf, type Type, typeOfKind } from './entry.ts';
import type { Keyspace } from './keyspace.ts';
import { CursorPool, type Value, type ValueRef, type ValueType } from './value.ts';

/** The types that a keyspace can hold, and cursors on their values. */
export class Values {
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  private readonly executor: Kernel['dispatcher']['executor'];
  /** By type. */
  private readonly pools: CursorPool[] = [];

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.executor = keyspace.kernel.dispatcher.executor;
  }

  register(type: ValueType): void {
    this.pools[type.id] = new CursorPool(this.keyspace, type);
  }

  /** What TYPE says. */
  typeNameOf(entry: Pointer): string {
    const { type } = this.pools[typeOfKind(kindOf(this.arena, entry))]!;
    return type.nameOf?.(payloadOf(this.arena, entry)) ?? type.name;
  }

  /** A pooled cursor on the entry's value. */
  of(entry: Pointer): Value {
    return this.point(this.lend(typeOfKind(kindOf(this.arena, entry))), entry).cursor;
  }

  /** A new, empty value that no key holds. Pass it to `db.store`, or to `reclaimer.discard`. */
  create<Cursor extends Value>(type: ValueType<Cursor>): Cursor {
    const cursor = this.blank(type.id) as Cursor;
    cursor.initialize();
    return cursor;
  }

  /** A pooled cursor on no value yet, for code that will make one by `ref.update` or `copyFrom`. */
  blank(type: Type): Value {
    const ref = this.lend(type);
    ref.entry = NULL;
    return ref.cursor;
  }

  /** A cursor outside the pool, for a job that visits many values or outlives a command. Aim it with `point`. */
  createRef(type: Type): ValueRef {
    return this.pools[type]!.create();
  }

  point(ref: ValueRef, entry: Pointer): ValueRef {
    const kind = kindOf(this.arena, entry);
    ref.entry = entry;
    ref.encoding = encodingOfKind(kind);
    ref.payload = kind === INLINE_STRING ? 0 : payloadOf(this.arena, entry);
    return ref;
  }

  /** Drops the pooled cursors, whose scratch slices could keep a freed segment alive. */
  forgetCursors(): void {
    for (const pool of this.pools) pool?.clear();
  }

  private lend(type: Type): ValueRef {
    return this.pools[type]!.lend(this.executor.callSerial);
  }
}
