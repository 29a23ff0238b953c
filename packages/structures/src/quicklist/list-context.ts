import type { Arena } from '../arena/arena.ts';
import { UNKNOWN_COUNT } from '../listpack/listpack.ts';
import { BlockCompression } from './compression.ts';

const SMALLEST_SIZED_BLOCK = 4096;
const LARGEST_SIZE_LEVEL = 5;
/** A block that is limited by its count is limited to this size too. */
const LARGEST_COUNTED_BLOCK = 8192;

/** What all of one server's lists share. */
export class ListContext {
  readonly arena: Arena;
  readonly compression: BlockCompression;
  /** What one block may hold. An element that is larger has a block to itself. */
  mostBytes = LARGEST_COUNTED_BLOCK;
  mostCount = UNKNOWN_COUNT - 1;
  /** How many blocks at each end stay uncompressed; 0 compresses none. */
  compressDepth = 0;
  /** For tests: an element of this length never joins a block that has others. */
  solitaryLength = Number.POSITIVE_INFINITY;

  constructor(arena: Arena) {
    this.arena = arena;
    this.compression = new BlockCompression(arena);
  }

  /** Takes `list-max-listpack-size`: a count, or if it is negative, a level of size. */
  setBlockLimit(limit: number): void {
    this.mostBytes =
      limit < 0 ? SMALLEST_SIZED_BLOCK << (Math.min(-limit, LARGEST_SIZE_LEVEL) - 1) : LARGEST_COUNTED_BLOCK;
    this.mostCount = Math.min(limit < 0 ? UNKNOWN_COUNT : Math.max(limit, 1), UNKNOWN_COUNT - 1);
  }

  fits(bytes: number, count: number): boolean {
    return bytes <= this.mostBytes && count <= this.mostCount;
  }

  /** Lists go back to one listpack only at half the limit, so that one at the limit does not flip to and fro. */
  fitsTwice(bytes: number, count: number): boolean {
    // Only the limit that the setting names is halved.
    if (this.mostCount === UNKNOWN_COUNT - 1) return 2 * bytes <= this.mostBytes;
    return this.fits(bytes, 2 * count);
  }
}
