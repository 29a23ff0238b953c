import type { Job } from '@cinnabar/kernel';
import { HashTable, type Pointer } from '@cinnabar/structures';

/** A hash table that owns its records, as those of large sets and hashes do. */
export class MemberTable extends HashTable {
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
