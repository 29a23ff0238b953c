import type { ValueCodec } from '../codec.ts';

/** One for each built-in type but strings. */
export const collectionCodecs: readonly ValueCodec[] = [
  // In the order of the types' numbers.
];
