import type { ValueCodec } from '../codec.ts';
import { hashCodec } from './hash.ts';
import { listCodec } from './list.ts';
import { setCodec } from './set.ts';
import { sortedSetCodec } from './sorted-set.ts';
import { streamCodec } from './stream.ts';

/** One for each built-in type but strings. */
export const collectionCodecs: readonly ValueCodec[] = [
  // In the order of the types' numbers.
  listCodec,
  setCodec,
  sortedSetCodec,
  hashCodec,
  streamCodec,
];
