/**
 * An address in the arena, in 8-byte units, so that 32 bits reach 32 GiB and V8 never boxes one.
 *
 *    31        22 21          11 10         0
 *   +------------+--------------+------------+
 *   |  segment   |     page     |    unit    |
 *   +------------+--------------+------------+
 *
 * Pointers are signed: store one with `setInt32`, and test it against NULL, never with `> 0`.
 */
export type Pointer = number;

export const NULL: Pointer = 0;

export const UNIT_BYTES = 8;
export const SEGMENT_SHIFT = 22;
export const PAGE_SHIFT = 11;
export const MAX_SEGMENTS = 1024;
export const PAGES_PER_SEGMENT = 2048;
export const PAGE_BYTES = 16384;
/** The smallest size that glibc always maps on its own, and so always gives back to the OS. */
export const SEGMENT_BYTES = 33554432;

const UNIT_MASK = 0x3fffff;

/** Where `pointer` is in `arena.viewOf(pointer)`. */
export function offsetOf(pointer: Pointer): number {
  return (pointer & UNIT_MASK) << 3;
}

/** Where `pointer` is in `arena.wordsOf(pointer)`. */
export function wordIndexOf(pointer: Pointer): number {
  return (pointer & UNIT_MASK) << 1;
}

export function pageOf(pointer: Pointer): number {
  return (pointer >>> PAGE_SHIFT) & (PAGES_PER_SEGMENT - 1);
}
