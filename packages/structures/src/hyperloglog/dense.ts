/** The dense encoding: six bits a register, from the low bits of each byte up, so that three bytes hold four. */
import type { Slice } from '@cinnabar/bytes';
import { HEADER_BYTES, Outcome } from './format.ts';

const RANK_MASK = 0x3f;
const TOP_BITS = 0x80808080 | 0;

export function raiseDense({ view, start }: Slice, index: number, rank: number): Outcome {
  // Words that end with the register's group reach back into the header, and so never past the string's end.
  const at = start + HEADER_BYTES - 1 + (index >> 2) * 3;
  const shift = 8 + (index & 3) * 6;
  const word = view.getInt32(at, true);
  if (((word >>> shift) & RANK_MASK) >= rank) return Outcome.Unchanged;
  view.setInt32(at, (word & ~(RANK_MASK << shift)) | (rank << shift), true);
  return Outcome.Changed;
}

/** Raises `quads`, which has a byte for each register, to the string's ranks. It compares four at a time. */
export function mergeDense({ view, start }: Slice, quads: Int32Array): void {
  for (let i = 0, at = start + HEADER_BYTES - 1; i < quads.length; i++, at = (at + 3) | 0) {
    const word = view.getInt32(at, true);
    const halves = ((word >>> 8) & 0xfff) | ((word >>> 4) & 0xfff0000);
    const ranks = (halves & 0x3f003f) | ((halves << 2) & 0x3f003f00);
    const excess = ((quads[i]! | TOP_BITS) - ranks) | 0;
    const isAhead = excess & TOP_BITS;
    quads[i] = ranks + (excess & (isAhead - (isAhead >>> 7)));
  }
}

export function packDense(quads: Int32Array, { view, start }: Slice): void {
  for (let i = 0, at = start + HEADER_BYTES; i < quads.length; i++, at += 3) {
    const ranks = quads[i]!;
    const halves = (ranks & 0x3f003f) | ((ranks >>> 2) & 0xfc00fc0);
    view.setUint16(at, halves | ((halves >>> 16) << 12), true);
    view.setUint8(at + 2, halves >>> 20);
  }
}
