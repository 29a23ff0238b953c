/**
 * The one hash table, for the keyspace and for hashes, sets and sorted sets: extendible hashing, wholly in the arena.
 * directory.ts has its layout, and how it grows and shrinks; traversable.ts has the walks over it.
 *
 * The table holds pointers to records (see record.ts), which are its owner's to make and free. A HashTable object is a
 * cursor: `open` it on any table that has the same record prefix. Do not change a table that another one has open.
 * It has no subclasses, since V8 would then check for each of them in every lookup.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, offsetOf, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import {
  directoryIndex,
  HASH_RANGE,
  Header,
  MERGE_AT,
  mostRecords,
  SMALLEST_PAGE_MASK,
  TABLE_OWNER_WORD,
} from './directory.ts';
import type { Lookahead } from './lookahead.ts';
import {
  createPage,
  FULL_PAGE_MASK,
  gatherSlots,
  HASH,
  NO_SLOT,
  placeInPage,
  RECORD,
  replaceRecords,
  slotOfRecord,
  vacateSlot,
} from './page.ts';
import { hasKey, readKey, skipKey, storedKeyBytes, writeKey } from './record.ts';
import { Traversable } from './traversable.ts';

const UNREAD_PAGES_A_STEP = 256;

export class HashTable extends Traversable {
  private readonly prefixBytes: number;
  /** Lookups that `prefetch` has made already. Dropped when any record may have moved. */
  private prefetched: Lookahead | undefined;

  constructor(arena: Arena, prefixBytes: number) {
    super(arena);
    this.prefixBytes = prefixBytes;
  }

  /** Makes and opens an empty table, whose header has room for `ownerWords` more words. */
  create(ownerWords = 0): Pointer {
    const { arena } = this;
    this.header = arena.allocate((TABLE_OWNER_WORD + ownerWords) * 4);
    this.setSize(0);
    this.setShape(arena.allocate(8), 0, SMALLEST_PAGE_MASK);
    this.setPage(0, createPage(arena, SMALLEST_PAGE_MASK), 0, 0);
    this.setPageCounts(1);
    return this.header;
  }

  /** NULL lies in a segment of zeros, which is the shape of an empty table, so a lookup needs no check for it. */
  open(header: Pointer): this {
    this.prefetched = undefined;
    const words = this.arena.wordsOf(header);
    const at = wordIndexOf(header);
    const shape = words[at + Header.Shape]!;
    this.header = header;
    this.size = words[at + Header.Size]!;
    this.loadShape(words[at + Header.Directory]!, shape >> 16, shape & FULL_PAGE_MASK);
    return this;
  }

  /**
   * Gives a table that has just been created the pages for `count` records, so that filling it splits few. Call
   * `mergeSparsePages` afterwards if fewer may have come.
   */
  reserve(count: number): void {
    if (count <= mostRecords(this.mask)) return;
    const { arena } = this;
    const slotBits = Math.ceil(Math.log2((count * (FULL_PAGE_MASK + 1)) / mostRecords(FULL_PAGE_MASK)));
    const mask = Math.min(2 ** slotBits - 1, FULL_PAGE_MASK);
    const depth = slotBits - Math.log2(mask + 1);
    arena.free(this.pageAt(0));
    arena.free(this.directory);
    this.setShape(arena.allocate(8 << depth), depth, mask);
    for (let index = 0; index < 1 << depth; index++) this.setPage(index, createPage(arena, mask), depth, 0);
    this.setPageCounts(1 << depth);
  }

  /** Makes and opens a table of the same shape as `source`, with a copy of each of its records. */
  createCopy(source: HashTable, ownerWords = 0): Pointer {
    const { arena } = this;
    const { depth, mask } = source;
    this.prefetched = undefined;
    this.header = arena.allocate((TABLE_OWNER_WORD + ownerWords) * 4);
    this.setSize(source.size);
    this.setShape(arena.duplicate(source.directory), depth, mask);
    this.setPageCounts(arena.getWord(source.header, Header.Pages), arena.getWord(source.header, Header.DeepestPages));
    for (let index = 0; index < 1 << depth; index += source.placesOfPage(index)) {
      const page = arena.duplicate(source.pageAt(index));
      this.setPage(index, page, source.depthAt(index), source.countAt(index));
      replaceRecords(arena, page, mask, this.slots, (record) => arena.duplicate(record));
    }
    return this.header;
  }

  mergeSparsePages(): void {
    const stride = HASH_RANGE / (1 << this.depth);
    for (let hash = 0; hash < HASH_RANGE; hash += stride) while (this.depth > 0 && this.merge(hash));
  }

  /** A record for `key`, not yet in the table, whose prefix and tail hold garbage. */
  createRecord(key: Slice, tailBytes: number): Pointer {
    const record = this.arena.allocate(this.prefixBytes + storedKeyBytes(key.length) + tailBytes);
    writeKey(this.arena.viewOf(record), offsetOf(record) + this.prefixBytes, key);
    return record;
  }

  keyOf(record: Pointer, into: Slice): Slice {
    return readKey(this.arena.viewOf(record), offsetOf(record) + this.prefixBytes, into);
  }

  /** Where the record's tail starts in `arena.viewOf(record)`. */
  tailOf(record: Pointer): number {
    return skipKey(this.arena.viewOf(record), offsetOf(record) + this.prefixBytes);
  }

  /** The record with this key, or NULL. */
  find(key: Slice): Pointer {
    const hash = hashOf(key);
    const likely = this.prefetched === undefined ? NULL : this.prefetched.take(this, hash);
    return likely !== NULL && this.isRecordOf(likely, key) ? likely : this.probe(key, hash);
  }

  /** Brings the records of these hashes into the cache, and remembers them for `find` calls in the same order. */
  prefetch(hashes: Int32Array, count: number, lookahead: Lookahead): void {
    const { depth, mask } = this;
    const { pointers, hashes: expected } = lookahead;
    for (let i = 0; i < count; i++) {
      const hash = hashes[i]!;
      expected[i] = hash;
      pointers[i] = this.pageAt(directoryIndex(hash, depth)) + (hash & mask);
    }
    lookahead.fill(mask, count);
    lookahead.resolve();
    lookahead.owner = this;
    this.prefetched = lookahead;
  }

  private isRecordOf(record: Pointer, key: Slice): boolean {
    return hasKey(this.arena.viewOf(record), offsetOf(record) + this.prefixBytes, key);
  }

  private probe(key: Slice, hash: number): Pointer {
    const { arena, mask } = this;
    const page = this.pageAt(directoryIndex(hash, this.depth));
    const words = arena.wordsOf(page);
    const first = wordIndexOf(page);
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const record = words[first + slot * 2 + RECORD]!;
      if (record === NULL) return NULL;
      if (words[first + slot * 2 + HASH] === hash && this.isRecordOf(record, key)) return record;
    }
  }

  /** Visits the records that have this hash. */
  forEachWithHash(hash: number, visit: (record: Pointer) => void): void {
    const { arena, mask } = this;
    const page = this.pageAt(directoryIndex(hash, this.depth));
    for (let slot = hash & mask; arena.getWord(page, slot * 2 + RECORD) !== NULL; slot = (slot + 1) & mask) {
      if (arena.getWord(page, slot * 2 + HASH) === hash) visit(arena.getWord(page, slot * 2 + RECORD));
    }
  }

  /** Announces a coming `find` of a key with this hash. */
  expect(hash: number, lookahead: Lookahead): void {
    lookahead.add(this.pageAt(directoryIndex(hash, this.depth)), this.mask, hash);
  }

  /** Whether `record`, which may have been freed since it was seen, is in the table under this hash. */
  contains(hash: number, record: Pointer): boolean {
    return slotOfRecord(this.arena, this.pageAt(directoryIndex(hash, this.depth)), this.mask, hash, record) !== NO_SLOT;
  }

  /** Adds a record whose key, of hash `hash`, is not in the table. */
  insert(hash: number, record: Pointer): void {
    const index = this.firstIndexOfPage(directoryIndex(hash, this.depth));
    placeInPage(this.arena, this.pageAt(index), this.mask, hash, record);
    this.countInserted(hash, index);
  }

  /** Brings the home slots of these hashes into the cache. */
  touchSlots(hashes: Int32Array, start: number, end: number): void {
    const { arena } = this;
    let sum = 0;
    for (let i = start; i < end; i++) {
      const hash = hashes[i]!;
      sum ^= arena.getWord(this.pageAt(directoryIndex(hash, this.depth)), (hash & this.mask) * 2);
    }
    arena.touchedSum = sum & 1;
  }

  /** Adds records whose keys may be there already. Returns one that was, and is now there twice; or else NULL. */
  insertAll(hashes: Int32Array, records: Int32Array, start: number, end: number): Pointer {
    const { arena } = this;
    this.touchSlots(hashes, start, end);
    let twin = NULL;
    for (let i = start; i < end; i++) {
      const { mask } = this;
      const hash = hashes[i]!;
      const index = this.firstIndexOfPage(directoryIndex(hash, this.depth));
      const page = this.pageAt(index);
      const words = arena.wordsOf(page);
      const first = wordIndexOf(page);
      let at = first + (hash & mask) * 2;
      for (; words[at + RECORD] !== NULL; at = first + ((at - first + 2) & (mask * 2))) {
        if (words[at + HASH] === hash && this.haveSameKey(words[at + RECORD]!, records[i]!)) twin = records[i]!;
      }
      words[at + HASH] = hash;
      words[at + RECORD] = records[i]!;
      this.countInserted(hash, index);
    }
    return twin;
  }

  /** Points the slot of `record` at `replacement`. It does not read `record`, which may have been freed. */
  replace(hash: number, record: Pointer, replacement: Pointer): void {
    this.prefetched = undefined;
    const page = this.pageAt(directoryIndex(hash, this.depth));
    this.arena.setWord(page, this.slotHolding(page, hash, record) * 2 + RECORD, replacement);
  }

  /** Takes `record` out, without reading or freeing it. */
  remove(hash: number, record: Pointer): void {
    this.prefetched = undefined;
    const { arena, mask } = this;
    const index = this.firstIndexOfPage(directoryIndex(hash, this.depth));
    const page = this.pageAt(index);
    vacateSlot(arena, page, mask, this.slotHolding(page, hash, record));
    this.setSize(this.size - 1);
    if (this.addToCount(index, -1) > MERGE_AT) return;
    while (this.depth > 0 && this.merge(hash));
    if (this.depth === 0 && mask > SMALLEST_PAGE_MASK && this.size <= mask >> 3) this.resizeOnlyPage(mask >> 1);
  }

  /**
   * Frees the table a little at a time, and passes each record to `release`, if given. The cursor must not be used for
   * anything else until that is done.
   */
  destroy(release?: (record: Pointer) => void): Generator<void> {
    return this.destroyPages(release && ((page) => this.walkPage(page, release, undefined)));
  }

  /** Like `destroy`, for records that hold nothing else. Freeing one only writes to it, so none is fetched ahead. */
  destroyWithRecords(): Generator<void> {
    return this.destroyPages((page) => {
      const { arena, slots } = this;
      const filled = gatherSlots(arena, page, this.mask, slots);
      for (let at = RECORD; at < filled; at += 2) arena.free(slots[at]!);
    });
  }

  /**
   * Compacts the page at `cursor` (a cursor as in `scan`), replacing each record by what `relocate` returns, and
   * returns the next cursor. The header may move: read `header` again afterwards.
   */
  compact(cursor: number, relocate: (record: Pointer) => Pointer): number {
    this.prefetched = undefined;
    if (this.header === NULL) return 0;
    const { arena } = this;
    this.header = arena.relocate(this.header);
    this.setShape(arena.relocate(this.directory), this.depth, this.mask);
    const index = this.firstIndexOfPage(directoryIndex(cursor, this.depth));
    const page = arena.relocate(this.pageAt(index));
    this.setPage(index, page, this.depthAt(index), this.countAt(index));
    replaceRecords(arena, page, this.mask, this.slots, relocate);
    return this.nextPage(cursor);
  }

  private *destroyPages(empty: ((page: Pointer) => void) | undefined): Generator<void> {
    this.prefetched = undefined;
    if (this.header === NULL) return;
    for (let index = 0; index < 1 << this.depth; index += this.placesOfPage(index)) {
      if (index > 0 && (empty !== undefined || index % UNREAD_PAGES_A_STEP === 0)) yield;
      empty?.(this.pageAt(index));
      this.arena.free(this.pageAt(index));
    }
    this.arena.free(this.directory);
    this.arena.free(this.header);
    this.open(NULL);
  }

  private slotHolding(page: Pointer, hash: number, record: Pointer): number {
    const slot = slotOfRecord(this.arena, page, this.mask, hash, record);
    if (slot === NO_SLOT) throw new Error(`Record ${record} is not in its hash table`);
    return slot;
  }

  private haveSameKey(a: Pointer, b: Pointer): boolean {
    return this.keyOf(a, new Slice()).equals(this.keyOf(b, new Slice()));
  }
}
