/** What a score tree orders: a hash table's record whose prefix is a score, and whose key is the member. */
import type { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { offsetOf, type Pointer } from '../arena/pointer.ts';
import { readKey } from '../hash-table/record.ts';

export const SCORE_BYTES = 8;

export function scoreOfRecord(arena: Arena, record: Pointer): number {
  return arena.viewOf(record).getFloat64(offsetOf(record), true);
}

/** Only for a record that is not in a tree. */
export function setScoreOfRecord(arena: Arena, record: Pointer, score: number): void {
  arena.viewOf(record).setFloat64(offsetOf(record), score, true);
}

export function memberOfRecord(arena: Arena, record: Pointer, into: Slice): Slice {
  return readKey(arena.viewOf(record), offsetOf(record) + SCORE_BYTES, into);
}
