/**
 * The hashes of each slot's keys, four bytes a key. Entries are found through the database's table, so one can move
 * without any change here.
 *
 *   root: a cell for each slot --> bucket: hashes in no order
 *                             `--> directory: (keys, 0), then a cell for each bucket
 *
 * A cell is two words: a pointer and a length. A slot starts as one bucket. Once that is long, the slot's cell points
 * to a directory and its length is minus the number of buckets, which split and merge one at a time by the low bits of
 * the hash (linear hashing). So adding appends a word and removing searches one short bucket, whatever the slot's size.
 */
import { SLOT_COUNT, Slice, slotOf } from '@cinnabar/bytes';
import { type Arena, type HashTable, Lookahead, NULL, type Pointer, wordIndexOf } from '@cinnabar/structures';

const LENGTH = 1;
/** Buckets grow and shrink by this many hashes, a power of two. */
const STEP = 16;
/** The mean lengths of a slot's buckets at which it gains and loses one. */
const SPLIT_AT = 96;
const MERGE_AT = 24;
const MOST_PREFETCHED = 256;

/** The greatest power of two that is not above `count`. */
function floorPower(count: number): number {
  return 1 << (31 - Math.clz32(count));
}

function bytesFor(hashCount: number): number {
  return ((hashCount + STEP - 1) & -STEP) * 4;
}

/** Where a bucket's cell is in its directory. */
function cellOfBucket(bucket: number): number {
  return 2 + bucket * 2;
}

function cellOfHash(hash: number, bucketCount: number): number {
  const half = floorPower(bucketCount);
  const bucket = hash & (half * 2 - 1);
  return cellOfBucket(bucket < bucketCount ? bucket : bucket - half);
}

/** For so few, this is quicker than making the two views that a native copy needs. */
function copyHashes(source: Int32Array, start: number, target: Int32Array, at: number, count: number): void {
  for (let i = 0; i < count; i++) target[at + i] = source[start + i]!;
}

/** Gathers the hashes that lack `bit` at the start, and returns where they end. A branch would be mispredicted. */
function partition(hashes: Int32Array, start: number, end: number, bit: number): number {
  let middle = start;
  for (let at = start; at < end; at++) {
    const hash = hashes[at]!;
    hashes[at] = hashes[middle]!;
    hashes[middle] = hash;
    middle += ((hash & bit) - 1) >>> 31;
  }
  return middle;
}

export class SlotBuckets {
  private readonly arena: Arena;
  private readonly table: HashTable;
  private readonly lookahead: Lookahead;
  private root = NULL;

  constructor(arena: Arena, table: HashTable) {
    this.arena = arena;
    this.table = table;
    this.lookahead = new Lookahead(arena, MOST_PREFETCHED);
  }

  /** Adds `hashes[start]` up to `hashes[end]`, and may reorder them. */
  add(slot: number, hashes: Int32Array, start: number, end: number): void {
    if (this.root === NULL) this.createRoot();
    const length = this.arena.getWord(this.root, slot * 2 + LENGTH);
    if (length >= 0 && length + end - start <= SPLIT_AT * 2) this.append(this.root, slot * 2, hashes, start, end);
    else this.addToLarge(slot, hashes, start, end);
  }

  remove(slot: number, hash: number): void {
    const length = this.arena.getWord(this.root, slot * 2 + LENGTH);
    if (length >= 0) this.takeOut(this.root, slot * 2, hash);
    else this.removeFromLarge(slot, hash, -length);
  }

  /** The entries of up to `most` keys. It starts from the last bucket, so that deleting them leaves none empty. */
  entries(slot: number, most: number): Pointer[] {
    const { arena, table, root } = this;
    const found = new Set<Pointer>();
    const key = new Slice();
    // Keys of any slot may share a hash.
    const consider = (entry: Pointer): void => {
      if (found.size < most && slotOf(table.keyOf(entry, key)) === slot) found.add(entry);
    };
    const visit = (holder: Pointer, cell: number): void => {
      const bucket = arena.getWord(holder, cell);
      const length = arena.getWord(holder, cell + LENGTH);
      this.prefetch(bucket, Math.max(0, length - (most - found.size)), length);
      for (let i = length - 1; i >= 0 && found.size < most; i--) {
        table.forEachWithHash(arena.getWord(bucket, i), consider);
      }
    };
    if (root === NULL) return [];
    const length = arena.getWord(root, slot * 2 + LENGTH);
    if (length >= 0) visit(root, slot * 2);
    for (let i = -length - 1; i >= 0 && found.size < most; i--) visit(arena.getWord(root, slot * 2), cellOfBucket(i));
    return [...found];
  }

