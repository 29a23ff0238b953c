/**
 * A set is an intset while it is small and all integers, a listpack while it is small, and otherwise a hash table of
 * records that hold only their member. It never goes back to an earlier encoding.
 *
 * A member's place is its index in an intset, its offset in a listpack, or its record.
 */
import { hashOf, INT64_MAX_DIGITS, parseInt64, Slice, viewOf, writeInteger } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import {
  FIRST_ELEMENT,
  HashTable,
  Intset,
  Listpack,
  MOST_LISTPACK_BYTES,
  NO_ELEMENT,
  NULL,
} from '@cinnabar/structures';
import { INDEXED_ENCODING, Type } from '../../entry.ts';
import type { Value, ValueRef, ValueType } from '../../value.ts';
import { SetLimits } from './set-limits.ts';

const enum SetEncoding {
  Intset = 0,
  Listpack = 1,
}

/** The slices that it gives out are good until the next call to this cursor. */
export class SetValue implements Value {
  readonly ref: ValueRef;
  private readonly limits: SetLimits;
  private readonly intset: Intset;
  private readonly pack: Listpack;
  private readonly table: HashTable;
  private readonly member = new Slice();
  private readonly digits = viewOf(Buffer.allocUnsafe(INT64_MAX_DIGITS));

  constructor(ref: ValueRef) {
    this.ref = ref;
    this.limits = ref.keyspace.kernel.get(SetLimits);
    this.intset = new Intset(ref.arena);
    this.pack = new Listpack(ref.arena);
    this.table = new HashTable(ref.arena, 0);
  }

  get encodingName(): string {
    if (this.isTable) return 'hashtable';
    return this.isIntset ? 'intset' : 'listpack';
  }

  get size(): number {
    const { payload } = this.ref;
    if (this.isTable) return this.table.open(payload).size;
    return this.isIntset ? this.intset.open(payload).size : this.pack.open(payload).count;
  }

  get hasRandomAccess(): boolean {
    return this.ref.encoding !== SetEncoding.Listpack;
  }

  private get isTable(): boolean {
    return this.ref.encoding === INDEXED_ENCODING;
  }

  private get isIntset(): boolean {
    return this.ref.encoding === SetEncoding.Intset;
  }

  /** For the compact encoding that it has. */
  private get mostMembers(): number {
    return this.isIntset ? this.limits.intsetEntries : this.limits.listpackEntries;
  }

  has(member: Slice): boolean {
    const { payload } = this.ref;
    if (this.isTable) return this.table.open(payload).find(member) !== NULL;
    if (!this.isIntset) return this.pack.open(payload).find(member) !== NO_ELEMENT;
    const integer = parseInt64(member);
    return integer !== undefined && this.intset.open(payload).has(integer);
  }

  /** Goes straight to the encoding that suits `count` members, of which `first` is one. */
  prepareFor(count: number, first: Slice): void {
    const { limits } = this;
    if (this.isTable) return;
    if (this.isIntset && this.size === 0 && (count > limits.intsetEntries || parseInt64(first) === undefined)) {
      this.convertToListpack();
    }
    if (count > this.mostMembers) this.convertToTable();
  }

  /** Returns whether the member is new. */
  add(member: Slice): boolean {
    if (this.isTable) return this.addToTable(member);
    return this.isIntset ? this.addToIntset(member) : this.addToListpack(member);
  }

  /** Fills a new set that no key holds yet with the members that `produce` gives, which must all differ. */
  fill(produce: (add: (member: Slice) => void) => void): void {
    const { pack, table } = this;
    produce((member) => {
      if (this.isTable) table.insert(hashOf(member), table.createRecord(member, 0));
      else if (!this.isIntset && this.canPack(member)) pack.stage(member);
      else {
        this.placeStaged();
        this.add(member);
      }
    });
    this.placeStaged();
  }

