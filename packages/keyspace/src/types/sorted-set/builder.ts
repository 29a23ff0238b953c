import { Slice } from '@cinnabar/bytes';
import { type Arena, scoreOfRecord, setScoreOfRecord, sortRecords } from '@cinnabar/structures';
import { Type } from '../../entry.ts';
import type { Keyspace } from '../../keyspace.ts';
import { ScoreTable } from './indexed-members.ts';
import type { Place } from './members.ts';
import type { SortedSet } from './sorted-set.ts';

/** More than a member's framing and its score can take in a listpack. */
const MOST_PACKED_OVERHEAD = 40;

/**
 * Makes a sorted set from members in any order. They go only into the hash table as they come, and are sorted once at
 * the end, which is several times quicker than keeping a tree in order, and leaves its nodes full.
 */
export class SortedSetBuilder {
  private readonly set: SortedSet;
  private readonly arena: Arena;
  private readonly table: ScoreTable;
  private records = new Int32Array(16);
  private longestMember = 0;
  private packedBytes = 0;

  /** `set` is a cursor with no value yet. Until the end it can be released, and nothing else. */
  constructor(keyspace: Keyspace, set = keyspace.values.blank(Type.SortedSet) as SortedSet) {
    this.set = set;
    this.arena = keyspace.arena;
    this.table = new ScoreTable(keyspace.arena);
    set.indexed.create(this.table.create());
  }

  /** Before the first member, if it is known how many will come. */
  reserve(count: number): void {
    this.table.reserve(count);
    if (count > this.records.length) this.records = new Int32Array(Math.ceil(count));
  }

  find(member: Slice): Place {
    return this.table.find(member);
  }

  scoreAt(place: Place): number {
    return scoreOfRecord(this.arena, place);
  }

  setScoreAt(place: Place, score: number): void {
    setScoreOfRecord(this.arena, place, score);
  }

  /** For a member that has not been added. */
  add(member: Slice, score: number): void {
    const { size } = this.table;
    if (size === this.records.length) {
      const records = new Int32Array(size * 2);
      records.set(this.records);
      this.records = records;
    }
    this.records[size] = this.table.add(member, score);
    this.longestMember = Math.max(this.longestMember, member.length);
    this.packedBytes += member.length + MOST_PACKED_OVERHEAD;
  }

  /** A value that no key holds, in the encoding that suits it. */
  finish(): SortedSet {
    const { set, table } = this;
    if (!set.limits.allowListpack(table.size, this.longestMember, this.packedBytes)) return this.finishIndexed();
    const member = new Slice();
    for (const record of this.sortedRecords()) set.packed.stage(table.keyOf(record, member), this.scoreAt(record));
    Array.from(set.indexed.release());
    set.packed.create();
    return set;
  }

  /** The same for a value that will only be read and discarded, and so is not worth packing. */
  finishIndexed(): SortedSet {
    this.set.indexed.order(this.sortedRecords());
    return this.set;
  }

  private sortedRecords(): Int32Array {
    const records = this.records.subarray(0, this.table.size);
    sortRecords(this.arena, records);
    return records;
  }
}
