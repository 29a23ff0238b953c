import { hashOf, Slice } from '@cinnabar/bytes';
import type { Reply } from '@cinnabar/resp';
import { type Arena, memberOfRecord, type Ranking, scoreOfRecord, setScoreOfRecord } from '@cinnabar/structures';
import { Type } from '../../entry.ts';
import type { Keyspace } from '../../keyspace.ts';
import { NO_PLACE, type Place, type Scores } from './members.ts';
import type { SortedSet } from './sorted-set.ts';
import { TieSort } from './tie-sort.ts';

/** More than a member's framing and its score can take in a listpack. */
const MOST_PACKED_OVERHEAD = 40;
/** Up to this many, `find` looks through the list sooner than it could make a table. */
const MOST_UNINDEXED = 48;
/** Up to this many, the members are in the cache, and comparing them breaks ties soonest. */
const MOST_COMPARED = 1024;

/**
 * Makes a sorted set from members in any order. They are only listed as they come, and are sorted once at the end,
 * which is several times quicker than keeping a tree in order, and leaves its nodes full.
 */
export class SortedSetBuilder {
  private readonly set: SortedSet;
  private readonly arena: Arena;
  /** The records. Until they are sorted, the key of each is its member's hash, or 0 if nobody has needed that. */
  private readonly list: Ranking;
  /** Whether the set has a hash table, which then holds all the records. */
  private isIndexed = false;
  private longestMember = 0;
  private packedBytes = 0;

  /** `set` is a cursor with no value yet. */
  constructor(keyspace: Keyspace, set = keyspace.values.blank(Type.SortedSet) as SortedSet) {
    this.set = set;
    this.arena = keyspace.arena;
    this.list = this.set.ranking;
    this.list.clear();
  }

  get size(): number {
    return this.list.count;
  }

  /** Before the first member, for a build that may be abandoned: from here on the set can be released, and nothing else. */
  reserve(count: number): void {
    this.index(count);
    this.list.reserve(Math.ceil(count));
  }

  /** For one who will `find` members: at least so many are coming. */
  expect(count: number): void {
    if (count > MOST_UNINDEXED && !this.isIndexed) this.index(count);
  }

  /** It sees only members whose hash was known when they were added, as it is after a `find`. */
  find(member: Slice): Place {
    const { indexed } = this.set;
    this.expect(this.size);
    if (this.isIndexed) return indexed.scoreTable.find(member);
    const { keys, items, count } = this.list;
    const hash = hashOf(member);
    for (let i = 0; i < count; i++)
      if (keys[i] === hash && indexed.memberAt(items[i]!).equals(member)) return items[i]!;
    return NO_PLACE;
  }

  scoreAt(place: Place): number {
    return scoreOfRecord(this.arena, place);
  }

  setScoreAt(place: Place, score: number): void {
    setScoreOfRecord(this.arena, place, score);
  }

  /** For a member that has not been added. */
  add(member: Slice, score: number): void {
    const { indexed } = this.set;
    const record = indexed.createRecord(member, score);
    if (this.isIndexed) indexed.scoreTable.insert(hashOf(member), record);
    this.list.add(member.knownHash, record);
    this.longestMember = Math.max(this.longestMember, member.length);
    this.packedBytes += member.length + MOST_PACKED_OVERHEAD;
  }

  /** Ends with a value that no key holds, in the encoding that suits it. */
  finish(): SortedSet {
    const { set, list } = this;
    const isPacked = set.limits.allowListpack(list.count, this.longestMember, this.packedBytes);
    if (!isPacked && !this.isIndexed) this.index(list.count);
    this.sort();
    const { items, count } = list;
    if (isPacked) {
      for (let i = 0; i < count; i++) set.packed.stage(set.indexed.memberAt(items[i]!), this.scoreAt(items[i]!));
      this.discard();
      set.packed.create();
    } else {
      set.indexed.order(items, count);
      list.clear();
    }
    return set;
  }

  /** Ends by replying with the members in order, and makes no value. */
  send(reply: Reply, scores: Scores): void {
    this.sort();
    this.set.indexed.sendRecords(reply, this.list.items, this.list.count, scores);
    this.discard();
  }

  /** Ends with nothing. */
  discard(): void {
    const { items, count } = this.list;
    if (this.isIndexed) Array.from(this.set.indexed.release());
    else for (let i = 0; i < count; i++) this.arena.free(items[i]!);
    this.list.clear();
  }

  private index(expectedCount: number): void {
    const { indexed } = this.set;
    const { keys, items, count } = this.list;
    const table = indexed.create(expectedCount);
    for (let i = 0; i < count; i++) table.insert(keys[i]! | 0 || hashOf(indexed.memberAt(items[i]!)), items[i]!);
    this.isIndexed = true;
  }

  private sort(): void {
    const { arena, list } = this;
    const { keys, items, count } = list;
    for (let i = 0; i < count; i++) keys[i] = scoreOfRecord(arena, items[i]!);
    if (count > MOST_COMPARED) return new TieSort(arena).sort(list);
    const other = new Slice();
    list.sort((a, b) => this.set.indexed.memberAt(a).compare(memberOfRecord(arena, b, other)));
  }
}