  /** Returns whether the member was there. */
  delete(member: Slice): boolean {
    const { ref } = this;
    if (this.isTable) {
      const record = this.table.open(ref.payload).find(member);
      if (record === NULL) return false;
      ref.willChange(hashOf(member));
      this.table.remove(hashOf(member), record);
      ref.arena.free(record);
    } else if (this.isIntset) {
      const integer = parseInt64(member);
      if (integer === undefined || !this.intset.open(ref.payload).delete(integer)) return false;
      ref.update(SetEncoding.Intset, this.intset.pointer);
    } else {
      const at = this.pack.open(ref.payload).find(member);
      if (at === NO_ELEMENT) return false;
      this.pack.delete(at);
      ref.update(SetEncoding.Listpack, this.pack.pointer);
    }
    return true;
  }

  deleteAll(places: readonly number[]): void {
    // A small set is worked from its end, which leaves the earlier places as they were.
    for (const place of this.isTable ? places : places.toSorted((a, b) => b - a)) this.delete(this.memberAt(place));
  }

  /**
   * Visits members until `visit` returns true. It must not use this cursor, or change the set. Members that `sieve`
   * lacks may be left out.
   */
  some(visit: (member: Slice) => boolean | void, sieve?: SetValue): boolean {
    const { table, pack, member } = this;
    if (this.isTable) {
      return table.open(this.ref.payload).walk(
        (record, hash) => {
          table.keyOf(record, member).knownHash = hash;
          return visit(member);
        },
        sieve?.isTable ? sieve.table.open(sieve.ref.payload) : undefined,
      );
    }
    if (this.isIntset) {
      for (let i = 0, { size } = this; i < size; i++) if (visit(this.integerAt(i)) === true) return true;
      return false;
    }
    for (let at = FIRST_ELEMENT, { end } = pack.open(this.ref.payload); at < end; at = pack.next(at)) {
      if (visit(pack.read(at)) === true) return true;
    }
    return false;
  }

  /** Like `some`, to the end. */
  forEach(visit: (member: Slice) => void): void {
    this.some((member) => {
      visit(member);
      return false;
    });
  }

  replyMembers(reply: Reply): void {
    const { size } = this;
    reply.set(size);
    if (this.isTable) this.table.walk((record) => reply.bulk(this.table.keyOf(record, this.member)));
    else if (this.isIntset) for (let i = 0; i < size; i++) reply.bulkInteger(this.intset.at(i));
    else this.pack.send(FIRST_ELEMENT, reply, size);
  }

  randomPlace(): number {
    if (this.isTable) return this.table.open(this.ref.payload).sample();
    const index = Math.floor(Math.random() * this.size);
    return this.isIntset ? index : this.pack.seek(index);
  }

  places(): number[] {
    const places: number[] = [];
    this.scan(0, this.size, places);
    return places;
  }

