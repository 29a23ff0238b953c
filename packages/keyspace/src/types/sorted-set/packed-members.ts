/** A small sorted set, as Redis keeps it: a listpack of each member and then its score as text, in order. */
import { parseDouble, type Slice, writeDouble } from '@cinnabar/bytes';
import type { Reply } from '@cinnabar/resp';
import {
  type Bound,
  FIRST_ELEMENT,
  integerAt,
  isStringTag,
  Listpack,
  NO_ELEMENT,
  type Ranking,
} from '@cinnabar/structures';
import type { ValueRef } from '../../value.ts';
import { type Members, NO_PLACE, type Place, Scores, type Visitor } from './members.ts';

const PACKED_ENCODING = 0;

/** NaN if the element is not a number. It leaves alone what `pack.read` last gave. */
export function scoreInListpack(pack: Listpack, at: number): number {
  const { view, start } = pack;
  if (isStringTag(view.getUint8(start + at))) return parseDouble(pack.readOther(at));
  const integer = integerAt(view, start + at);
  return typeof integer === 'number' ? integer : Number(integer);
}

export class PackedMembers implements Members {
  private readonly ref: ValueRef;
  private readonly listpack: Listpack;
  private readonly scoreText: Slice;
  /** Where the latest `countBelow` cut. */
  private cut = 0;

  constructor(ref: ValueRef, scoreText: Slice) {
    this.scoreText = scoreText;
    this.ref = ref;
    this.listpack = new Listpack(ref.arena);
  }

  get pack(): Listpack {
    return this.listpack.open(this.ref.payload);
  }

  get size(): number {
    return this.pack.count >> 1;
  }

  /** Adds to what `create` will hold. Members must come in order. */
  stage(member: Slice, score: number): void {
    this.listpack.stage(member);
    this.stageScore(score);
  }

  create(): void {
    this.listpack.create();
    this.notePointer();
  }

  createFrom(listpack: Slice): void {
    this.listpack.createFrom(listpack);
    this.notePointer();
  }

  find(member: Slice): Place {
    const at = this.pack.find(member, 2);
    return at === NO_ELEMENT ? NO_PLACE : at;
  }

  memberAt(place: Place): Slice {
    return this.pack.read(place);
  }

  scoreAt(place: Place): number {
    const { pack } = this;
    return scoreInListpack(pack, pack.next(place));
  }

  rankAt(place: Place): number {
    const { pack } = this;
    let rank = 0;
    for (let at = FIRST_ELEMENT; at < place; at = pack.next(pack.next(at))) rank++;
    return rank;
  }

  countBelow(bound: Bound): number {
    this.cut = FIRST_ELEMENT;
    return this.countOn(0, bound);
  }

  /** Skipping an element is far cheaper than parsing a score, so it pays to halve even without random access. */
  countOn(rank: number, bound: Bound): number {
    const { pack } = this;
    let low = rank;
    let lowAt = this.cut;
    for (let high = pack.count >> 1; low < high; ) {
      const middle = (low + high) >> 1;
      const at = pack.skip(lowAt, (middle - low) * 2);
      if (this.isBelow(at, bound)) {
        low = middle + 1;
        lowAt = pack.skip(at, 2);
      } else high = middle;
    }
    this.cut = lowAt;
    return low;
  }

  read(rank: number, most: number, into: Int32Array): number {
    const { pack } = this;
    into[0] = pack.seek(rank * 2);
    for (let i = 1; i < most; i++) into[i] = pack.skip(into[i - 1]!, 2);
    return most;
  }

  send(reply: Reply, rank: number, step: 1 | -1, count: number, scores: Scores): void {
    const { pack } = this;
    for (let at = pack.seek(rank * 2), left = count; ; ) {
      if (scores === Scores.Paired) reply.array(2);
      const scoreAt = pack.send(at, reply);
      if (scores !== Scores.Omitted) reply.double(scoreInListpack(pack, scoreAt));
      if (--left === 0) return;
      at = step > 0 ? pack.next(scoreAt) : pack.skip(at, -2);
    }
  }

  walk(visit: Visitor): boolean {
    const { pack } = this;
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; ) {
      const scoreAt = pack.next(at);
      if (visit(pack.read(at), scoreInListpack(pack, scoreAt)) === true) return true;
      at = pack.next(scoreAt);
    }
    return false;
  }

  /** Adds the place of each member whose score gets a key that is not negative. */
  rank(keyOf: (score: number) => number, ranking: Ranking): void {
    const { pack } = this;
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.skip(at, 2)) {
      const key = keyOf(scoreInListpack(pack, pack.next(at)));
      if (key >= 0) ranking.add(key, at);
    }
  }

  randomPlace(): Place {
    return this.pack.seek(Math.floor(Math.random() * this.size) * 2);
  }

  /** It comes whole, whatever the cursor. */
  scan(_cursor: number, _wanted: number, places: Place[]): number {
    const { pack } = this;
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.skip(at, 2)) places.push(at);
    return 0;
  }

  insert(member: Slice, score: number): void {
    this.countBelow({ score, member, passesTies: false });
    this.stage(member, score);
    this.listpack.insert(this.cut);
    this.notePointer();
  }

  rescore(place: Place, member: Slice, score: number): void {
    this.countBelow({ score, member, passesTies: false });
    const { listpack, cut } = this;
    const end = listpack.skip(place, 2);
    if (cut === place || cut === end) {
      this.stageScore(score);
      listpack.splice(listpack.next(place), end, 1);
    } else {
      listpack.splice(place, end, 2);
      this.stage(member, score);
      listpack.insert(cut < place ? cut : cut - (end - place));
    }
    this.notePointer();
  }

  delete(place: Place): void {
    this.pack.delete(place, 2);
    this.notePointer();
  }

  deleteRange(first: number, count: number): void {
    const { pack } = this;
    pack.delete(pack.seek(first * 2), count * 2);
    this.notePointer();
  }

  release(): undefined {
    this.ref.arena.free(this.ref.payload);
  }

  memoryUsage(): number {
    return this.ref.arena.sizeOf(this.ref.payload);
  }

  compact(): number {
    this.ref.update(PACKED_ENCODING, this.ref.arena.relocate(this.ref.payload));
    return 0;
  }

  private isBelow(place: Place, { score, member, passesTies }: Bound): boolean {
    const { listpack } = this;
    const stored = Number.isNaN(score) ? score : scoreInListpack(listpack, listpack.next(place));
    if (stored < score || stored > score) return stored < score;
    const order = member === undefined ? 0 : listpack.read(place).compare(member);
    return order < 0 || (order === 0 && passesTies);
  }

  /** A listpack has no negative zero, in Redis either. */
  private stageScore(score: number): void {
    const { listpack, scoreText } = this;
    if (Number.isSafeInteger(score)) listpack.stageInteger(score + 0);
    else {
      scoreText.length = writeDouble(scoreText.view, 0, score);
      listpack.stage(scoreText);
    }
  }

  private notePointer(): void {
    this.ref.update(PACKED_ENCODING, this.listpack.pointer);
  }
}
