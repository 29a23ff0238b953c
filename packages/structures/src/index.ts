export { Arena } from './arena/arena.ts';
export { Evacuation } from './arena/evacuation.ts';
export { MAX_SEGMENTS, NULL, offsetOf, type Pointer, SEGMENT_BYTES, wordIndexOf } from './arena/pointer.ts';
export { DeadlineIndex, type DeadlineOwner, TICKET_BYTES } from './deadline-index.ts';
export { HashTable, TABLE_OWNER_WORD } from './hash-table/hash-table.ts';
export { Lookahead } from './hash-table/lookahead.ts';
export { readKey, skipKey, storedKeyBytes, writeKey } from './hash-table/record.ts';