  /** As `HashTable.scan`. A small set comes whole, whatever the cursor. */
  scan(cursor: number, wanted: number, places: number[]): number {
    const { size, pack } = this;
    if (this.isTable) return this.table.scan(cursor, wanted, places);
    if (this.isIntset) for (let i = 0; i < size; i++) places.push(i);
    else for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.next(at)) places.push(at);
    return 0;
  }

  memberAt(place: number): Slice {
    if (this.isTable) return this.table.keyOf(place, this.member);
    if (!this.isIntset) return this.pack.open(this.ref.payload).read(place);
    this.intset.open(this.ref.payload);
    return this.integerAt(place);
  }

  replyMember(reply: Reply, place: number): void {
    reply.bulk(this.memberAt(place));
  }

  initialize(): void {
    this.ref.update(SetEncoding.Intset, this.intset.create());
  }

  /** Makes `ref` a set with a copy of a valid intset or listpack. */
  adopt(encodingName: 'intset' | 'listpack', bytes: Slice): void {
    if (encodingName === 'intset') this.ref.update(SetEncoding.Intset, this.intset.load(bytes));
    else this.ref.update(SetEncoding.Listpack, this.pack.createFrom(bytes).pointer);
    if (this.size > this.mostMembers) this.convertToTable();
  }

  /** Undefined for a table. */
  compactBytes(): Slice | undefined {
    const { payload } = this.ref;
    if (this.isTable) return undefined;
    return this.isIntset ? this.intset.open(payload).bytes(this.member) : this.pack.open(payload).contents(this.member);
  }

  copyFrom(source: this): void {
    const { ref, table } = this;
    if (!source.isTable) return ref.update(source.ref.encoding, ref.arena.duplicate(source.ref.payload));
    ref.update(INDEXED_ENCODING, table.createCopy(source.table.open(source.ref.payload)));
  }

  release(): Job | undefined {
    if (this.isTable) return this.table.open(this.ref.payload).destroyWithRecords();
    this.ref.arena.free(this.ref.payload);
    return undefined;
  }

  memoryUsage(samples: number): number {
    const { arena, payload } = this.ref;
    return this.isTable ? this.table.open(payload).memoryUsage(samples) : arena.sizeOf(payload);
  }

  compact(progress: number): number {
    const { ref, table } = this;
    const { arena } = ref;
    const next = this.isTable ? table.open(ref.payload).compact(progress, (record) => arena.relocate(record)) : 0;
    ref.update(ref.encoding, this.isTable ? table.header : arena.relocate(ref.payload));
    return next;
  }

  /** Of the intset that is open. */
  private integerAt(index: number): Slice {
    return this.member.set(this.digits, 0, writeInteger(this.digits, 0, this.intset.at(index)));
  }

  private addToTable(member: Slice): boolean {
    const table = this.table.open(this.ref.payload);
    if (table.find(member) !== NULL) return false;
    this.ref.willChange(hashOf(member));
    table.insert(hashOf(member), table.createRecord(member, 0));
    return true;
  }

  private addToIntset(member: Slice): boolean {
    const { ref, limits } = this;
    const intset = this.intset.open(ref.payload);
    const integer = parseInt64(member);
    if (integer === undefined) {
      const { size } = intset;
      const longest = size === 0 ? 0 : Math.max(this.integerAt(0).length, this.integerAt(size - 1).length);
      if (size < limits.listpackEntries && longest <= limits.listpackValue) this.convertToListpack();
      else this.convertToTable();
      return this.add(member);
    }
    if (!intset.add(integer)) return false;
    ref.update(SetEncoding.Intset, intset.pointer);
    if (intset.size > limits.intsetEntries) this.convertToTable();
    return true;
  }

  private addToListpack(member: Slice): boolean {
    const pack = this.pack.open(this.ref.payload);
    if (pack.find(member) !== NO_ELEMENT) return false;
    if (!this.canPack(member)) {
      this.convertToTable();
      return this.addToTable(member);
    }
    pack.stage(member);
    this.placeStaged();
    return true;
  }

  /** In the listpack that is open, after what is staged. */
  private canPack({ length }: Slice): boolean {
    const { pack, limits } = this;
    if (pack.count + pack.stagedCount >= limits.listpackEntries || length > limits.listpackValue) return false;
    return pack.bytes + pack.stagedBytes + length <= MOST_LISTPACK_BYTES;
  }

  private placeStaged(): void {
    if (this.pack.stagedCount === 0) return;
    this.pack.append();
    this.ref.update(SetEncoding.Listpack, this.pack.pointer);
  }

  private convertToListpack(): void {
    const { pack } = this;
    const intset = this.intset.open(this.ref.payload);
    for (let i = 0; i < intset.size; i++) pack.stageInteger(intset.at(i));
    this.ref.arena.free(intset.pointer);
    this.ref.update(SetEncoding.Listpack, pack.create().pointer);
  }

  private convertToTable(): void {
    const { ref, table } = this;
    table.create();
    this.some((member) => table.insert(hashOf(member), table.createRecord(member, 0)));
    ref.arena.free(ref.payload);
    ref.update(INDEXED_ENCODING, table.header);
  }
}

export const setType: ValueType<SetValue> = { id: Type.Set, name: 'set', createCursor: (ref) => new SetValue(ref) };
