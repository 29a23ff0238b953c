import { formatGeneral, type Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import { INDEXED_ENCODING, Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';
import { IndexedMembers, ScoreTable } from './indexed-members.ts';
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
  /** The walk: a batch of places, then the ranks that are still to be read. */
  private readonly batch = new Int32Array(PLACES_A_BATCH);
  private batchAt = 0;
  private batchEnd = 0;
  private nextRank = 0;
  private ranksLeft = 0;
  private step: 1 | -1 = 1;

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.limits = ref.keyspace.kernel.get(SortedSetLimits);
    this.packed = new PackedMembers(ref);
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

  /** Starts a walk over the `count` ranks from `first` up, taking the highest first if `isReversed`. */
  seek(first = 0, count = this.size, isReversed = false): void {
    this.batchAt = this.batchEnd = 0;
    this.nextRank = isReversed ? first + count - 1 : first;
    this.ranksLeft = count;
    this.step = isReversed ? -1 : 1;
  }

  /** NO_PLACE once the walk is over. */
  next(): Place {
    return this.batchAt < this.batchEnd || this.readBatch() ? this.batch[this.batchAt++]! : NO_PLACE;
  }

  /** Visits members until `visit` returns true. It must not walk this cursor, or change the set. */
  walkInOrder(visit: Visitor): boolean {
    const { members } = this;
    this.seek();
    for (let place = this.next(); place !== NO_PLACE; place = this.next()) {
      if (visit(members.memberAt(place), members.scoreAt(place)) === true) return true;
    }
    return false;
  }

  /** The same in no particular order, which spares a visitor that looks members up from hashing them. */
  walk(visit: Visitor): boolean {
    return this.isIndexed ? this.indexed.walk(visit) : this.walkInOrder(visit);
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

  /** Replies with the members at `count` ranks from `first` up, and nothing else. */
  replyMembers(reply: Reply, first: number, count: number, isReversed: boolean): void {
    if (!this.isIndexed && !isReversed) return this.packed.sendMembers(reply, first, count);
    this.seek(first, count, isReversed);
    for (let place = this.next(); place !== NO_PLACE; place = this.next()) this.replyMember(reply, place);
  }

  /** ZSCAN in Redis gives a listpack's scores as they are stored, and a large set's with 17 digits. */
  replyValueText(reply: Reply, place: Place): void {
    const { packed } = this;
    if (this.isIndexed) reply.bulkText(formatGeneral(this.indexed.scoreAt(place), 17));
    else packed.pack.send(packed.pack.next(place), reply);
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

  /** A listpack has no use for progress, so one that has replaced a large set under the same key does no harm. */
  compact(progress: number): number {
    return this.members.compact(progress);
  }

  private readBatch(): boolean {
    if (this.ranksLeft === 0) return false;
    const count = this.members.read(this.nextRank, this.step, Math.min(this.ranksLeft, PLACES_A_BATCH), this.batch);
    this.batchAt = 0;
    this.batchEnd = count;
    this.nextRank += count * this.step;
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
    const table = new ScoreTable(this.ref.arena);
    const records = new Int32Array(source.size);
    let count = 0;
    table.create();
    source.walkInOrder((member, score) => {
      records[count++] = table.add(member, score);
    });
    this.indexed.create(table.header);
    this.indexed.order(records);
  }
}

export const sortedSetType: ValueType<SortedSet> = {
  id: Type.SortedSet,
  name: 'zset',
  createCursor: (ref) => new SortedSet(ref),
};
