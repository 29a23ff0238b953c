/**
 * In a cluster, which keys each slot has. It holds only their hashes, four bytes a key, and finds the entries through
 * the database's table, so an entry can move without its knowing.
 *
 *   root: a cell for each slot --> bucket: hashes in no order
 *                             `--> directory: (keys, 0), then a cell for each bucket
 *
 * A cell is two words: a pointer and a length. A slot starts as one bucket. Once that is long, the slot's cell points
 * to a directory and its length is minus the number of buckets, which split and merge one at a time by the low bits of
 * the hash (linear hashing). So adding appends a word and removing searches one short bucket, whatever the slot's size.
 */
import { SLOT_COUNT, Slice, slotOf } from '@cinnabar/bytes';
import { type Arena, type HashTable, NULL, type Pointer, wordIndexOf } from '@cinnabar/structures';

const LENGTH = 1;
/** Buckets grow and shrink by this many hashes, a power of two. */
const STEP = 16;
/** The mean lengths of a slot's buckets at which it gains and loses one. */
const SPLIT_AT = 96;
const MERGE_AT = 24;
/** Additions wait until there are this many, or until the index is read, so that their cache misses overlap. */
const BATCH = 128;

/** The greatest power of two that is not above `count`. */
function floorPower(count: number): number {
  return 1 << (31 - Math.clz32(count));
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

export class SlotIndex {
  private readonly arena: Arena;
  private readonly table: HashTable;
  private root = NULL;
  private readonly waitingSlots = new Int32Array(BATCH);
  private readonly waitingHashes = new Int32Array(BATCH);
  private waitingCount = 0;

  constructor(arena: Arena, table: HashTable) {
    this.arena = arena;
    this.table = table;
  }

  count(slot: number): number {
    this.catchUp();
    if (this.root === NULL) return 0;
    const length = this.arena.getWord(this.root, slot * 2 + LENGTH);
    return length >= 0 ? length : this.arena.getWord(this.arena.getWord(this.root, slot * 2), 0);
  }

  add(slot: number, hash: number): void {
    this.waitingSlots[this.waitingCount] = slot;
    this.waitingHashes[this.waitingCount] = hash;
    if (++this.waitingCount === BATCH) this.catchUp();
  }

  remove(slot: number, hash: number): void {
    this.catchUp();
    const length = this.arena.getWord(this.root, slot * 2 + LENGTH);
    if (length >= 0) this.takeOut(this.root, slot * 2, hash);
    else this.removeFromLarge(slot, hash, -length);
  }

  /** The entries of up to `most` keys. It starts from the last bucket, so that deleting them leaves none empty. */
  entries(slot: number, most: number): Pointer[] {
    this.catchUp();
    const { arena, table, root } = this;
    const found = new Set<Pointer>();
    const key = new Slice();
    // Keys of any slot may share a hash.
    const consider = (entry: Pointer): void => {
      if (found.size < most && slotOf(table.keyOf(entry, key)) === slot) found.add(entry);
    };
    const visit = (holder: Pointer, cell: number): void => {
      const bucket = arena.getWord(holder, cell);
      for (let i = arena.getWord(holder, cell + LENGTH) - 1; i >= 0 && found.size < most; i--) {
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
    this.waitingCount = 0;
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

  private catchUp(): void {
    const { arena, waitingSlots, waitingHashes, waitingCount } = this;
    if (waitingCount === 0) return;
    if (this.root === NULL) this.createRoot();
    const { root } = this;
    const cells = arena.wordsOf(root);
    const first = wordIndexOf(root);
    let sum = 0;
    for (let i = 0; i < waitingCount; i++) {
      const at = first + waitingSlots[i]! * 2;
      sum ^= arena.getWord(cells[at]!, Math.max(0, cells[at + LENGTH]! - 1));
    }
    arena.touchedSum = sum & 1;
    for (let i = 0; i < waitingCount; i++) {
      const slot = waitingSlots[i]!;
      const length = cells[first + slot * 2 + LENGTH]!;
      if (length >= 0 && length < SPLIT_AT * 2) this.append(root, slot * 2, waitingHashes[i]!);
      else this.addToLarge(slot, waitingHashes[i]!);
    }
    this.waitingCount = 0;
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

  private append(holder: Pointer, cell: number, hash: number): void {
    const words = this.arena.wordsOf(holder);
    const at = wordIndexOf(holder) + cell;
    const length = words[at + LENGTH]!;
    if ((length & (STEP - 1)) === 0) words[at] = this.resize(words[at]!, length + STEP, length);
    this.arena.setWord(words[at]!, length, hash);
    words[at + LENGTH] = length + 1;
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

  /** An empty bucket is NULL. */
  private resize(bucket: Pointer, capacity: number, length: number): Pointer {
    const { arena } = this;
    if (bucket === NULL) return arena.allocate(capacity * 4);
    if (capacity > 0) return arena.reallocate(bucket, capacity * 4, length * 4);
    arena.free(bucket);
    return NULL;
  }

  private addToLarge(slot: number, hash: number): void {
    const { arena, root } = this;
    const length = arena.getWord(root, slot * 2 + LENGTH);
    if (length >= 0) {
      const created = arena.allocate(cellOfBucket(1) * 4);
      this.setCell(created, 0, length, 0);
      this.setCell(created, cellOfBucket(0), arena.getWord(root, slot * 2), length);
      this.setCell(root, slot * 2, created, -1);
    }
    const directory = arena.getWord(root, slot * 2);
    const bucketCount = -arena.getWord(root, slot * 2 + LENGTH);
    const count = arena.getWord(directory, 0) + 1;
    arena.setWord(directory, 0, count);
    this.append(directory, cellOfHash(hash, bucketCount), hash);
    if (count > bucketCount * SPLIT_AT) this.reshape(slot, bucketCount + 1, bucketCount - floorPower(bucketCount));
  }

  private removeFromLarge(slot: number, hash: number, buckets: number): void {
    const { arena, root } = this;
    let directory = arena.getWord(root, slot * 2);
    const count = arena.getWord(directory, 0) - 1;
    arena.setWord(directory, 0, count);
    this.takeOut(directory, cellOfHash(hash, buckets), hash);
    for (let last = buckets - 1; last > 0; last--) {
      if (count >= (last + 1) * MERGE_AT && arena.getWord(directory, cellOfBucket(last) + LENGTH) > 0) return;
      directory = this.reshape(slot, last, last);
    }
    this.setCell(root, slot * 2, arena.getWord(directory, cellOfBucket(0)), count);
    arena.free(directory);
  }

  /** Gives the slot one bucket more or less, and deals out the hashes of `source` again. Returns the directory. */
  private reshape(slot: number, bucketCount: number, source: number): Pointer {
    const { arena, root } = this;
    const old = arena.getWord(root, slot * 2);
    const bucket = arena.getWord(old, cellOfBucket(source));
    const length = arena.getWord(old, cellOfBucket(source) + LENGTH);
    const isSplit = source < bucketCount;
    this.setCell(old, cellOfBucket(source), NULL, 0);
    const keptWords = cellOfBucket(isSplit ? bucketCount - 1 : bucketCount);
    const directory = arena.reallocate(old, cellOfBucket(bucketCount) * 4, keptWords * 4);
    if (isSplit) this.setCell(directory, keptWords, NULL, 0);
    this.setCell(root, slot * 2, directory, -bucketCount);
    for (let i = 0; i < length; i++) {
      const hash = arena.getWord(bucket, i);
      this.append(directory, cellOfHash(hash, bucketCount), hash);
    }
    if (bucket !== NULL) arena.free(bucket);
    return directory;
  }

  private setCell(holder: Pointer, cell: number, first: number, second: number): void {
    this.arena.setWord(holder, cell, first);
    this.arena.setWord(holder, cell + LENGTH, second);
  }
}
