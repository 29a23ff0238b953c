/**
 * A HyperLogLog is a string in Redis's format, so that either server can count the other's.
 *
 *   0      4          5        8                  16
 *   +------+----------+--------+------------------+-----------+
 *   | HYLL | encoding | unused | cached count u64 | registers |
 *   +------+----------+--------+------------------+-----------+
 *
 * The top bit of the count says that it is stale. An element's hash picks a register, which keeps the highest rank
 * (one more than the number of trailing zeros in the rest of the hash) that it has seen. Any client can SET these
 * bytes, so damage is something to report, never to assume away.
 */
import { getInt64, type Int64, type Slice, setInt64 } from '@cinnabar/bytes';

export const INDEX_BITS = 14;
export const REGISTER_COUNT = 16384;
export const HIGHEST_RANK = 51;
export const HEADER_BYTES = 16;
export const DENSE_BYTES = HEADER_BYTES + (REGISTER_COUNT * 6) / 8;

export const enum Encoding {
  Dense,
  Sparse,
}

export const enum Outcome {
  Unchanged,
  Changed,
  Corrupt,
  /** The sparse encoding cannot take the change. */
  Outgrown,
}

export const MAGIC = 0x48594c4c;
export const ENCODING_AT = 4;
const COUNT_AT = 8;
const STALE_AT = 15;
const STALE = 0x80;

/** Looks only at the header and the length. */
export function isHyperLogLog(bytes: Slice): boolean {
  if (bytes.length < HEADER_BYTES || bytes.view.getInt32(bytes.start) !== MAGIC) return false;
  return isDense(bytes) ? bytes.length === DENSE_BYTES : bytes.byteAt(ENCODING_AT) === Encoding.Sparse;
}

export function isDense(bytes: Slice): boolean {
  return bytes.byteAt(ENCODING_AT) === Encoding.Dense;
}

export function cachedCountOf(bytes: Slice): Int64 | undefined {
  return bytes.byteAt(STALE_AT) & STALE ? undefined : getInt64(bytes.view, bytes.start + COUNT_AT);
}

export function cacheCount(bytes: Slice, count: Int64): void {
  setInt64(bytes.view, bytes.start + COUNT_AT, count);
}

export function markCountStale(bytes: Slice): void {
  bytes.view.setUint8(bytes.start + STALE_AT, bytes.byteAt(STALE_AT) | STALE);
}
