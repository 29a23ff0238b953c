/**
 * A key with its value and deadline: one allocation, and a record of the keyspace's hash table.
 *
 *   0          4              6
 *   +----------+--------------+----------------+-------+----------------------+
 *   | meta u32 | value length | length and key | value | deadline i64, ticket |
 *   +----------+--------------+----------------+-------+----------------------+
 *                                                        only if it has one
 *   meta:  access stamp (24 bits) | spare (1) | snapshot mark (1) | has deadline (1) | encoding (2) | type (3)
 *
 * A short string is its own value. For anything else the value is a 32-bit payload, usually a pointer, whose meaning
 * is up to the type. A key and a string of 16 bytes each make an entry of 39 bytes.
 */
import { getInt64, type Int64, type Slice } from '@cinnabar/bytes';
import { type Arena, NULL, offsetOf, type Pointer, skipKey, TICKET_BYTES } from '@cinnabar/structures';

export const ENTRY_PREFIX_BYTES = 6;
export const PAYLOAD_BYTES = 4;
export const DEADLINE_BYTES = 8;
export const TRAILER_BYTES = DEADLINE_BYTES + TICKET_BYTES;
const VALUE_LENGTH_AT = 4;

const TYPE_MASK = 0b111;
const ENCODING_SHIFT = 3;
const KIND_MASK = 0b11111;
export const HAS_DEADLINE = 0b100000;
export const SNAPSHOT_MARK = 0b1000000;
const STAMP_SHIFT = 8;
const BELOW_STAMP = 0xff;

export const enum Type {
  String,
  List,
  Set,
  SortedSet,
  Hash,
  Stream,
  Module,
}

/**
 * Each type numbers its own encodings from 0 to 2. This one, which is the fourth, promises that the payload is the
 * header of a HashTable of the members, so that a pipeline can fetch members ahead.
 */
export const INDEXED_ENCODING = 3;

/** A type and an encoding together. */
export type Kind = number;

/** The one kind that has no payload. */
export const INLINE_STRING: Kind = 0;

export function toKind(type: Type, encoding: number): Kind {
  return type | (encoding << ENCODING_SHIFT);
}

export function typeOfKind(kind: Kind): Type {
  return kind & TYPE_MASK;
}

export function encodingOfKind(kind: Kind): number {
  return kind >> ENCODING_SHIFT;
}

export function metaOf(arena: Arena, entry: Pointer): number {
  return arena.getWord(entry, 0);
}

export function kindOfMeta(meta: number): Kind {
  return meta & KIND_MASK;
}

export function kindOf(arena: Arena, entry: Pointer): Kind {
  return kindOfMeta(metaOf(arena, entry));
}

export function typeOfEntry(arena: Arena, entry: Pointer): Type {
  return metaOf(arena, entry) & TYPE_MASK;
}

export function setKind(arena: Arena, entry: Pointer, kind: Kind): void {
  arena.setWord(entry, 0, (metaOf(arena, entry) & ~KIND_MASK) | kind);
}

export function stampOf(arena: Arena, entry: Pointer): number {
  return metaOf(arena, entry) >>> STAMP_SHIFT;
}

export function setStamp(arena: Arena, entry: Pointer, stamp: number): void {
  arena.setWord(entry, 0, (metaOf(arena, entry) & BELOW_STAMP) | (stamp << STAMP_SHIFT));
}

/** Where the value starts in `arena.viewOf(entry)`. */
export function valueAt(view: DataView, entry: Pointer): number {
  return skipKey(view, offsetOf(entry) + ENTRY_PREFIX_BYTES);
}

export function valueLengthOf(view: DataView, entry: Pointer): number {
  return view.getUint16(offsetOf(entry) + VALUE_LENGTH_AT, true);
}

export function setValueLength(view: DataView, entry: Pointer, length: number): void {
  view.setUint16(offsetOf(entry) + VALUE_LENGTH_AT, length, true);
}

/** The value as the entry holds it: a short string, or a payload. */
export function storedValueOf(arena: Arena, entry: Pointer, into: Slice): Slice {
  const view = arena.viewOf(entry);
  return into.set(view, valueAt(view, entry), valueLengthOf(view, entry));
}

export function payloadOf(arena: Arena, entry: Pointer): number {
  const view = arena.viewOf(entry);
  return view.getInt32(valueAt(view, entry), true);
}

export function setPayload(arena: Arena, entry: Pointer, payload: number): void {
  const view = arena.viewOf(entry);
  view.setInt32(valueAt(view, entry), payload, true);
}

export function trailerAt(view: DataView, entry: Pointer): number {
  return valueAt(view, entry) + valueLengthOf(view, entry);
}

/** In milliseconds since the epoch. */
export function deadlineOf(arena: Arena, entry: Pointer): Int64 | undefined {
  if ((metaOf(arena, entry) & HAS_DEADLINE) === 0) return undefined;
  const view = arena.viewOf(entry);
  return getInt64(view, trailerAt(view, entry));
}

/** Whether the entry is an inline string of this length, with no deadline. */
export function isPlainStringOf(arena: Arena, entry: Pointer, length: number): boolean {
  if (entry === NULL || (metaOf(arena, entry) & (KIND_MASK | HAS_DEADLINE)) !== INLINE_STRING) return false;
  return valueLengthOf(arena.viewOf(entry), entry) === length;
}
