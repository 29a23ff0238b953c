import { hashOf, type Int64, type Slice } from '@cinnabar/bytes';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from '../database.ts';
import { valueAt } from '../entry.ts';
import { LONGEST_INLINE_STRING } from '../string-value.ts';

const BATCH_SIZE = 256;

/** Fills a side database with short strings. Their entries go into its table in batches, so that the misses overlap. */
export class StringLoader {
  readonly db: Database;
  private readonly hashes = new Int32Array(BATCH_SIZE);
  private readonly entries = new Int32Array(BATCH_SIZE);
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
    this.count = 0;
    return count === 0 ? NULL : this.db.keys.table.insertAll(this.hashes, this.entries, count);
  }
}
