/**
 * The deadlines of one large hash's fields, as a binary min-heap in one allocation. Each record knows its position.
 *
 *   +-----------+--------------+------------+--------------+------------+--
 *   | count i32 | deadline f64 | record i32 | deadline f64 | record i32 | ...
 *   +-----------+--------------+------------+--------------+------------+--
 *
 * Fields that get the same time to live arrive in order, and are then added in constant time.
 */
import { type Arena, NULL, offsetOf, type Pointer } from '@cinnabar/structures';

const COUNT_BYTES = 4;
const SLOT_BYTES = 12;
const RECORD_AT = 8;
const GROWTH = 1.5;
const SHRINK_BELOW = 1 / 3;

function bytesFor(count: number): number {
  return COUNT_BYTES + Math.ceil(count) * SLOT_BYTES;
}

/** A cursor. The heap is NULL while it is empty, and may move, so read `pointer` again after a change. */
export class DeadlineHeap {
  pointer = NULL;
  private readonly arena: Arena;
  private readonly tellPosition: (record: Pointer, position: number) => void;
  private view: DataView;
  private first = 0;

  constructor(arena: Arena, tellPosition: (record: Pointer, position: number) => void) {
    this.arena = arena;
    this.tellPosition = tellPosition;
    this.view = arena.viewOf(NULL);
  }

  open(pointer: Pointer): this {
    this.pointer = pointer;
    this.view = this.arena.viewOf(pointer);
    this.first = offsetOf(pointer) + COUNT_BYTES;
    return this;
  }

  get size(): number {
    return this.arena.getWord(this.pointer, 0);
  }

  deadlineAt(position: number): number {
    return this.view.getFloat64(this.first + position * SLOT_BYTES, true);
  }

  recordAt(position: number): Pointer {
    return this.view.getInt32(this.first + position * SLOT_BYTES + RECORD_AT, true);
  }

  /** Notes that the record at `position` is now `record`. */
  moved(position: number, record: Pointer): void {
    this.place(position, record, this.deadlineAt(position));
  }

  add(record: Pointer, deadline: number): void {
    const { arena, pointer, size } = this;
    if (pointer === NULL) this.open(arena.allocate(bytesFor(1)));
    else if (bytesFor(size + 1) > arena.sizeOf(pointer)) this.reallocate(size);
    arena.setWord(this.pointer, 0, size + 1);
    this.settle(size, record, deadline);
  }

  update(position: number, deadline: number): void {
    this.settle(position, this.recordAt(position), deadline);
  }

  remove(position: number): void {
    const { arena, pointer } = this;
    const size = this.size - 1;
    arena.setWord(pointer, 0, size);
    if (position < size) this.settle(position, this.recordAt(size), this.deadlineAt(size));
    if (size === 0) {
      arena.free(pointer);
      this.open(NULL);
    } else if (bytesFor(size) < arena.sizeOf(pointer) * SHRINK_BELOW) this.reallocate(size);
  }

  private reallocate(size: number): void {
    this.open(this.arena.reallocate(this.pointer, bytesFor(size * GROWTH), bytesFor(size)));
  }

  /** Puts a record where it belongs, starting from a position that is free. */
  private settle(from: number, record: Pointer, deadline: number): void {
    const { size } = this;
    let hole = from;
    while (hole > 0 && this.deadlineAt((hole - 1) >> 1) > deadline) hole = this.fill(hole, (hole - 1) >> 1);
    for (let child = hole * 2 + 1; child < size; child = hole * 2 + 1) {
      if (child + 1 < size && this.deadlineAt(child + 1) < this.deadlineAt(child)) child++;
      if (this.deadlineAt(child) >= deadline) break;
      hole = this.fill(hole, child);
    }
    this.place(hole, record, deadline);
  }

  /** Returns `from`, which is the new hole. */
  private fill(hole: number, from: number): number {
    this.place(hole, this.recordAt(from), this.deadlineAt(from));
    return from;
  }

  private place(position: number, record: Pointer, deadline: number): void {
    const at = this.first + position * SLOT_BYTES;
    this.view.setFloat64(at, deadline, true);
    this.view.setInt32(at + RECORD_AT, record, true);
    this.tellPosition(record, position);
  }
}
