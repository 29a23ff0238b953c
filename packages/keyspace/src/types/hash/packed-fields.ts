/**
 * A small hash is a listpack of field, value, field, value and so on. Once it has been given a deadline, each value
 * is followed by its field's deadline or by 0, and the allocation starts with a word for the hash's timer.
 */
import type { Slice } from '@cinnabar/bytes';
import type { Reply } from '@cinnabar/resp';
import { FIRST_ELEMENT, integerAt, Listpack, NO_ELEMENT, NULL, type Pointer } from '@cinnabar/structures';
import type { ValueRef } from '../../value.ts';
import { type Fields, Listing, NO_DEADLINE, NO_FIELD } from './fields.ts';

export const enum PackedEncoding {
  Plain = 0,
  Timed = 1,
}

const TIMER_BYTES = 4;

export class PackedFields implements Fields {
  readonly pack: Listpack;
  readonly hasTimedState: boolean;
  private readonly ref: ValueRef;
  private readonly encoding: PackedEncoding;
  /** The elements of one field. */
  private readonly stride: number;

  constructor(ref: ValueRef, encoding: PackedEncoding) {
    this.ref = ref;
    this.encoding = encoding;
    this.hasTimedState = encoding === PackedEncoding.Timed;
    this.stride = this.hasTimedState ? 3 : 2;
    this.pack = new Listpack(ref.arena, this.hasTimedState ? TIMER_BYTES : 0);
  }

  open(): this {
    this.pack.open(this.ref.payload);
    return this;
  }

  /** Makes the ref a new hash of whatever has been staged. */
  create(): void {
    this.pack.create();
    this.noteMove();
    if (this.hasTimedState) this.timer = NULL;
  }

  get size(): number {
    return (this.pack.count / this.stride) | 0;
  }

  get timer(): Pointer {
    return this.hasTimedState ? this.ref.arena.getWord(this.pack.pointer, 0) : NULL;
  }

  set timer(timer: Pointer) {
    this.ref.arena.setWord(this.pack.pointer, 0, timer);
  }

  find(field: Slice): number {
    const at = this.pack.find(field, this.stride);
    return at === NO_ELEMENT ? NO_FIELD : at;
  }

  fieldAt(place: number): Slice {
    return this.pack.readOther(place);
  }

  valueAt(place: number): Slice {
    return this.pack.read(this.pack.next(place));
  }

  deadlineAt(place: number): number {
    return this.hasTimedState ? this.readDeadline(this.pack.skip(place, 2)) : NO_DEADLINE;
  }

  earliestDeadline(): number {
    const { pack } = this;
    let earliest = Number.POSITIVE_INFINITY;
    for (let at = FIRST_ELEMENT, { end } = pack; at < end && this.hasTimedState; at = pack.next(at)) {
      at = pack.skip(at, 2);
      const deadline = this.readDeadline(at);
      if (deadline !== NO_DEADLINE && deadline < earliest) earliest = deadline;
    }
    return earliest;
  }

  randomPlace(): number {
    return this.pack.seek(Math.floor(Math.random() * this.size) * this.stride);
  }

  scan(_cursor: number, _wanted: number, places: number[]): number {
    const { pack } = this;
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.skip(at, this.stride)) places.push(at);
    return 0;
  }

  list(reply: Reply, listing: Listing): void {
    const { pack } = this;
    if (listing === Listing.Both && !this.hasTimedState) return void pack.send(FIRST_ELEMENT, reply, pack.count);
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; ) {
      at = listing & Listing.Fields ? pack.send(at, reply) : pack.next(at);
      at = listing & Listing.Values ? pack.send(at, reply) : pack.next(at);
      if (this.hasTimedState) at = pack.next(at);
    }
  }

  add(field: Slice, value: Slice): void {
    this.pack.stage(field).stage(value);
    if (this.hasTimedState) this.pack.stageInteger(NO_DEADLINE);
    this.pack.append();
    this.noteMove();
  }

  replace(place: number, _field: Slice, value: Slice, keepsDeadline: boolean): void {
    const { pack } = this;
    const dropsDeadline = this.hasTimedState && !keepsDeadline;
    pack.stage(value);
    if (dropsDeadline) pack.stageInteger(NO_DEADLINE);
    pack.replace(pack.next(place), dropsDeadline ? 2 : 1);
    this.noteMove();
  }

  setDeadline(place: number, _field: Slice, deadline: number): void {
    this.pack.stageInteger(deadline).replace(this.pack.skip(place, 2));
    this.noteMove();
  }

  delete(place: number): void {
    this.pack.delete(place, this.stride);
    this.noteMove();
  }

  deleteOverdue(nowMs: number, limit: number, visit: (field: Slice) => void): void {
    const { pack } = this;
    for (let at = FIRST_ELEMENT, left = limit; at < pack.end && left > 0; ) {
      const deadline = this.deadlineAt(at);
      if (deadline === NO_DEADLINE || deadline >= nowMs) at = pack.skip(at, this.stride);
      else {
        visit(this.fieldAt(at));
        this.delete(at);
        left--;
      }
    }
  }

  private readDeadline(at: number): number {
    return integerAt(this.pack.view, this.pack.start + at) as number;
  }

  private noteMove(): void {
    this.ref.update(this.encoding, this.pack.pointer);
  }
}
