import { type Int64, Slice } from '@cinnabar/bytes';
import { type KeyHints, ReplyError, type SelectedDatabase } from '@cinnabar/kernel';
import { type Arena, NULL, type Pointer } from '@cinnabar/structures';
import {
  deadlineOf,
  INLINE_STRING,
  type Kind,
  kindOf,
  PAYLOAD_BYTES,
  setKind,
  setPayload,
  setStamp,
  stampOf,
  storedValueOf,
  type Type,
  toKind,
  typeOfKind,
  valueAt,
  valueLengthOf,
} from './entry.ts';
import type { KeyEvent } from './key-events.ts';
import { KeyTable } from './key-table.ts';
import type { Keyspace } from './keyspace.ts';
import { Strings } from './strings.ts';
import type { Value, ValueType } from './value.ts';

export const WRONG_TYPE = new ReplyError('WRONGTYPE Operation against a key holding the wrong kind of value');

/**
 * One numbered database, as handlers see it. A lookup gives an entry, or NULL if the key is missing or has expired,
 * or a typed cursor. Both are good until the command ends or the key is changed through another call here.
 *
 * A handler looks a key up for writing before it changes it, and calls `changed` afterwards.
 */
export class Database implements SelectedDatabase {
  readonly index: number;
  readonly keyspace: Keyspace;
  readonly strings: Strings;
  /** Replaced by FLUSHDB and SWAPDB. */
  keys: KeyTable;
  private readonly arena: Arena;

  constructor(keyspace: Keyspace, index: number) {
    this.index = index;
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.keys = new KeyTable(keyspace);
    this.strings = new Strings(this);
  }

  get size(): number {
    return this.keys.table.size;
  }

  prefetch(hints: KeyHints): void {
    this.keyspace.prefetcher.run(this.keys.table, hints);
  }

  /** A lookup that leaves no trace in the statistics or in the key's access stamp. */
  peek(key: Slice): Pointer {
    const entry = this.keys.table.find(key);
    return entry !== NULL && this.isOverdue(entry) ? this.keyspace.expiry.onLookup(this, key, entry, false) : entry;
  }

  /** A lookup that counts as a hit or a miss, but not as a use of the key: for TTL, TYPE and the like. */
  inspect(key: Slice, notifiesMiss = true): Pointer {
    return this.count(key, this.peek(key), notifiesMiss);
  }

  read(key: Slice): Pointer {
    const entry = this.inspect(key);
    if (entry !== NULL) this.keyspace.access.touch(entry);
    return entry;
  }

  write(key: Slice): Pointer {
    const entry = this.keys.table.find(key);
    if (entry === NULL) return NULL;
    if (this.isOverdue(entry) && this.keyspace.expiry.onLookup(this, key, entry, true) === NULL) return NULL;
    this.keys.walk?.secure(entry);
    this.keyspace.access.touch(entry);
    return entry;
  }

  /** A lookup for writing that counts as a hit or a miss, as when a consumer group is read. */
  readAndWrite(key: Slice): Pointer {
    return this.count(key, this.write(key), true);
  }

  /** Like the four below, raises WRONGTYPE if the key holds something else. */
  find<Cursor extends Value>(type: ValueType<Cursor>, key: Slice): Cursor | undefined {
    const entry = this.read(key);
    return entry === NULL ? undefined : this.valueAs(type, entry);
  }

  findForWrite<Cursor extends Value>(type: ValueType<Cursor>, key: Slice): Cursor | undefined {
    const entry = this.write(key);
    return entry === NULL ? undefined : this.valueAs(type, entry);
  }

  findForReadAndWrite<Cursor extends Value>(type: ValueType<Cursor>, key: Slice): Cursor | undefined {
    const entry = this.readAndWrite(key);
    return entry === NULL ? undefined : this.valueAs(type, entry);
  }

  /** The handler must go on to add something, since only a stream may be empty. */
  findOrCreate<Cursor extends Value>(type: ValueType<Cursor>, key: Slice): Cursor {
    return this.findForWrite(type, key) ?? this.create(type, key);
  }

  valueAs<Cursor extends Value>(type: ValueType<Cursor>, entry: Pointer): Cursor {
    this.expectType(entry, type.id);
    return this.keyspace.values.of(entry) as Cursor;
  }

  /** Undefined for NULL. */
  typeOf(entry: Pointer): Type | undefined {
    return entry === NULL ? undefined : typeOfKind(kindOf(this.arena, entry));
  }

  holds(entry: Pointer, type: Type): boolean {
    return typeOfKind(kindOf(this.arena, entry)) === type;
  }

  expectType(entry: Pointer, type: Type): void {
    if (!this.holds(entry, type)) throw WRONG_TYPE;
  }

  /** Gives an empty value to a key that a lookup for writing did not find. */
  create<Cursor extends Value>(type: ValueType<Cursor>, key: Slice): Cursor {
    const value = this.keyspace.values.create(type);
    this.store(key, NULL, value, undefined);
    return value;
  }

  /** Replaces whatever the key holds, given by its `entry`, with a value that no key holds yet. Returns the entry. */
  store(key: Slice, entry: Pointer, value: Value, deadline: Int64 | undefined): Pointer {
    const { ref } = value;
    this.notifyReplacing(key, entry, ref.type);
    ref.entry = this.prepare(key, entry, toKind(ref.type, ref.encoding), PAYLOAD_BYTES, deadline);
    setPayload(this.arena, ref.entry, ref.payload);
    value.placeIn?.(this, key);
    return ref.entry;
  }

