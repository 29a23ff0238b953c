/**
 * What a hash table points to: one allocation that holds a key, with its owner's bytes on either side.
 *
 *   +--------------+------------+-----+------+
 *   | fixed prefix | key length | key | tail |
 *   +--------------+------------+-----+------+
 *
 * The length is one byte, or the byte 255 and then 32 bits. The functions here take the offset of the length.
 */
import { bytesEqual, type Slice } from '@cinnabar/bytes';

const LONG_KEY = 255;
const LONG_LENGTH_BYTES = 5;

/** The bytes that a key of this length takes in a record. */
export function storedKeyBytes(length: number): number {
  return length + (length < LONG_KEY ? 1 : LONG_LENGTH_BYTES);
}

/** Returns the offset of the tail. */
export function writeKey(view: DataView, at: number, key: Slice): number {
  const { length } = key;
  const tail = at + storedKeyBytes(length);
  view.setUint8(at, Math.min(length, LONG_KEY));
  if (length >= LONG_KEY) view.setInt32(at + 1, length, true);
  key.copyTo(view, tail - length);
  return tail;
}

export function readKey(view: DataView, at: number, into: Slice): Slice {
  const length = view.getUint8(at);
  if (length < LONG_KEY) return into.set(view, at + 1, length);
  return into.set(view, at + LONG_LENGTH_BYTES, view.getInt32(at + 1, true));
}

/** The offset of the tail. */
export function skipKey(view: DataView, at: number): number {
  const length = view.getUint8(at);
  return length < LONG_KEY ? at + 1 + length : at + LONG_LENGTH_BYTES + view.getInt32(at + 1, true);
}

export function hasKey(view: DataView, at: number, key: Slice): boolean {
  const { length } = key;
  const stored = storedKeyBytes(length);
  return skipKey(view, at) === at + stored && bytesEqual(view, at + stored - length, key.view, key.start, length);
}