  /** For a table that no database has any more. */
  clear(): void {
    const { arena, root } = this;
    if (root === NULL) return;
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      this.replaceBlocks(slot, (block) => {
        arena.free(block);
        return NULL;
      });
    }
    arena.free(root);
    this.root = NULL;
  }

  *compact(): Generator<void> {
    const { arena } = this;
    if (this.root !== NULL) this.root = arena.relocate(this.root);
    for (let slot = 0; slot < SLOT_COUNT && this.root !== NULL; slot++) {
      this.replaceBlocks(slot, (block) => arena.relocate(block));
      if (slot % 64 === 0) yield;
    }
  }

  private prefetch(bucket: Pointer, first: number, end: number): void {
    const { arena, table, lookahead } = this;
    lookahead.count = 0;
    for (let i = Math.max(first, end - MOST_PREFETCHED); i < end; i++)
      table.expect(arena.getWord(bucket, i), lookahead);
    lookahead.resolve();
  }

  /** Gives each of the slot's buckets to `replace`, and then its directory. */
  private replaceBlocks(slot: number, replace: (block: Pointer) => Pointer): void {
    const { arena, root } = this;
    const replaceAt = (holder: Pointer, cell: number): void => {
      if (arena.getWord(holder, cell) !== NULL) arena.setWord(holder, cell, replace(arena.getWord(holder, cell)));
    };
    for (let i = 0; i < -arena.getWord(root, slot * 2 + LENGTH); i++)
      replaceAt(arena.getWord(root, slot * 2), cellOfBucket(i));
    replaceAt(root, slot * 2);
  }

  private createRoot(): void {
    this.root = this.arena.allocate(SLOT_COUNT * 8);
    this.arena.wordsOf(this.root).fill(0, wordIndexOf(this.root), wordIndexOf(this.root) + SLOT_COUNT * 2);
  }

  private append(holder: Pointer, cell: number, hashes: Int32Array, start: number, end: number): void {
    const { arena } = this;
    const length = arena.getWord(holder, cell + LENGTH);
    const bucket = this.resize(arena.getWord(holder, cell), length + end - start, length);
    copyHashes(hashes, start, arena.wordsOf(bucket), wordIndexOf(bucket) + length, end - start);
    this.setCell(holder, cell, bucket, length + end - start);
  }

  private takeOut(holder: Pointer, cell: number, hash: number): void {
    const { arena } = this;
    const bucket = arena.getWord(holder, cell);
    const length = arena.getWord(holder, cell + LENGTH) - 1;
    const words = arena.wordsOf(bucket);
    const first = wordIndexOf(bucket);
    let at = first + length;
    while (at >= first && words[at] !== hash) at--;
    if (at < first) throw new Error(`Hash ${hash} is not in its slot's index`);
    words[at] = words[first + length]!;
    this.setCell(holder, cell, length % STEP === 0 ? this.resize(bucket, length, length) : bucket, length);
  }

  /** Gives the bucket room for `capacity` hashes, and keeps `length` of them. An empty bucket is NULL. */
  private resize(bucket: Pointer, capacity: number, length: number): Pointer {
    const { arena } = this;
    if (bucket !== NULL && capacity > 0 && arena.suits(bucket, bytesFor(capacity))) return bucket;
    const moved = this.copyOf(bucket, 0, length, capacity);
    if (bucket !== NULL) arena.free(bucket);
    return moved;
  }

  private copyOf(bucket: Pointer, first: number, length: number, capacity = length): Pointer {
    if (capacity === 0) return NULL;
    const { arena } = this;
    const copy = arena.allocate(bytesFor(capacity));
    copyHashes(arena.wordsOf(bucket), wordIndexOf(bucket) + first, arena.wordsOf(copy), wordIndexOf(copy), length);
    return copy;
  }

  private addToLarge(slot: number, hashes: Int32Array, start: number, end: number): void {
    const { arena, root } = this;
    const length = arena.getWord(root, slot * 2 + LENGTH);
    if (length >= 0) {
      const created = arena.allocate(cellOfBucket(1) * 4);
      this.setCell(created, 0, length, 0);
      this.setCell(created, cellOfBucket(0), arena.getWord(root, slot * 2), length);
      this.setCell(root, slot * 2, created, -1);
    }
    const directory = arena.getWord(root, slot * 2);
    const count = arena.getWord(directory, 0) + end - start;
    arena.setWord(directory, 0, count);
    let bucketCount = -arena.getWord(root, slot * 2 + LENGTH);
    while (count > bucketCount * SPLIT_AT) this.split(slot, bucketCount++);
    this.distribute(slot, 0, 1, hashes, start, end);
  }

  /** For hashes whose bits below `bit` are those of `bucket`. */
  private distribute(slot: number, bucket: number, bit: number, hashes: Int32Array, start: number, end: number): void {
    const { arena, root } = this;
    if (start === end) return;
    const hasBeenSplit = bucket + bit < -arena.getWord(root, slot * 2 + LENGTH);
    if (!hasBeenSplit) return this.append(arena.getWord(root, slot * 2), cellOfBucket(bucket), hashes, start, end);
    const middle = partition(hashes, start, end, bit);
    this.distribute(slot, bucket, bit * 2, hashes, start, middle);
    this.distribute(slot, bucket + bit, bit * 2, hashes, middle, end);
  }

  private removeFromLarge(slot: number, hash: number, buckets: number): void {
    const { arena, root } = this;
    let directory = arena.getWord(root, slot * 2);
    const count = arena.getWord(directory, 0) - 1;
    arena.setWord(directory, 0, count);
    this.takeOut(directory, cellOfHash(hash, buckets), hash);
    for (let last = buckets - 1; last > 0; last--) {
      if (count >= (last + 1) * MERGE_AT && arena.getWord(directory, cellOfBucket(last) + LENGTH) > 0) return;
      directory = this.merge(slot, last);
    }
    this.setCell(root, slot * 2, arena.getWord(directory, cellOfBucket(0)), count);
    arena.free(directory);
  }

  /** Adds a bucket, which takes from an earlier one the hashes that have the next bit set. */
  private split(slot: number, added: number): void {
    const { arena } = this;
    const bit = floorPower(added);
    const directory = this.resizeDirectory(slot, added + 1, added);
    const cell = cellOfBucket(added - bit);
    const bucket = arena.getWord(directory, cell);
    const length = arena.getWord(directory, cell + LENGTH);
    const first = wordIndexOf(bucket);
    const kept = partition(arena.wordsOf(bucket), first, first + length, bit) - first;
    this.setCell(directory, cellOfBucket(added), this.copyOf(bucket, kept, length - kept), length - kept);
    this.setCell(directory, cell, this.resize(bucket, kept, kept), kept);
  }

  /** Gives the last bucket's hashes back to the one that it was split from. Returns the directory. */
  private merge(slot: number, last: number): Pointer {
    const { arena } = this;
    const old = arena.getWord(this.root, slot * 2);
    const bucket = arena.getWord(old, cellOfBucket(last));
    const length = arena.getWord(old, cellOfBucket(last) + LENGTH);
    const directory = this.resizeDirectory(slot, last, last);
    const first = wordIndexOf(bucket);
    this.append(directory, cellOfBucket(last - floorPower(last)), arena.wordsOf(bucket), first, first + length);
    if (bucket !== NULL) arena.free(bucket);
    return directory;
  }

  private resizeDirectory(slot: number, bucketCount: number, keptCount: number): Pointer {
    const { arena, root } = this;
    const old = arena.getWord(root, slot * 2);
    const directory = arena.reallocate(old, cellOfBucket(bucketCount) * 4, cellOfBucket(keptCount) * 4);
    this.setCell(root, slot * 2, directory, -bucketCount);
    return directory;
  }

  private setCell(holder: Pointer, cell: number, first: number, second: number): void {
    this.arena.setWord(holder, cell, first);
    this.arena.setWord(holder, cell + LENGTH, second);
  }
}
