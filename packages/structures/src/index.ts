export { Arena } from './arena/arena.ts';
export { Evacuation } from './arena/evacuation.ts';
export { MAX_SEGMENTS, NULL, offsetOf, type Pointer, SEGMENT_BYTES, UNIT_BYTES, wordIndexOf } from './arena/pointer.ts';
export type { Span } from './arena/span.ts';
export { DeadlineIndex, type DeadlineOwner, TICKET_BYTES } from './deadline-index.ts';
export * from './geo/index.ts';
export { TABLE_OWNER_WORD } from './hash-table/directory.ts';
export { HashTable } from './hash-table/hash-table.ts';
export { Lookahead } from './hash-table/lookahead.ts';
export { HASH, RECORD, SLOT_WORDS_A_PAGE, touchRecords } from './hash-table/page.ts';
export { readKey, skipKey, storedKeyBytes, writeKey } from './hash-table/record.ts';
export * from './hyperloglog/index.ts';
export { Intset, isIntset } from './intset.ts';
export { isSurelyDistinct } from './listpack/distinct.ts';
export {
  ElementReader,
  type ElementSink,
  integerAt,
  isStringTag,
  skipElement,
} from './listpack/element.ts';
export { EMPTY_LISTPACK_BYTES, FIRST_ELEMENT, Listpack, MOST_LISTPACK_BYTES, NO_ELEMENT } from './listpack/listpack.ts';
export { validateListpack, withoutPadding } from './listpack/validate.ts';
export { ziplistToListpack } from './listpack/ziplist.ts';
export { ListBlock } from './quicklist/list-block.ts';
export { ListContext } from './quicklist/list-context.ts';
export { End, Quicklist } from './quicklist/quicklist.ts';
export { type BreakTie, Ranking } from './ranking.ts';
export * from './score-tree/index.ts';
export * from './stream/index.ts';
export { collectGarbage, heapLimitBytes, usedHeapBytes } from './v8-heap.ts';
