/**
 * A page of a hash table: a power of two of (hash, record) slots, probed linearly from the hash's low bits.
 * A slot whose record is NULL is empty, and a page always has one. `mask` is the number of slots less one.
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';

export const FULL_PAGE_MASK = 511;
export const SLOT_BYTES = 8;
export const NO_SLOT = -1;
/** The words of a slot. */
export const HASH = 0;
export const RECORD = 1;

export const SLOT_WORDS_A_PAGE = (FULL_PAGE_MASK + 1) * 2;
/** Up to here a loop beats a call to `fill`. */
const LARGEST_LOOP_CLEARED_MASK = 31;

export function createPage(arena: Arena, mask: number): Pointer {
  const page = arena.allocate((mask + 1) * SLOT_BYTES);
  const first = wordIndexOf(page);
  const words = arena.wordsOf(page);
  if (mask > LARGEST_LOOP_CLEARED_MASK) words.fill(0, first, first + (mask + 1) * 2);
  else for (let slot = 0; slot <= mask; slot++) words[first + slot * 2 + RECORD] = NULL;
  return page;
}

export function placeInPage(arena: Arena, page: Pointer, mask: number, hash: number, record: Pointer): void {
  const words = arena.wordsOf(page);
  const first = wordIndexOf(page);
  let slot = hash & mask;
  while (words[first + slot * 2 + RECORD] !== NULL) slot = (slot + 1) & mask;
  words[first + slot * 2 + HASH] = hash;
  words[first + slot * 2 + RECORD] = record;
}

/** The slot that holds `record` under this hash, or NO_SLOT. */
export function slotOfRecord(arena: Arena, page: Pointer, mask: number, hash: number, record: Pointer): number {
  const words = arena.wordsOf(page);
  const first = wordIndexOf(page);
  for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
    const found = words[first + slot * 2 + RECORD];
    if (found === record && words[first + slot * 2 + HASH] === hash) return slot;
    if (found === NULL) return NO_SLOT;
  }
}

function oneIfTaken(record: Pointer): number {
  return (record | ((0 - record) | 0)) >>> 31;
}

/**
 * Copies the taken slots to the front of `slots`, and returns how many words they fill. It has no branch to mispredict,
 * where a test of each slot would be wrong half the time.
 */
export function gatherSlots(arena: Arena, page: Pointer, mask: number, slots: Int32Array): number {
  const words = arena.wordsOf(page);
  let filled = 0;
  for (let at = wordIndexOf(page), last = at + mask * 2; at <= last; at += 2) {
    const record = words[at + RECORD]!;
    slots[filled + HASH] = words[at + HASH]!;
    slots[filled + RECORD] = record;
    filled += oneIfTaken(record) << 1;
  }
  return filled;
}

/** A small record may well run into a second cache line. The result must be used, or the loads are optimised away. */
export function touchRecord(arena: Arena, record: Pointer): number {
  const words = arena.wordsOf(record);
  return words[wordIndexOf(record)]! ^ words[wordIndexOf(record) + 8]!;
}

/** The first record with this hash, or NULL. */
export function recordWithHash(arena: Arena, page: Pointer, mask: number, hash: number): Pointer {
  const words = arena.wordsOf(page);
  const first = wordIndexOf(page);
  for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
    const record = words[first + slot * 2 + RECORD]!;
    if (record === NULL || words[first + slot * 2 + HASH] === hash) return record;
  }
}

/** Brings the records of a run of slots into the cache. In a loop this bare, the misses overlap. */
export function touchRecords(arena: Arena, slots: Int32Array, start: number, end: number): void {
  let sum = 0;
  for (let at = start; at < end; at += 2) sum ^= touchRecord(arena, slots[at + RECORD]!);
  arena.touchedSum = sum & 1;
}

/** `taken` is scratch, for where the records are: listing them has no branch to mispredict, as in `gatherSlots`. */
export function replaceRecords(
  arena: Arena,
  page: Pointer,
  mask: number,
  taken: Int32Array,
  replace: (record: Pointer) => Pointer,
): void {
  const words = arena.wordsOf(page);
  let count = 0;
  let sum = 0;
  for (let at = wordIndexOf(page) + RECORD, last = at + mask * 2; at <= last; at += 2) {
    taken[count] = at;
    count += oneIfTaken(words[at]!);
  }
  for (let i = 0; i < count; i++) sum ^= touchRecord(arena, words[taken[i]!]!);
  arena.touchedSum = sum & 1;
  for (let i = 0; i < count; i++) words[taken[i]!] = replace(words[taken[i]!]!);
}

/** Empties a slot, and pulls back the records that had probed past it, so that no tombstone is needed. */
export function vacateSlot(arena: Arena, page: Pointer, mask: number, vacated: number): void {
  const words = arena.wordsOf(page);
  const first = wordIndexOf(page);
  let hole = vacated;
  for (let slot = (hole + 1) & mask; words[first + slot * 2 + RECORD] !== NULL; slot = (slot + 1) & mask) {
    const hash = words[first + slot * 2 + HASH]!;
    if (((slot - hash) & mask) < ((slot - hole) & mask)) continue;
    words[first + hole * 2 + HASH] = hash;
    words[first + hole * 2 + RECORD] = words[first + slot * 2 + RECORD]!;
    hole = slot;
  }
  words[first + hole * 2 + RECORD] = NULL;
}

/**
 * Frees `page` after moving its records: to `high` if their hash has `bit` set, otherwise to `low`.
 * Returns how many went to `high`.
 */
export function drainPage(
  arena: Arena,
  page: Pointer,
  mask: number,
  targetMask: number,
  low: Pointer,
  high = NULL,
  bit = 0,
): number {
  const words = arena.wordsOf(page);
  const first = wordIndexOf(page);
  let movedHigh = 0;
  for (let at = first; at <= first + mask * 2; at += 2) {
    const record = words[at + RECORD]!;
    if (record === NULL) continue;
    const hash = words[at + HASH]!;
    const isHigh = (hash & bit) !== 0;
    placeInPage(arena, isHigh ? high : low, targetMask, hash, record);
    if (isHigh) movedHigh++;
  }
  arena.free(page);
  return movedHigh;
}
