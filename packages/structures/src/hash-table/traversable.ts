/** The ways of going over a hash table's records that need no key: sampling, scanning, walking and measuring. */
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import { Directory, directoryIndex, HASH_RANGE, Header } from './directory.ts';
import {
  gatherSlots,
  HASH,
  RECORD,
  recordWithHash,
  SLOT_BYTES,
  SLOT_WORDS_A_PAGE,
  touchRecord,
  touchRecords,
} from './page.ts';

/** Returns true if it wants no more. */
type Visit = (record: Pointer, hash: number) => boolean | void;

export abstract class Traversable extends Directory {
  /** Scratch for one page, made on first use. */
  private gathered: Int32Array | undefined;

  /**
   * A record chosen uniformly, or NULL if there is none. Tries random slots until one is taken, since moving on to
   * the next taken slot would favour the records that follow a gap.
   */
  sample(random: () => number = Math.random): Pointer {
    while (this.size > 0) {
      const place = random() * (1 << this.depth);
      const index = Math.floor(place);
      if (this.firstIndexOfPage(index) !== index) continue;
      const record = this.arena.getWord(this.pageAt(index), Math.floor((place - index) * (this.mask + 1)) * 2 + RECORD);
      if (record !== NULL) return record;
    }
    return NULL;
  }

  /**
   * Appends about `wanted` records to `records` (and their hashes to `hashes`), starting from `cursor`, and returns
   * the cursor to go on from. Both the first cursor and the last are 0. A record that is there throughout a scan
   * comes up exactly once.
   */
  scan(cursor: number, wanted: number, records: Pointer[], hashes?: number[]): number {
    const enough = records.length + wanted;
    let from = cursor;
    while (from < HASH_RANGE && records.length < enough) {
      const index = this.firstIndexOfPage(directoryIndex(from, this.depth));
      const pageRange = HASH_RANGE / (1 << this.depthAt(index));
      const pageEnd = index * (HASH_RANGE / (1 << this.depth)) + pageRange;
      // Aiming a little high mostly spares a second pass over the page.
      const missing = enough - records.length;
      const share = (missing + Math.sqrt(missing)) / Math.max(this.countAt(index), 1);
      const to = Math.min(pageEnd, from + Math.ceil(pageRange * share));
      this.collect(this.pageAt(index), from, to, records, hashes);
      from = to;
    }
    return from < HASH_RANGE ? from : 0;
  }

  /** Copies the taken slots of the page at `cursor` (a cursor as in `scan`), and returns how many words they fill. */
  gatherPage(cursor: number, slots: Int32Array): number {
    return gatherSlots(this.arena, this.pageAt(directoryIndex(cursor, this.depth)), this.mask, slots);
  }

  /** The cursor at which the next page starts, or 0 after the last. */
  nextPage(cursor: number): number {
    const index = this.firstIndexOfPage(directoryIndex(cursor, this.depth));
    return ((index + this.placesOfPage(index)) * (HASH_RANGE / (1 << this.depth))) % HASH_RANGE;
  }

  /** Appends the records whose hashes, read as unsigned, are at least `start` and below `end`. */
  collectRange(start: number, end: number, records: Pointer[]): void {
    for (let from = start; from < end; ) {
      const index = this.firstIndexOfPage(directoryIndex(from, this.depth));
      const to = Math.min(end, (index + this.placesOfPage(index)) * (HASH_RANGE / (1 << this.depth)));
      this.collect(this.pageAt(index), from, to, records, undefined);
      from = to;
    }
  }

  /**
   * Visits records until `visit` returns true. It must not change the table, or walk this cursor. Those whose hash a
   * `sieve` lacks are passed over unread.
   */
  walk(visit: Visit, sieve?: Traversable): boolean {
    for (let index = 0; index < 1 << this.depth; index += this.placesOfPage(index)) {
      if (this.walkPage(this.pageAt(index), visit, sieve)) return true;
    }
    return false;
  }

  /** Like `walk`, for the page at `cursor`, which may start before it. Returns the cursor of the next, as `nextPage`. */
  walkPageAt(cursor: number, visit: Visit): number {
    this.walkPage(this.pageAt(directoryIndex(cursor, this.depth)), visit, undefined);
    return this.nextPage(cursor);
  }

  /** The memory of the table itself, without its records. */
  overheadBytes(): number {
    const { arena, header } = this;
    if (header === NULL) return 0;
    const pagesBytes = arena.getWord(header, Header.Pages) * (this.mask + 1) * SLOT_BYTES;
    return arena.sizeOf(header) + arena.sizeOf(this.directory) + pagesBytes;
  }

  /** The same with its records, which it estimates from so many of them; 0 means all. */
  memoryUsage(samples: number): number {
    const records: Pointer[] = [];
    this.scan(0, samples || this.size, records);
    const sampledBytes = records.reduce((sum, record) => sum + this.arena.sizeOf(record), 0);
    return this.overheadBytes() + Math.round((sampledBytes * this.size) / Math.max(records.length, 1));
  }

  /** The page's records are fetched together, so that the misses overlap. */
  protected walkPage(page: Pointer, visit: Visit, sieve: Traversable | undefined): boolean {
    const { arena, slots } = this;
    let filled = gatherSlots(arena, page, this.mask, slots);
    if (sieve !== undefined) filled = sieve.sift(slots, filled);
    touchRecords(arena, slots, 0, filled);
    for (let at = 0; at < filled; at += 2) if (visit(slots[at + RECORD]!, slots[at + HASH]!) === true) return true;
    return false;
  }

  protected get slots(): Int32Array {
    this.gathered ??= new Int32Array(SLOT_WORDS_A_PAGE);
    return this.gathered;
  }

  private collect(page: Pointer, from: number, to: number, records: Pointer[], hashes: number[] | undefined): void {
    const words = this.arena.wordsOf(page);
    const lowest = from | 0;
    const widest = (to - from - 1) >>> 0;
    for (let at = wordIndexOf(page), last = at + this.mask * 2; at <= last; at += 2) {
      if ((words[at + HASH]! - lowest) >>> 0 > widest || words[at + RECORD] === NULL) continue;
      records.push(words[at + RECORD]!);
      hashes?.push(words[at + HASH]!);
    }
  }

  /** Keeps the gathered slots whose hashes are here too, and fetches this table's records for them. */
  private sift(slots: Int32Array, filled: number): number {
    const { arena, depth, mask } = this;
    let kept = 0;
    let sum = 0;
    for (let at = 0; at < filled; at += 2) {
      const hash = slots[at + HASH]!;
      const own = recordWithHash(arena, this.pageAt(directoryIndex(hash, depth)), mask, hash);
      if (own === NULL) continue;
      sum ^= touchRecord(arena, own);
      slots[kept + HASH] = hash;
      slots[kept + RECORD] = slots[at + RECORD]!;
      kept += 2;
    }
    arena.touchedSum = sum & 1;
    return kept;
  }
}
