import { hashOf, type Int64, type Slice } from '@cinnabar/bytes';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from '../database.ts';
import { valueAt } from '../entry.ts';
import { LONGEST_INLINE_STRING } from '../string-value.ts';

const BATCH_SIZE = 2 ** 19;
/** So many slots are fetched together. */
const GROUP_SIZE = 256;
const SORTED_BITS = 8;
const FEWEST_SORTED = 8192;

/**
 * Fills side databases with short strings. Their entries go into the table in large batches, sorted roughly by hash, so
 * that the table is written a region at a time and the cache misses overlap.
 */
export class StringLoader {
  /** Flush before changing it. */
  db: Database;
  private readonly hashes = new Int32Array(BATCH_SIZE);
  private readonly entries = new Int32Array(BATCH_SIZE);
  private sorted: { hashes: Int32Array; entries: Int32Array } | undefined;
  private count = 0;

  constructor(db: Database) {
    this.db = db;
  }

  get isFull(): boolean {
    return this.count === BATCH_SIZE;
  }

  static takes(value: Slice): boolean {
    return value.length <= LONGEST_INLINE_STRING;
  }

  /** Returns the entry. Nothing else may use the database until `flush`. */
  add(key: Slice, value: Slice, deadline: Int64 | undefined): Pointer {
    const { keys, keyspace } = this.db;
    const entry = keys.createUnlisted(key, value.length, deadline);
    const view = keyspace.arena.viewOf(entry);
    value.copyTo(view, valueAt(view, entry));
    keyspace.access.initialize(entry);
    this.hashes[this.count] = hashOf(key);
    this.entries[this.count++] = entry;
    return entry;
  }

  /** Returns an entry whose key the table now has twice, which leaves it fit only to be freed; or else NULL. */
  flush(): Pointer {
    const { count } = this;
    if (count === 0) return NULL;
    const { hashes, entries } = count < FEWEST_SORTED ? { hashes: this.hashes, entries: this.entries } : this.sort();
    const { table } = this.db.keys;
    let twin = NULL;
    for (let start = 0; start < count; start += GROUP_SIZE)
      twin = table.insertAll(hashes, entries, start, Math.min(start + GROUP_SIZE, count)) || twin;
    this.count = 0;
    return twin;
  }

  private sort(): { hashes: Int32Array; entries: Int32Array } {
    this.sorted ??= { hashes: new Int32Array(BATCH_SIZE), entries: new Int32Array(BATCH_SIZE) };
    const { hashes, entries, count, sorted } = this;
    const places = new Int32Array((1 << SORTED_BITS) + 1);
    for (let i = 0; i < count; i++) places[(hashes[i]! >>> (32 - SORTED_BITS)) + 1]!++;
    for (let i = 1; i < places.length; i++) places[i]! += places[i - 1]!;
    for (let i = 0; i < count; i++) {
      const place = places[hashes[i]! >>> (32 - SORTED_BITS)]!++;
      sorted.hashes[place] = hashes[i]!;
      sorted.entries[place] = entries[i]!;
    }
    return sorted;
  }
}
