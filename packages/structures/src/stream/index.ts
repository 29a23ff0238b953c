export { baseIdOf, listpackOf } from './block.ts';
export { type BlockLimits, EntryEditor, MOST_ENTRY_BYTES, type Trim, textBytesOf } from './editor.ts';
export { type Consumer, deliveryCountAt, deliveryTimeAt, type Group, UNKNOWN } from './group.ts';
export { ID_BYTES, StreamId, type UInt64 } from './id.ts';
export { type IdTree, recordAt, recordCountOf } from './id-tree.ts';
export { Slots } from './slots.ts';
export { addWrapping, Stream } from './stream.ts';
export { BlockValidator } from './validate.ts';
