/**
 * LZF, the compression of RDB strings and of list nodes. The data is a series of runs:
 *
 *   000LLLLL <L + 1 bytes>         literal bytes
 *   LLLddddd dddddddd              L + 2 bytes that were output d + 1 bytes ago
 *   111ddddd LLLLLLLL dddddddd     likewise, L + 9 bytes
 */
import { copyBytes, type Slice } from './slice.ts';

const LONGEST_LITERAL = 32;
const LONGEST_MATCH = 264;
const FARTHEST_MATCH = 8192;
const LONG_MATCH = 7;
const TABLE_BITS = 13;
/** After this many misses in a row the search takes longer strides, so that random data costs little. */
const PATIENCE_SHIFT = 5;

/** No input expands by more than this factor. */
export const LZF_GREATEST_RATIO = LONGEST_MATCH / 3;

/** Keep one: it holds a table of 32 KiB. Its output depends on nothing but the input. */
export class LzfCompressor {
  /** By the hash of four bytes, where they were last seen, counting every byte ever compressed. */
  private readonly seenAt = new Int32Array(1 << TABLE_BITS);
  private seenBytes = 1;

  /** Returns the compressed length, or 0 if that would be more than `room`. */
  compress({ view, start, length }: Slice, target: DataView, at: number, room: number): number {
    const { seenAt } = this;
    if (this.seenBytes + length >= 2 ** 30) {
      seenAt.fill(0);
      this.seenBytes = 1;
    }
    const origin = this.seenBytes - start;
    const end = start + length;
    const limit = at + room;
    this.seenBytes += length;
    let out = at;
    let literal = start;
    for (let next = start; next <= end - 4; ) {
      const word = view.getInt32(next, true);
      const place = Math.imul(word, 0x9e3779b1) >>> (32 - TABLE_BITS);
      const earlier = seenAt[place]! - origin;
      seenAt[place] = next + origin;
      if (earlier < start || next - earlier > FARTHEST_MATCH || view.getInt32(earlier, true) !== word) {
        next += 1 + ((next - literal) >> PATIENCE_SHIFT);
        continue;
      }
      if (out + literalBytes(next - literal) + 3 > limit) return 0;
      const matched = matchLength(view, earlier, next, Math.min(end - next, LONGEST_MATCH));
      if (next - literal > 4) out = writeLiterals(view, literal, next, target, out);
      else if (next > literal) {
        // A whole word, whose surplus the match overwrites.
        target.setUint8(out, next - literal - 1);
        target.setInt32(out + 1, view.getInt32(literal, true), true);
        out += next - literal + 1;
      }
      out = writeMatch(target, out, matched - 2, next - earlier - 1);
      literal = next += matched;
    }
    return out + literalBytes(end - literal) > limit ? 0 : writeLiterals(view, literal, end, target, out) - at;
  }
}

function matchLength(view: DataView, earlier: number, next: number, most: number): number {
  let length = 4;
  while (length + 4 <= most && view.getInt32(earlier + length, true) === view.getInt32(next + length, true))
    length += 4;
  while (length < most && view.getUint8(earlier + length) === view.getUint8(next + length)) length++;
  return length;
}

function literalBytes(count: number): number {
  return count + ((count + LONGEST_LITERAL - 1) >> 5);
}

function writeLiterals(view: DataView, start: number, end: number, target: DataView, at: number): number {
  let out = at;
  for (let from = start; from < end; from += LONGEST_LITERAL) {
    const count = Math.min(end - from, LONGEST_LITERAL);
    target.setUint8(out, count - 1);
    copyBytes(view, from, target, out + 1, count);
    out += count + 1;
  }
  return out;
}

function writeMatch(target: DataView, at: number, length: number, distance: number): number {
  let out = at;
  target.setUint8(out++, (Math.min(length, LONG_MATCH) << 5) | (distance >> 8));
  if (length >= LONG_MATCH) target.setUint8(out++, length - LONG_MATCH);
  target.setUint8(out++, distance);
  return out;
}

/** Returns whether `compressed`, which may be any bytes, expands to exactly `length`. It writes no more than that. */
export function decompressLzf(compressed: Slice, target: DataView, at: number, length: number): boolean {
  const { view } = compressed;
  const end = compressed.start + compressed.length;
  const limit = at + length;
  let out = at;
  for (let next = compressed.start; next < end; ) {
    const control = view.getUint8(next++);
    if (control < LONGEST_LITERAL) {
      const count = control + 1;
      if (next + count > end || out + count > limit) return false;
      if (count <= 4 && next + 4 <= end && out + 4 <= limit) target.setInt32(out, view.getInt32(next, true), true);
      else copyBytes(view, next, target, out, count);
      next += count;
      out += count;
      continue;
    }
    let count = control >> 5;
    if (count === LONG_MATCH && next < end) count += view.getUint8(next++);
    if (next === end) return false;
    const distance = (((control & 31) << 8) | view.getUint8(next++)) + 1;
    const stop = out + count + 2;
    if (out - distance < at || stop > limit) return false;
    // Whole words may run past the match, into bytes that are still to be written.
    if (distance >= 4 && stop + 3 <= limit)
      for (; out < stop; out += 4) target.setInt32(out, target.getInt32(out - distance, true), true);
    else if (distance === 1 && stop + 3 <= limit)
      for (const run = Math.imul(target.getUint8(out - 1), 0x01010101); out < stop; out += 4)
        target.setInt32(out, run, true);
    else for (; out < stop; out++) target.setUint8(out, target.getUint8(out - distance));
    out = stop;
  }
  return out === limit;
}