  /** Frees the key's value, if it has one, and returns its entry with room for the caller to write another. */
  prepare(key: Slice, entry: Pointer, kind: Kind, valueBytes: number, deadline: Int64 | undefined): Pointer {
    const { arena, keys, keyspace } = this;
    let prepared: Pointer;
    if (entry === NULL) {
      prepared = keys.add(key, valueBytes, deadline);
      keyspace.access.initialize(prepared);
      this.notify(key, 'new');
    } else {
      keyspace.reclaimer.releaseValueOf(entry);
      prepared = keys.reshape(key, entry, valueBytes, 0, deadline);
    }
    setKind(arena, prepared, kind);
    return prepared;
  }

  remove(key: Slice, entry: Pointer): void {
    this.keys.walk?.secure(entry);
    this.keyspace.reclaimer.releaseValueOf(entry);
    this.keys.remove(key, entry);
  }

  /** Makes way for another value at `key`, and returns the type of the one that was there, for `notifyReplaced`. */
  vacate(key: Slice, entry: Pointer): Type | undefined {
    const type = this.typeOf(entry);
    if (entry !== NULL) this.remove(key, entry);
    return type;
  }

  /** Removes a key and says so, as DEL does, or as a command does that has taken a collection's last element. */
  delete(key: Slice, entry: Pointer): void {
    this.remove(key, entry);
    this.changed(key, 'del');
  }

  /** Removes a key of the server's own accord. */
  purge(key: Slice, entry: Pointer, event: 'expired' | 'evicted'): void {
    const { effects } = this.keyspace;
    this.remove(key, entry);
    if (effects.isActive) effects.add(this.index, ['DEL', key]);
    // Not a change by the command that came upon the key, which would otherwise enter the effect stream.
    this.changed(key, event, 0);
  }

  /** Moves a value, with its deadline, to a key that `target` does not have. Returns the new entry. */
  move(key: Slice, entry: Pointer, target: Database, targetKey: Slice): Pointer {
    let moved = entry;
    if (key.length === targetKey.length) {
      target.keys.takeOver(this.keys, key, entry, targetKey);
      target.notify(targetKey, 'new');
    } else {
      moved = target.addLike(targetKey, entry);
      setStamp(this.arena, moved, stampOf(this.arena, entry));
      this.keys.remove(key, entry);
    }
    if (kindOf(this.arena, moved) !== INLINE_STRING) this.keyspace.values.of(moved).placeIn?.(target, targetKey);
    return moved;
  }

  /** Copies a value, with its deadline, to a key whose entry is `replaced`. Returns the new entry. */
  copy(entry: Pointer, target: Database, targetKey: Slice, replaced: Pointer): Pointer {
    const { values } = this.keyspace;
    const source = kindOf(this.arena, entry) === INLINE_STRING ? undefined : values.of(entry);
    const copy = source && values.blank(source.ref.type);
    // First, since a module may refuse.
    copy?.copyFrom(source!);
    target.vacate(targetKey, replaced);
    return copy ? target.store(targetKey, NULL, copy, this.deadlineOf(entry)) : target.addLike(targetKey, entry);
  }

  /** Undefined for NULL too. */
  deadlineOf(entry: Pointer): Int64 | undefined {
    return deadlineOf(this.arena, entry);
  }

  /** Returns the entry, which may have moved. */
  setDeadline(key: Slice, entry: Pointer, deadline: Int64 | undefined): Pointer {
    const valueBytes = valueLengthOf(this.arena.viewOf(entry), entry);
    return this.keys.reshape(key, entry, valueBytes, valueBytes, deadline);
  }

  /** Whether the entry's deadline has passed. A walk over the table must ask; lookups do. */
  isOverdue(entry: Pointer): boolean {
    const deadline = deadlineOf(this.arena, entry);
    return deadline !== undefined && deadline < this.keyspace.kernel.nowMs;
  }

  /**
   * The one call that follows a change. It reaches WATCH, tracking, blocked clients, notifications, the count of
   * unsaved changes and, through that count, the effect stream. `count` is how many elements changed.
   */
  changed(key: Slice, event: KeyEvent, count = 1): void {
    const { keyspace } = this;
    keyspace.effects.changeCount += count;
    if (keyspace.keyModified.isHeard) keyspace.keyModified.emit(this, key, event);
    this.notify(key, event);
  }

  /** Only a notification, for an event that is not a change or is a second one of the same change. */
  notify(key: Slice, event: KeyEvent): void {
    const { keyspace } = this;
    // A database that is being loaded on the side is nobody's business yet.
    if (keyspace.keyEvent.isHeard && keyspace.databases[this.index] === this) keyspace.keyEvent.emit(this, key, event);
  }

  /** Call before giving the key a whole new value of `type`, in place of the one in `entry`. */
  notifyReplacing(key: Slice, entry: Pointer, type: Type): void {
    if (this.keyspace.keyEvent.isHeard) this.notifyReplaced(key, this.typeOf(entry), type);
  }

  /** For RENAME and the like, which tell of it after their own event. `formerType` is undefined if the key is new. */
  notifyReplaced(key: Slice, formerType: Type | undefined, type: Type | undefined): void {
    if (formerType === undefined) return;
    this.notify(key, 'overwritten');
    if (type !== formerType) this.notify(key, 'type_changed');
  }

  private count(key: Slice, entry: Pointer, notifiesMiss: boolean): Pointer {
    if (entry !== NULL) this.keyspace.hits++;
    else {
      this.keyspace.misses++;
      if (notifiesMiss) this.notify(key, 'keymiss');
    }
    return entry;
  }

  /** A new entry with the same stored value, kind and deadline as `model`. */
  private addLike(key: Slice, model: Pointer): Pointer {
    const { arena } = this;
    const value = storedValueOf(arena, model, new Slice());
    const entry = this.prepare(key, NULL, kindOf(arena, model), value.length, this.deadlineOf(model));
    value.copyTo(arena.viewOf(entry), valueAt(arena.viewOf(entry), entry));
    return entry;
  }
}
