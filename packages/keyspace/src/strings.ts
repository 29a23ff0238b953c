import { fillBytes, INT64_MAX_DIGITS, type Int64, Slice, writeInteger } from '@cinnabar/bytes';
import { type Arena, NULL, offsetOf, type Pointer } from '@cinnabar/structures';
import type { Database } from './database.ts';
import {
  INLINE_STRING,
  isPlainStringOf,
  kindOf,
  PAYLOAD_BYTES,
  payloadOf,
  setPayload,
  storedValueOf,
  TRAILER_BYTES,
  Type,
  valueAt,
} from './entry.ts';
import {
  allocateSeparate,
  LONGEST_EMBSTR,
  LONGEST_INLINE_STRING,
  SEPARATE_HEADER_BYTES,
  SEPARATE_STRING,
  stringOf,
} from './string-value.ts';

/** A string that grows doubles its room up to here, and adds a quarter beyond. */
const DOUBLING_LIMIT = 2 ** 20;

function padded(bytes: Slice, keptLength: number): Slice {
  if (bytes.length > keptLength) fillBytes(bytes.view, bytes.start + keptLength, bytes.length - keptLength, 0);
  return bytes;
}

/**
 * The strings of one database. They need no cursor: the methods take the key, and the entry that a lookup for writing
 * gave, which is NULL if there is none. A slice that they return is good until the next call, unless it is `into`.
 */
export class Strings {
  private readonly db: Database;
  private readonly arena: Arena;
  private scratch = new Slice();
  private readonly digits = Slice.of(new Uint8Array(INT64_MAX_DIGITS));

  constructor(db: Database) {
    this.db = db;
    this.arena = db.keyspace.arena;
  }

  /** Raises WRONGTYPE if the key holds something else. */
  find(key: Slice, into = this.scratch): Slice | undefined {
    const entry = this.db.read(key);
    return entry === NULL ? undefined : this.bytesOf(entry, into);
  }

  /** Raises WRONGTYPE if the entry holds something else. */
  bytesOf(entry: Pointer, into = this.scratch): Slice {
    if (kindOf(this.arena, entry) === INLINE_STRING) return storedValueOf(this.arena, entry, into);
    this.db.expectType(entry, Type.String);
    return stringOf(this.arena, entry, into);
  }

  /** Replaces whatever the key holds. `value` must not be part of that. Returns the entry. */
  set(key: Slice, entry: Pointer, value: Slice, deadline: Int64 | undefined): Pointer {
    const { arena, db } = this;
    const { length } = value;
    if (length > LONGEST_INLINE_STRING) return this.setSeparate(key, entry, value, deadline);
    // Counters and most cached values keep their length, and then only the bytes change.
    const fits = deadline === undefined && isPlainStringOf(arena, entry, length);
    const stored = fits ? entry : db.prepare(key, entry, INLINE_STRING, length, deadline);
    const view = arena.viewOf(stored);
    value.copyTo(view, valueAt(view, stored));
    return stored;
  }

  setInteger(key: Slice, entry: Pointer, value: Int64, deadline: Int64 | undefined): Pointer {
    const { digits } = this;
    digits.length = writeInteger(digits.view, 0, value);
    return this.set(key, entry, digits, deadline);
  }

  /** Replaces whatever the key holds with the `length` bytes that `fill` writes. It may read the old value. */
  setComputed(
    key: Slice,
    entry: Pointer,
    length: number,
    deadline: Int64 | undefined,
    fill: (bytes: Slice) => void,
  ): void {
    const { arena } = this;
    const bytes = allocateSeparate(arena, length);
    fill(this.scratch.set(arena.viewOf(bytes), offsetOf(bytes) + SEPARATE_HEADER_BYTES, length));
    setPayload(arena, this.db.prepare(key, entry, SEPARATE_STRING, PAYLOAD_BYTES, deadline), bytes);
  }

  /**
   * Makes the string `length` long, cutting it or padding it with zeros, and returns its bytes for the caller to
   * change in place. It keeps its deadline. The entry must hold a string or be NULL, and may move. One that grows takes
   * room to grow further, unless it `staysSmall`.
   */
  resize(key: Slice, entry: Pointer, length: number, staysSmall = false): Slice {
    const { arena, db } = this;
    const isSeparate = entry !== NULL && kindOf(arena, entry) === SEPARATE_STRING;
    const old = entry === NULL ? this.scratch.set(this.digits.view, 0, 0) : stringOf(arena, entry, this.scratch);
    const keptLength = Math.min(old.length, length);
    if (!isSeparate && keptLength > LONGEST_EMBSTR && this.hasRoomInline(entry, old, length)) {
      const moved = db.keys.reshape(key, entry, length, keptLength, db.deadlineOf(entry));
      return padded(storedValueOf(arena, moved, this.scratch), keptLength);
    }
    let bytes = isSeparate ? payloadOf(arena, entry) : NULL;
    if (!isSeparate || SEPARATE_HEADER_BYTES + length > arena.sizeOf(bytes)) {
      const isGrowing = !staysSmall && entry !== NULL && length > old.length;
      const spare = isGrowing ? Math.max(Math.min(length, DOUBLING_LIMIT), length >> 2) : 0;
      bytes = allocateSeparate(arena, length, length + spare);
      old.length = keptLength;
      old.copyTo(arena.viewOf(bytes), offsetOf(bytes) + SEPARATE_HEADER_BYTES);
      setPayload(arena, db.prepare(key, entry, SEPARATE_STRING, PAYLOAD_BYTES, db.deadlineOf(entry)), bytes);
    }
    arena.setWord(bytes, 0, length);
    return padded(this.scratch.set(arena.viewOf(bytes), offsetOf(bytes) + SEPARATE_HEADER_BYTES, length), keptLength);
  }

  /** Lets go of the segment that the scratch slice is in. */
  forgetScratch(): void {
    this.scratch = new Slice();
  }

  private hasRoomInline(entry: Pointer, old: Slice, length: number): boolean {
    const end = old.start + length + TRAILER_BYTES - offsetOf(entry);
    return length === old.length || (length <= LONGEST_INLINE_STRING && end <= this.arena.sizeOf(entry));
  }

  private setSeparate(key: Slice, entry: Pointer, value: Slice, deadline: Int64 | undefined): Pointer {
    const { arena } = this;
    // The old value is freed first, so that the new one can take its place.
    const stored = this.db.prepare(key, entry, SEPARATE_STRING, PAYLOAD_BYTES, deadline);
    const bytes = allocateSeparate(arena, value.length);
    value.copyTo(arena.viewOf(bytes), offsetOf(bytes) + SEPARATE_HEADER_BYTES);
    setPayload(arena, stored, bytes);
    return stored;
  }
}
