/**
 * A large hash is a hash table of these records, whose header also points to the hash's timer and its DeadlineHeap.
 *
 *   +------------------+------------------+-----------------------------------------------+
 *   | length and field | length and value | its position in the heap i32, if it is there  |
 *   +------------------+------------------+-----------------------------------------------+
 *
 * No flag says whether a record has a position, as that byte would often cost eight. Whatever follows the value is
 * read as one, and is believed if the heap has the record there.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import {
  type Arena,
  HashTable,
  NULL,
  offsetOf,
  type Pointer,
  readKey,
  skipKey,
  storedKeyBytes,
  TABLE_OWNER_WORD,
  writeKey,
} from '@cinnabar/structures';
import { INDEXED_ENCODING } from '../../entry.ts';
import type { ValueRef } from '../../value.ts';
import { DeadlineHeap } from './deadline-heap.ts';
import { type Fields, Listing, NO_DEADLINE } from './fields.ts';

const POSITION_BYTES = 4;
const TIMER_WORD = TABLE_OWNER_WORD;
const HEAP_WORD = TABLE_OWNER_WORD + 1;
const OWNER_WORDS = 2;
const NO_POSITION = -1;

export class IndexedFields implements Fields {
  private readonly ref: ValueRef;
  private readonly arena: Arena;
  readonly table: HashTable;
  private readonly heapCursor: DeadlineHeap;
  private readonly field = new Slice();
  private readonly value = new Slice();

  constructor(ref: ValueRef) {
    const { arena } = ref;
    this.ref = ref;
    this.arena = arena;
    this.table = new HashTable(arena, 0);
    this.heapCursor = new DeadlineHeap(arena, (record, position) =>
      arena.viewOf(record).setInt32(this.valueEndOf(record), position, true),
    );
  }

  open(): this {
    this.table.open(this.ref.payload);
    return this;
  }

  /** Makes the ref a new hash with the fields of `source`, which must stay open meanwhile, and without a timer. */
  createFrom(source: Fields): void {
    const { arena, table } = this;
    // Records that have places in a heap cannot simply be copied.
    const isCopied = source instanceof IndexedFields && !source.hasTimedState;
    const header = isCopied ? table.createCopy(source.table, OWNER_WORDS) : table.create(OWNER_WORDS);
    arena.setWord(header, TIMER_WORD, NULL);
    arena.setWord(header, HEAP_WORD, NULL);
    this.ref.update(INDEXED_ENCODING, header);
    if (isCopied) return;
    const places: number[] = [];
    source.scan(0, source.size, places);
    for (const place of places) this.add(source.fieldAt(place), source.valueAt(place), source.deadlineAt(place));
  }

  get size(): number {
    return this.table.size;
  }

  get timer(): Pointer {
    return this.arena.getWord(this.table.header, TIMER_WORD);
  }

  set timer(timer: Pointer) {
    this.arena.setWord(this.table.header, TIMER_WORD, timer);
  }

  get hasTimedState(): boolean {
    return this.timer !== NULL || this.arena.getWord(this.table.header, HEAP_WORD) !== NULL;
  }

  private get heap(): DeadlineHeap {
    return this.heapCursor.open(this.arena.getWord(this.table.header, HEAP_WORD));
  }

  find(field: Slice): Pointer {
    return this.table.find(field);
  }

  fieldAt(record: Pointer): Slice {
    return this.table.keyOf(record, this.field);
  }

  valueAt(record: Pointer): Slice {
    return readKey(this.arena.viewOf(record), this.table.tailOf(record), this.value);
  }

  deadlineAt(record: Pointer): number {
    const position = this.positionOf(record);
    return position === NO_POSITION ? NO_DEADLINE : this.heap.deadlineAt(position);
  }

  earliestDeadline(): number {
    const { heap } = this;
    return heap.size === 0 ? Number.POSITIVE_INFINITY : heap.deadlineAt(0);
  }

  randomPlace(): Pointer {
    return this.table.sample();
  }

  scan(cursor: number, wanted: number, places: Pointer[]): number {
    return this.table.scan(cursor, wanted, places);
  }

  list(reply: Reply, listing: Listing): void {
    this.table.walk((record) => {
      if (listing & Listing.Fields) reply.bulk(this.fieldAt(record));
      if (listing & Listing.Values) reply.bulk(this.valueAt(record));
    });
  }

  add(field: Slice, value: Slice, deadline = NO_DEADLINE): void {
    const { table } = this;
    this.ref.willChange(hashOf(field));
    const isTimed = deadline !== NO_DEADLINE;
    const record = table.createRecord(field, storedKeyBytes(value.length) + (isTimed ? POSITION_BYTES : 0));
    writeKey(this.arena.viewOf(record), table.tailOf(record), value);
    table.insert(hashOf(field), record);
    if (isTimed) this.enlist(record, deadline);
  }

  replace(record: Pointer, field: Slice, value: Slice, keepsDeadline: boolean): void {
    this.ref.willChange(hashOf(field));
    if (!keepsDeadline) this.unlist(record);
    const position = this.positionOf(record);
    const headBytes = storedKeyBytes(field.length);
    const bytes = headBytes + storedKeyBytes(value.length);
    const isSameSize = this.valueEndOf(record) === offsetOf(record) + bytes;
    const spareBytes = position === NO_POSITION ? 0 : POSITION_BYTES;
    const moved = isSameSize ? record : this.resize(record, field, bytes + spareBytes, headBytes);
    writeKey(this.arena.viewOf(moved), offsetOf(moved) + headBytes, value);
    if (position !== NO_POSITION) this.heap.moved(position, moved);
  }

  setDeadline(record: Pointer, field: Slice, deadline: number): void {
    this.ref.willChange(hashOf(field));
    if (deadline === NO_DEADLINE) return this.unlist(record);
    const position = this.positionOf(record);
    if (position !== NO_POSITION) return this.heap.update(position, deadline);
    const bytes = this.valueEndOf(record) - offsetOf(record);
    this.enlist(this.resize(record, field, bytes + POSITION_BYTES, bytes), deadline);
  }

  delete(record: Pointer, field: Slice): void {
    this.ref.willChange(hashOf(field));
    this.unlist(record);
    this.table.remove(hashOf(field), record);
    this.arena.free(record);
  }

  deleteOverdue(nowMs: number, limit: number, visit: (field: Slice) => void): void {
    for (let left = limit; left > 0 && this.earliestDeadline() < nowMs; left--) {
      const record = this.heap.recordAt(0);
      const field = this.fieldAt(record);
      visit(field);
      this.delete(record, field);
    }
  }

  release(): Job {
    const { pointer } = this.heap;
    if (pointer !== NULL) this.arena.free(pointer);
    return this.table.destroyWithRecords();
  }

  memoryUsage(samples: number): number {
    const { pointer } = this.heap;
    return this.table.memoryUsage(samples) + (pointer === NULL ? 0 : this.arena.sizeOf(pointer));
  }

  compact(progress: number): number {
    const { arena, table } = this;
    const { pointer } = this.heap;
    if (pointer !== NULL) arena.setWord(table.header, HEAP_WORD, arena.relocate(pointer));
    const next = table.compact(progress, (record) => {
      const position = this.positionOf(record);
      const moved = arena.relocate(record);
      if (position !== NO_POSITION) this.heap.moved(position, moved);
      return moved;
    });
    this.ref.update(INDEXED_ENCODING, table.header);
    return next;
  }

  private valueEndOf(record: Pointer): number {
    return skipKey(this.arena.viewOf(record), this.table.tailOf(record));
  }

  private positionOf(record: Pointer): number {
    if (this.arena.getWord(this.table.header, HEAP_WORD) === NULL) return NO_POSITION;
    const { heap } = this;
    const position = this.arena.viewOf(record).getInt32(this.valueEndOf(record), true);
    return position >= 0 && position < heap.size && heap.recordAt(position) === record ? position : NO_POSITION;
  }

  private resize(record: Pointer, field: Slice, bytes: number, keptBytes: number): Pointer {
    const moved = this.arena.reallocate(record, bytes, keptBytes);
    if (moved !== record) this.table.replace(hashOf(field), record, moved);
    return moved;
  }

  private enlist(record: Pointer, deadline: number): void {
    const { heap } = this;
    heap.add(record, deadline);
    this.arena.setWord(this.table.header, HEAP_WORD, heap.pointer);
  }

  private unlist(record: Pointer): void {
    const position = this.positionOf(record);
    if (position === NO_POSITION) return;
    const { heap } = this;
    heap.remove(position);
    this.arena.setWord(this.table.header, HEAP_WORD, heap.pointer);
  }
}
