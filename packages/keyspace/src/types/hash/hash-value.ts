/**
 * A hash is a listpack while it is small (packed-fields.ts), and otherwise a hash table (indexed-fields.ts). It never
 * goes back to an earlier encoding.
 *
 * Reads do not see a field that is overdue. Changes do, so a command first has FieldExpiry remove those that it names.
 */
import { INT64_MAX_DIGITS, type Int64, Slice, writeInteger } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import { FIRST_ELEMENT, MOST_LISTPACK_BYTES, NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from '../../database.ts';
import { INDEXED_ENCODING, Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';
import type { FieldTimers } from './field-timers.ts';
import { type Fields, Listing, NO_DEADLINE, NO_FIELD } from './fields.ts';
import { HashLimits } from './hash-limits.ts';
import { IndexedFields } from './indexed-fields.ts';
import { PackedEncoding, PackedFields } from './packed-fields.ts';

export class HashValue implements Value {
  readonly ref: ValueRef;
  private readonly limits: HashLimits;
  private readonly timers: FieldTimers;
  private readonly plain: PackedFields;
  private readonly timed: PackedFields;
  private readonly indexed: IndexedFields;
  /** Whatever gave the places that are good now, so reading at a place need not open it again. */
  private opened: Fields;
  private readonly digits = Slice.of(Buffer.allocUnsafe(INT64_MAX_DIGITS));

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.limits = ref.keyspace.kernel.get(HashLimits);
    this.timers = ref.keyspace.expiry.fields.timers;
    this.plain = new PackedFields(ref, PackedEncoding.Plain);
    this.timed = new PackedFields(ref, PackedEncoding.Timed);
    this.indexed = new IndexedFields(ref);
    this.opened = this.plain;
  }

  get encodingName(): string {
    if (this.isIndexed) return 'hashtable';
    return this.isPlain ? 'listpack' : 'listpackex';
  }

  /** Overdue fields count until they are removed, as they do in Redis. */
  get size(): number {
    return this.fields.size;
  }

  get timer(): Pointer {
    return this.isPlain ? NULL : this.fields.timer;
  }

  /** Replayed commands ran when their fields were alive, whatever the time is now. */
  get hasOverdue(): boolean {
    const { timer } = this;
    if (timer === NULL) return false;
    const { kernel, expiry } = this.ref.keyspace;
    return this.timers.deadlineOf(timer) < kernel.nowMs && !expiry.isReplaying;
  }

  get hasRandomAccess(): boolean {
    return this.isIndexed;
  }

  /** The hash as it is stored, overdue fields and all. */
  get fields(): Fields {
    const fields = this.isIndexed ? this.indexed.open() : this.packed;
    if (this.opened !== fields) this.opened = fields;
    return fields;
  }

  private get packed(): PackedFields {
    return (this.isPlain ? this.plain : this.timed).open();
  }

  private get isIndexed(): boolean {
    return this.ref.encoding === INDEXED_ENCODING;
  }

  /** A listpack of only fields and values. */
  get isPlain(): boolean {
    return this.ref.encoding === PackedEncoding.Plain;
  }

  /** Good until the next call to this cursor. */
  get(field: Slice): Slice | undefined {
    const { fields } = this;
    const place = this.placeAmong(fields, field);
    return place === NO_FIELD ? undefined : fields.valueAt(place);
  }

  /** NO_FIELD if there is no such field. A place spares a second search, and is good until the hash changes. */
  placeOf(field: Slice): number {
    return this.placeAmong(this.fields, field);
  }

  valueAt(place: number): Slice {
    return this.opened.valueAt(place);
  }

  /** Undefined for NO_FIELD, and NO_DEADLINE if the field does not expire. */
  deadlineAt(place: number): number | undefined {
    return place === NO_FIELD ? undefined : this.opened.deadlineAt(place);
  }

  isOverdue(field: Slice): boolean {
    const { fields } = this;
    const place = fields.find(field);
    return place !== NO_FIELD && this.isOverdueAt(fields, place);
  }

  /** Goes straight to the encoding that suits `count` fields. */
  prepareFor(count: number): void {
    if (count > this.limits.listpackEntries && !this.isIndexed) this.convertToTable();
  }

  /** Returns whether the field is new. */
  set(field: Slice, value: Slice, keepsDeadline = false): boolean {
    const { fields } = this;
    const place = fields.find(field);
    this.setAt(fields, place, field, value, keepsDeadline);
    return place === NO_FIELD;
  }

  /** Keeps the field's deadline. `place` may be NO_FIELD. */
  setInteger(place: number, field: Slice, value: Int64): void {
    const { digits } = this;
    digits.set(digits.view, 0, writeInteger(digits.view, 0, value));
    this.setAt(this.fields, place, field, digits, true);
  }

  /** Returns whether the field was there. */
  delete(field: Slice): boolean {
    const { fields } = this;
    const place = fields.find(field);
    if (place !== NO_FIELD) fields.delete(place, field);
    return place !== NO_FIELD;
  }

  deleteOverdue(limit: number, visit: (field: Slice) => void): void {
    this.fields.deleteOverdue(this.ref.keyspace.kernel.nowMs, limit, visit);
  }

  /** Moves to an encoding that can hold deadlines. */
  allowDeadlines(): void {
    if (!this.isPlain) return;
    const { ref, timed } = this;
    const { pack } = this.plain.open();
    for (let at = FIRST_ELEMENT, { end } = pack; at < end; ) {
      at = timed.pack.stageFrom(pack, at, 2);
      timed.pack.stageInteger(NO_DEADLINE);
    }
    ref.arena.free(ref.payload);
    timed.create();
  }

  /** `allowDeadlines` must have come first. */
  setDeadline(place: number, field: Slice, deadline: number): void {
    this.fields.setDeadline(place, field, deadline);
  }

  /** Must follow the changes of a command, since any of them may have set or dropped the earliest deadline. */
  updateTimer(db: Database, key: Slice): void {
    if (this.isPlain) return;
    const { fields, timers } = this;
    if (!fields.hasTimedState) return;
    const deadline = fields.earliestDeadline();
    if (deadline === Number.POSITIVE_INFINITY) this.cancelTimer();
    else if (fields.timer === NULL) fields.timer = timers.start(db.keys, key, deadline);
    else timers.reset(fields.timer, deadline);
  }

  placeIn(db: Database, key: Slice): void {
    this.cancelTimer();
    this.updateTimer(db, key);
  }

  /** The whole reply. */
  list(reply: Reply, listing: Listing): void {
    const { fields } = this;
    const places = this.hasOverdue ? this.places() : undefined;
    const count = places?.length ?? fields.size;
    if (listing === Listing.Both) reply.map(count);
    else reply.array(count);
    if (places === undefined) return fields.list(reply, listing);
    for (const place of places) {
      if (listing & Listing.Fields) this.replyMember(reply, place);
      if (listing & Listing.Values) this.replyValue(reply, place);
    }
  }

  /** It may be overdue. */
  randomPlace(): number {
    return this.fields.randomPlace();
  }

  places(): number[] {
    const places: number[] = [];
    this.scan(0, this.size, places);
    return places;
  }

  scan(cursor: number, wanted: number, places: number[]): number {
    const { fields } = this;
    if (!this.hasOverdue) return fields.scan(cursor, wanted, places);
    const stored: number[] = [];
    const next = fields.scan(cursor, wanted, stored);
    for (const place of stored) if (!this.isOverdueAt(fields, place)) places.push(place);
    return next;
  }

  memberAt(place: number): Slice {
    return this.opened.fieldAt(place);
  }

  replyMember(reply: Reply, place: number): void {
    reply.bulk(this.memberAt(place));
  }

  replyValue(reply: Reply, place: number): void {
    reply.bulk(this.valueAt(place));
  }

  initialize(): void {
    this.plain.create();
  }

  /** Makes `ref` a hash with a copy of a valid listpack of fields and values. */
  adopt(bytes: Slice): void {
    this.ref.update(PackedEncoding.Plain, this.plain.pack.createFrom(bytes).pointer);
    this.prepareFor(this.size);
  }

  /** Of a plain hash. */
  compactBytes(): Slice {
    return this.packed.pack.contents();
  }

  /** A reader that stays on this hash when the cursor moves on. Undefined unless the hash is a table. */
  detachedTable(): IndexedFields | undefined {
    return this.isIndexed ? new IndexedFields(this.ref).open() : undefined;
  }

  copyFrom(source: this): void {
    const { ref } = this;
    if (source.isIndexed) return this.indexed.createFrom(source.fields);
    ref.update(source.ref.encoding, ref.arena.duplicate(source.ref.payload));
    if (!this.isPlain) this.fields.timer = NULL;
  }

  release(): Job | undefined {
    this.cancelTimer();
    if (this.isIndexed) return this.indexed.open().release();
    this.ref.arena.free(this.ref.payload);
    return undefined;
  }

  memoryUsage(samples: number): number {
    const { timer } = this;
    const { arena, payload } = this.ref;
    const timerBytes = timer === NULL ? 0 : arena.sizeOf(timer);
    return timerBytes + (this.isIndexed ? this.indexed.open().memoryUsage(samples) : arena.sizeOf(payload));
  }

  compact(progress: number): number {
    const { ref, timer } = this;
    if (timer !== NULL) this.fields.timer = this.timers.relocate(timer);
    if (this.isIndexed) return this.indexed.open().compact(progress);
    ref.update(ref.encoding, ref.arena.relocate(ref.payload));
    return 0;
  }

  private placeAmong(fields: Fields, field: Slice): number {
    const place = fields.find(field);
    return place !== NO_FIELD && fields.hasTimedState && this.isOverdueAt(fields, place) ? NO_FIELD : place;
  }

  private setAt(fields: Fields, place: number, field: Slice, value: Slice, keepsDeadline: boolean): void {
    if (fields instanceof PackedFields && !this.canPack(fields, field, value)) {
      this.convertToTable();
      this.set(field, value, keepsDeadline);
    } else if (place !== NO_FIELD) fields.replace(place, field, value, keepsDeadline);
    else {
      fields.add(field, value);
      this.prepareFor(fields.size);
    }
  }

  private isOverdueAt(fields: Fields, place: number): boolean {
    if (!this.hasOverdue) return false;
    const deadline = fields.deadlineAt(place);
    return deadline !== NO_DEADLINE && deadline < this.ref.keyspace.kernel.nowMs;
  }

  private canPack({ pack }: PackedFields, field: Slice, value: Slice): boolean {
    const { listpackValue } = this.limits;
    if (field.length > listpackValue || value.length > listpackValue) return false;
    return pack.bytes + field.length + value.length <= MOST_LISTPACK_BYTES;
  }

  private convertToTable(): void {
    const { packed, timer, indexed } = this;
    indexed.createFrom(packed);
    indexed.timer = timer;
    this.ref.arena.free(packed.pack.pointer);
  }

  private cancelTimer(): void {
    const { timer } = this;
    if (timer === NULL) return;
    this.timers.cancel(timer);
    this.fields.timer = NULL;
  }
}

export const hashType: ValueType<HashValue> = {
  id: Type.Hash,
  name: 'hash',
  createCursor: (ref) => new HashValue(ref),
};
