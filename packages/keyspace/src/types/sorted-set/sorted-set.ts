import { hashOf, MOST_DOUBLE_BYTES, Slice, viewOf, writeDoubleInFull } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import { Ranking } from '@cinnabar/structures';
import { INDEXED_ENCODING, Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';
import { IndexedMembers } from './indexed-members.ts';
import { SortedSetLimits } from './limits.ts';
import { type Members, NO_PLACE, type Place, type Visitor } from './members.ts';
import { PackedMembers } from './packed-members.ts';

const PLACES_A_BATCH = 64;

/**
 * A cursor on a sorted set, which is a listpack while it is small and never goes back to one. Add members through
 * `insert`, which may change the encoding; `members` does the rest.
 */
export class SortedSet implements Value {
  readonly ref: ValueRef;
  readonly limits: SortedSetLimits;
  readonly packed: PackedMembers;
  readonly indexed: IndexedMembers;
  /** Scratch, for whoever puts members in order. It must be cleared after use. */
  readonly ranking = new Ranking();
  /** Room for the text of a number. */
  readonly scratch = new Slice().set(viewOf(Buffer.allocUnsafe(MOST_DOUBLE_BYTES)), 0, 0);
  /** The walk: a batch of places, then the ranks that are still to be read. */
  private readonly batch = new Int32Array(PLACES_A_BATCH);
  private batchAt = 0;
  private batchEnd = 0;
  private nextRank = 0;
  private ranksLeft = 0;

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.limits = ref.keyspace.kernel.get(SortedSetLimits);
    this.packed = new PackedMembers(ref, this.scratch);
    this.indexed = new IndexedMembers(ref);
  }

  get isIndexed(): boolean {
    return this.ref.encoding === INDEXED_ENCODING;
  }

  /** Clients and tools know the large encoding by the name of Redis's. */
  get encodingName(): string {
    return this.isIndexed ? 'skiplist' : 'listpack';
  }

  get members(): Members {
    return this.isIndexed ? this.indexed : this.packed;
  }

  get size(): number {
    return this.members.size;
  }

  /** NaN for a member that is not there. */
  scoreOf(member: Slice): number {
    const { members } = this;
    const place = members.find(member);
    return place === NO_PLACE ? Number.NaN : members.scoreAt(place);
  }

  /** Goes straight to the encoding that `count` members need. */
  prepareFor(count: number): void {
    if (!this.isIndexed && !this.limits.allowListpack(count, 0, 0)) this.convert();
  }

  /** For a member that is not in the set. */
  insert(member: Slice, score: number): void {
    const { packed, limits } = this;
    if (!this.isIndexed && !limits.allowListpack(packed.size + 1, member.length, packed.pack.bytes + member.length)) {
      this.convert();
    }
    this.members.insert(member, score);
  }

  /** Starts a walk over the `count` ranks from `first` up. */
  seek(first: number, count: number): void {
    this.batchAt = this.batchEnd = 0;
    this.nextRank = first;
    this.ranksLeft = count;
  }

  /** NO_PLACE once the walk is over. */
  next(): Place {
    return this.batchAt < this.batchEnd || this.readBatch() ? this.batch[this.batchAt++]! : NO_PLACE;
  }

  /** Visits members until `visit` returns true. It must not walk this cursor, or change the set. */
  walkInOrder(visit: Visitor): boolean {
    const { members } = this;
    this.seek(0, this.size);
    for (let place = this.next(); place !== NO_PLACE; place = this.next()) {
      if (visit(members.memberAt(place), members.scoreAt(place)) === true) return true;
    }
    return false;
  }

  /**
   * The same in no particular order, which spares a visitor that looks members up from hashing them. If `sieve` is
   * another sorted set, members that it lacks may be left out.
   */
  walk(visit: Visitor, sieve?: object): boolean {
    if (!this.isIndexed) return this.packed.walk(visit);
    return this.indexed.walk(visit, sieve instanceof SortedSet && sieve.isIndexed ? sieve.indexed : undefined);
  }

  get hasRandomAccess(): boolean {
    return this.isIndexed;
  }

  randomPlace(): Place {
    return this.members.randomPlace();
  }

  places(): Place[] {
    const places: Place[] = [];
    this.scan(0, this.size, places);
    return places;
  }

  scan(cursor: number, wanted: number, places: Place[]): number {
    return this.members.scan(cursor, wanted, places);
  }

  memberAt(place: Place): Slice {
    return this.members.memberAt(place);
  }

  replyMember(reply: Reply, place: Place): void {
    if (this.isIndexed) reply.bulk(this.indexed.memberAt(place));
    else this.packed.pack.send(place, reply);
  }

  replyValue(reply: Reply, place: Place): void {
    reply.double(this.members.scoreAt(place));
  }

  /** ZSCAN in Redis gives a listpack's scores as they are stored, and a large set's with 17 digits. */
  replyValueText(reply: Reply, place: Place): void {
    const { packed, scratch } = this;
    if (this.isIndexed) {
      scratch.length = writeDoubleInFull(scratch.view, 0, this.indexed.scoreAt(place));
      reply.bulk(scratch);
    } else packed.pack.send(packed.pack.next(place), reply);
  }

  initialize(): void {
    this.packed.create();
  }

  copyFrom(source: this): void {
    if (source.isIndexed) this.index(source);
    else this.packed.createFrom(source.packed.pack.contents());
  }

  release(): Job | undefined {
    return this.members.release();
  }

  memoryUsage(samples: number): number {
    return this.members.memoryUsage(samples);
  }

  compact(progress: number): number {
    return this.members.compact(progress);
  }

  private readBatch(): boolean {
    if (this.ranksLeft === 0) return false;
    const count = this.members.read(this.nextRank, Math.min(this.ranksLeft, PLACES_A_BATCH), this.batch);
    this.batchAt = 0;
    this.batchEnd = count;
    this.nextRank += count;
    this.ranksLeft -= count;
    return true;
  }

  private convert(): void {
    const listpack = this.ref.payload;
    this.index(this);
    this.ref.arena.free(listpack);
  }

  /** Becomes a large set with the members of `source`. */
  private index(source: SortedSet): void {
    const { indexed, ranking } = this;
    ranking.reserve(source.size);
    source.walkInOrder((member, score) => ranking.add(hashOf(member), indexed.createRecord(member, score)));
    const { keys, items, count } = ranking;
    const table = indexed.create(count);
    for (let i = 0; i < count; i++) table.insert(keys[i]! | 0, items[i]!);
    indexed.order(items, count);
    ranking.clear();
  }
}

export const sortedSetType: ValueType<SortedSet> = {
  id: Type.SortedSet,
  name: 'zset',
  createCursor: (ref) => new SortedSet(ref),
};
