/**
 * The pages of a hash table, and which hashes each one holds.
 *
 *   header --> directory: 2^depth page pointers, then for each a word of (records << 8 | the page's own depth)
 *                  `--> page: up to 512 slots of (hash, record)
 *
 * The top `depth` bits of a hash index the directory. A page of lesser depth fills several adjacent directory places,
 * and its record count is kept at the first. A table starts as one small page that doubles up to 512 slots; from then
 * on pages split and merge one at a time, so there is no rehash to pause for and no moment with two copies. Since a
 * page is a range of hashes, so is a scan cursor, and it stays valid whatever happens in between.
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { createPage, drainPage, FULL_PAGE_MASK } from './page.ts';

export const enum Header {
  Directory,
  Size,
  /** depth << 16 | page mask */
  Shape,
  /** How many pages are as deep as the directory; it halves when none is. */
  DeepestPages,
  Pages,
}
/** The first word of the header that belongs to the table's owner; see `create`. */
export const TABLE_OWNER_WORD = 5;

export const SMALLEST_PAGE_MASK = 3;
const ONE_RECORD = 256;
const DEPTH_MASK = 255;
/** Well under the 409 at which a page splits, so that a table near either limit does not flap. */
export const MERGE_AT = 160;
export const HASH_RANGE = 2 ** 32;

/** Linear probing slows sharply past a load of 0.8. */
export function mostRecords(mask: number): number {
  return ((mask + 1) * 4) / 5;
}

export function directoryIndex(hash: number, depth: number): number {
  // In two steps, since a shift by 32 is a shift by 0.
  return (hash >>> 1) >>> (31 - depth);
}

export abstract class Directory {
  readonly arena: Arena;
  /** The table that is open, or NULL, which reads as an empty table. */
  header = NULL;
  size = 0;
  protected directory = NULL;
  protected depth = 0;
  protected mask = 0;
  private directoryWords: Int32Array;
  private directoryAt = 0;

  constructor(arena: Arena) {
    this.arena = arena;
    this.directoryWords = arena.wordsOf(NULL);
  }

  protected countInserted(hash: number, index: number): void {
    this.setSize(this.size + 1);
    if (this.addToCount(index, 1) <= mostRecords(this.mask)) return;
    if (this.mask < FULL_PAGE_MASK) this.resizeOnlyPage(this.mask * 2 + 1);
    else this.split(hash);
  }

  protected resizeOnlyPage(mask: number): void {
    const page = createPage(this.arena, mask);
    drainPage(this.arena, this.pageAt(0), this.mask, mask, page);
    this.setShape(this.directory, 0, mask);
    this.setPage(0, page, 0, this.size);
  }

  private split(hash: number): void {
    const { arena, mask } = this;
    const depth = this.depthAt(directoryIndex(hash, this.depth)) + 1;
    if (depth > this.depth) this.resizeDirectory(depth);
    const index = this.firstIndexOfPage(directoryIndex(hash, this.depth));
    const count = this.countAt(index);
    const low = createPage(arena, mask);
    const high = createPage(arena, mask);
    const movedHigh = drainPage(arena, this.pageAt(index), mask, mask, low, high, 1 << (32 - depth));
    this.setPage(index, low, depth, count - movedHigh);
    this.setPage(index + (1 << (this.depth - depth)), high, depth, movedHigh);
    this.addToHeader(Header.Pages, 1);
    if (depth === this.depth) this.addToHeader(Header.DeepestPages, 2);
  }

  /** Joins the page of `hash` with its sibling, if together they are sparse enough. */
  protected merge(hash: number): boolean {
    const index = this.firstIndexOfPage(directoryIndex(hash, this.depth));
    const sibling = index ^ this.placesOfPage(index);
    const depth = this.depthAt(index);
    const count = this.countAt(index) + this.countAt(sibling);
    if (this.depthAt(sibling) !== depth || count > MERGE_AT) return false;
    const page = this.pageAt(sibling);
    drainPage(this.arena, this.pageAt(index), this.mask, this.mask, page);
    this.setPage(Math.min(index, sibling), page, depth - 1, count);
    this.addToHeader(Header.Pages, -1);
    if (depth === this.depth && this.addToHeader(Header.DeepestPages, -2) === 0) this.resizeDirectory(depth - 1);
    return true;
  }

  private resizeDirectory(depth: number): void {
    const { arena, directory, directoryWords, directoryAt, depth: oldDepth } = this;
    const places = 1 << depth;
    this.setShape(arena.allocate(places * 8), depth, this.mask);
    let deepestPages = 0;
    for (let index = 0; index < places; index++) {
      const old = directoryAt + (depth > oldDepth ? index >> 1 : index << 1);
      const description = directoryWords[old + (1 << oldDepth)]!;
      this.directoryWords[this.directoryAt + index] = directoryWords[old]!;
      this.directoryWords[this.directoryAt + places + index] = description;
      if ((description & DEPTH_MASK) === depth) deepestPages++;
    }
    arena.setWord(this.header, Header.DeepestPages, deepestPages);
    arena.free(directory);
  }

  protected pageAt(index: number): Pointer {
    return this.directoryWords[this.directoryAt + index]!;
  }

  private descriptionAt(index: number): number {
    return this.directoryAt + (1 << this.depth) + index;
  }

  protected depthAt(index: number): number {
    return this.directoryWords[this.descriptionAt(index)]! & DEPTH_MASK;
  }

  protected countAt(firstIndex: number): number {
    return this.directoryWords[this.descriptionAt(firstIndex)]! >> 8;
  }

  protected addToCount(firstIndex: number, change: number): number {
    this.directoryWords[this.descriptionAt(firstIndex)]! += change * ONE_RECORD;
    return this.countAt(firstIndex);
  }

  protected placesOfPage(index: number): number {
    return 1 << (this.depth - this.depthAt(index));
  }

  protected firstIndexOfPage(index: number): number {
    return index & -this.placesOfPage(index);
  }

  protected setPage(firstIndex: number, page: Pointer, depth: number, count: number): void {
    for (let index = firstIndex; index < firstIndex + (1 << (this.depth - depth)); index++) {
      this.directoryWords[this.directoryAt + index] = page;
      this.directoryWords[this.descriptionAt(index)] = count * ONE_RECORD + depth;
    }
  }

  private addToHeader(word: Header, change: number): number {
    const count = this.arena.getWord(this.header, word) + change;
    this.arena.setWord(this.header, word, count);
    return count;
  }

  protected setPageCounts(all: number, deepest = all): void {
    this.arena.setWord(this.header, Header.Pages, all);
    this.arena.setWord(this.header, Header.DeepestPages, deepest);
  }

  protected setSize(size: number): void {
    this.size = size;
    this.arena.setWord(this.header, Header.Size, size);
  }

  protected setShape(directory: Pointer, depth: number, mask: number): void {
    this.arena.setWord(this.header, Header.Directory, directory);
    this.arena.setWord(this.header, Header.Shape, (depth << 16) | mask);
    this.loadShape(directory, depth, mask);
  }

  protected loadShape(directory: Pointer, depth: number, mask: number): void {
    this.directory = directory;
    this.directoryWords = this.arena.wordsOf(directory);
    this.directoryAt = wordIndexOf(directory);
    this.depth = depth;
    this.mask = mask;
  }
}
