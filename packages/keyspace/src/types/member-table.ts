import type { Job } from '@cinnabar/kernel';
import { HashTable, type Pointer } from '@cinnabar/structures';

/** A page's worth, so that a walk reads each page once. */
const RECORDS_A_BATCH = 512;

/** A hash table that owns its records, as those of large sets and hashes do. */
export class MemberTable extends HashTable {
  /** Visits records until `visit` returns true. They are fetched a batch ahead, so that the cache misses overlap. */
  walk(visit: (record: Pointer, hash: number) => boolean | void): boolean {
    let cursor = 0;
    do {
      const records: Pointer[] = [];
      const hashes: number[] = [];
      cursor = this.scan(cursor, RECORDS_A_BATCH, records, hashes);
      this.arena.touch(records);
      for (let i = 0; i < records.length; i++) if (visit(records[i]!, hashes[i]!) === true) return true;
    } while (cursor !== 0);
    return false;
  }

  release(): Job {
    return this.destroy((record) => this.arena.free(record));
  }

  /** Estimates the records from so many of them; 0 means all. */
  memoryUsage(samples: number): number {
    const records: Pointer[] = [];
    this.scan(0, samples || this.size, records);
    const sampledBytes = records.reduce((sum, record) => sum + this.arena.sizeOf(record), 0);
    return this.overheadBytes() + Math.round((sampledBytes * this.size) / Math.max(records.length, 1));
  }
}
