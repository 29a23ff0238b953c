/** The dense encoding: six bits a register, from the low bits of each byte up, so that three bytes hold four. */
import type { Slice } from '@cinnabar/bytes';
import { DENSE_BYTES, HEADER_BYTES, Outcome } from './format.ts';

export const RANKS = 64;
const RANK_MASK = RANKS - 1;
/** The top bit of each of four registers. */
const TOP_BITS = 0x820820;

/** A word that ends with the register's group reaches back into the header, and so never past the string's end. */
function groupAt(start: number, index: number): number {
  return start + HEADER_BYTES - 1 + (index >> 2) * 3;
}

function shiftOf(index: number): number {
  return 8 + (index & 3) * 6;
}

export function denseRankAt({ view, start }: Slice, index: number): number {
  return (view.getInt32(groupAt(start, index), true) >>> shiftOf(index)) & RANK_MASK;
}

export function raiseDense({ view, start }: Slice, index: number, rank: number): Outcome {
  const at = groupAt(start, index);
  const shift = shiftOf(index);
  const word = view.getInt32(at, true);
  if (((word >>> shift) & RANK_MASK) >= rank) return Outcome.Unchanged;
  view.setInt32(at, (word & ~(RANK_MASK << shift)) | (rank << shift), true);
  return Outcome.Changed;
}

/** The higher of each of the four registers in the low three bytes. The top byte is `b`'s. */
function higherOf(a: number, b: number): number {
  const differing = a ^ b;
  const lowBitsCompared = ((a | TOP_BITS) - (b & ~TOP_BITS)) | 0;
  const isAhead = (((a ^ lowBitsCompared) & differing) ^ lowBitsCompared) & TOP_BITS;
  return b ^ (differing & ((isAhead << 1) - (isAhead >> 5)));
}

/**
 * Writes the registers of the union of two strings at their places in `union`, which may be neither. The byte after each
 * string must be readable, and that after the union writable.
 */
export function uniteDense({ view, start }: Slice, other: Slice, union: DataView): void {
  const { view: otherView, start: otherStart } = other;
  for (let at = HEADER_BYTES; at < DENSE_BYTES; at = (at + 6) | 0) {
    const own = (start + at) | 0;
    const others = (otherStart + at) | 0;
    union.setInt32(at, higherOf(view.getInt32(own, true), otherView.getInt32(others, true)), true);
    const second = higherOf(view.getInt32((own + 3) | 0, true), otherView.getInt32((others + 3) | 0, true));
    union.setInt32((at + 3) | 0, second, true);
  }
}

/**
 * Counts the registers of each rank. It counts them two at a time in `pairs`, which is all zeros before and after, and of
 * which only a corner is ever used, since ranks are mostly low.
 */
export function tallyDense({ view, start }: Slice, pairs: Int32Array, histogram: Int32Array): void {
  let seen = 0;
  for (let at = groupAt(start, 0), end = start + DENSE_BYTES - 1; at < end; at = (at + 3) | 0) {
    const word = view.getInt32(at, true);
    const first = (word >>> 8) & 0xfff;
    const second = word >>> 20;
    seen |= word;
    pairs[first] = (pairs[first]! + 1) | 0;
    pairs[second] = (pairs[second]! + 1) | 0;
  }
  const highest = ((seen >>> 8) | (seen >>> 14) | (seen >>> 20) | (seen >>> 26)) & RANK_MASK;
  for (let upper = 0; upper <= highest; upper++) {
    let total = 0;
    for (let lower = 0, at = upper * RANKS; lower <= highest; lower++, at++) {
      const count = pairs[at]!;
      if (count === 0) continue;
      pairs[at] = 0;
      histogram[lower]! += count;
      total += count;
    }
    histogram[upper]! += total;
  }
}
