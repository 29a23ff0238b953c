import { hashOf, type Int64, type Slice } from '@cinnabar/bytes';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from '../database.ts';
import { valueAt } from '../entry.ts';
import { LONGEST_INLINE_STRING } from '../string-value.ts';

const BIN_BITS = 8;
/** Not a power of two, or the ends of all the bins would compete for the same lines of the cache. */
const BIN_SIZE = 2 ** 13 + 16;
/** So many slots are fetched together. */
const GROUP_SIZE = 256;

/**
 * Fills side databases with short strings. Their entries wait in bins, by the top of their hash, and a full bin goes into
 * the table at once. So the table is written a small region at a time, and the cache misses overlap.
 */
export class StringLoader {
  /** Flush before changing it. */
  db: Database;
  /** An entry whose key the table now has twice, which leaves it fit only to be freed. */
  twin: Pointer = NULL;
  /** The OS provides only the pages of these that are used. */
  private readonly hashes = new Int32Array(BIN_SIZE << BIN_BITS);
  private readonly entries = new Int32Array(BIN_SIZE << BIN_BITS);
  private readonly counts = new Int32Array(1 << BIN_BITS);
  private readonly usedBins = new Set<number>();

  constructor(db: Database) {
    this.db = db;
  }

  static takes(value: Slice): boolean {
    return value.length <= LONGEST_INLINE_STRING;
  }

  /** Returns the entry, which no lookup may find until `flush`. Other keys may be added to the database meanwhile. */
  add(key: Slice, value: Slice, deadline: Int64 | undefined): Pointer {
    const { keys, keyspace } = this.db;
    const entry = keys.createUnlisted(key, value.length, deadline);
    const view = keyspace.arena.viewOf(entry);
    value.copyTo(view, valueAt(view, entry));
    keyspace.access.initialize(entry);
    const hash = hashOf(key);
    const bin = hash >>> (32 - BIN_BITS);
    const count = this.counts[bin]!++;
    this.hashes[bin * BIN_SIZE + count] = hash;
    this.entries[bin * BIN_SIZE + count] = entry;
    if (count === 0) this.usedBins.add(bin);
    else if (count === BIN_SIZE - 1) this.flushBin(bin);
    return entry;
  }

  /** Flushes one bin, and returns whether there was any. */
  flushSome(): boolean {
    const [bin] = this.usedBins;
    if (bin !== undefined) this.flushBin(bin);
    return bin !== undefined;
  }

  flush(): void {
    for (const bin of this.usedBins) this.flushBin(bin);
  }

  private flushBin(bin: number): void {
    const { table } = this.db.keys;
    const end = bin * BIN_SIZE + this.counts[bin]!;
    for (let start = bin * BIN_SIZE; start < end; start += GROUP_SIZE)
      this.twin = table.insertAll(this.hashes, this.entries, start, Math.min(start + GROUP_SIZE, end)) || this.twin;
    this.counts[bin] = 0;
    this.usedBins.delete(bin);
  }
}
