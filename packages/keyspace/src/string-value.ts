/**
 * A string is either inline in its entry, or separate: the payload points to a 32-bit length, then, from byte 8, the
 * bytes, with room to grow. A long string is separate, and so is one that has outgrown its entry, or that has been
 * changed in place and would otherwise not be called `raw`.
 */
import { parseInt64, Slice } from '@cinnabar/bytes';
import { type Arena, offsetOf, type Pointer } from '@cinnabar/structures';
import { INLINE_STRING, kindOf, payloadOf, storedValueOf, Type, toKind } from './entry.ts';
import type { Value, ValueRef, ValueType } from './value.ts';

const SEPARATE_ENCODING = 1;
export const SEPARATE_STRING = toKind(Type.String, SEPARATE_ENCODING);
export const SEPARATE_HEADER_BYTES = 8;
/** An entry is copied whole when it gains or loses a deadline, or is renamed. */
export const LONGEST_INLINE_STRING = 8192;
/** Redis's name for a short string that shares its key's allocation. */
export const LONGEST_EMBSTR = 44;

/** The bytes of an entry that holds a string. They are the stored bytes, so writing to them changes the value. */
export function stringOf(arena: Arena, entry: Pointer, into: Slice): Slice {
  if (kindOf(arena, entry) === INLINE_STRING) return storedValueOf(arena, entry, into);
  const bytes = payloadOf(arena, entry);
  return into.set(arena.viewOf(bytes), offsetOf(bytes) + SEPARATE_HEADER_BYTES, arena.getWord(bytes, 0));
}

/** Room for a separate string of `length` bytes of garbage. */
export function allocateSeparate(arena: Arena, length: number, capacity = length): Pointer {
  const bytes = arena.allocate(SEPARATE_HEADER_BYTES + capacity);
  arena.setWord(bytes, 0, length);
  return bytes;
}

/** Serves the code that treats all types alike. The string commands use `db.strings`. */
class StringValue implements Value {
  readonly ref: ValueRef;

  constructor(ref: ValueRef) {
    this.ref = ref;
  }

  get encodingName(): string {
    if (this.isSeparate) return 'raw';
    const bytes = stringOf(this.ref.arena, this.ref.entry, new Slice());
    if (parseInt64(bytes) !== undefined) return 'int';
    return bytes.length <= LONGEST_EMBSTR ? 'embstr' : 'raw';
  }

  private get isSeparate(): boolean {
    return this.ref.encoding === SEPARATE_ENCODING;
  }

  initialize(): void {
    this.ref.update(SEPARATE_ENCODING, allocateSeparate(this.ref.arena, 0));
  }

  /** An inline string is copied with its entry, and never comes here. */
  copyFrom(source: this): void {
    this.ref.update(SEPARATE_ENCODING, this.ref.arena.duplicate(source.ref.payload));
  }

  release(): undefined {
    this.ref.arena.free(this.ref.payload);
  }

  memoryUsage(): number {
    return this.isSeparate ? this.ref.arena.sizeOf(this.ref.payload) : 0;
  }

  compact(): number {
    if (this.isSeparate) this.ref.update(SEPARATE_ENCODING, this.ref.arena.relocate(this.ref.payload));
    return 0;
  }
}

export const stringType: ValueType = { id: Type.String, name: 'string', createCursor: (ref) => new StringValue(ref) };
