/**
 * The index of a long list: a ring of slots, one for each block. Redis links its blocks instead, and so takes a cache
 * miss for each one that LINDEX or LRANGE passes over.
 *
 *   the header, which stays put:  | elements f64 | blocks | first slot | slot mask | pointer to the slots |
 *   a slot:                       | pointer to the block | its elements |
 */
import { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, offsetOf, type Pointer } from '../arena/pointer.ts';

const enum Field {
  Length = 0,
  Size = 8,
  First = 12,
  Mask = 16,
  Slots = 20,
}

const HEADER_BYTES = 24;
const SLOT_BYTES = 8;
const COUNT_AT = 4;
const FEWEST_SLOTS = 4;

export class BlockRing {
  pointer: Pointer = NULL;
  /** The second result of `locate`. */
  indexInBlock = 0;
  private view = new Slice().view;
  private base = 0;
  private slots = this.view;
  private slotsBase = 0;
  private readonly arena: Arena;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  open(pointer: Pointer): this {
    this.pointer = pointer;
    this.view = this.arena.viewOf(pointer);
    this.base = offsetOf(pointer);
    const slots = this.field(Field.Slots);
    this.slots = this.arena.viewOf(slots);
    this.slotsBase = offsetOf(slots);
    return this;
  }

  create(): this {
    const pointer = this.arena.allocate(HEADER_BYTES);
    for (let word = 0; word < HEADER_BYTES / 4; word++) this.arena.setWord(pointer, word, 0);
    this.open(pointer).useSlots(this.arena.allocate(FEWEST_SLOTS * SLOT_BYTES));
    this.setField(Field.Mask, FEWEST_SLOTS - 1);
    return this;
  }

  /** Frees the ring, but not its blocks. */
  free(): void {
    this.arena.free(this.field(Field.Slots));
    this.arena.free(this.pointer);
  }

  relocate(): void {
    this.open(this.arena.relocate(this.pointer)).useSlots(this.arena.relocate(this.field(Field.Slots)));
  }

  get ownBytes(): number {
    return HEADER_BYTES + this.arena.sizeOf(this.field(Field.Slots));
  }

  /** How many elements the blocks hold. */
  get length(): number {
    return this.view.getFloat64(this.base + Field.Length, true);
  }

  /** How many blocks there are. */
  get size(): number {
    return this.field(Field.Size);
  }

  pointerAt(index: number): Pointer {
    return this.slots.getInt32(this.slotAt(index), true);
  }

  countAt(index: number): number {
    return this.slots.getInt32(this.slotAt(index) + COUNT_AT, true);
  }

  /** Returns the block that holds an element, and sets `indexInBlock`. It counts from the nearer end. */
  locate(element: number): number {
    const { slots, length, size } = this;
    const counts = this.slotsBase + COUNT_AT;
    const first = this.field(Field.First);
    const mask = this.field(Field.Mask);
    const step = 2 * element < length ? 1 : -1;
    let index = step === 1 ? 0 : size - 1;
    let left = step === 1 ? element : length - 1 - element;
    for (; ; index += step) {
      const count = slots.getInt32(counts + (((first + index) & mask) << 3), true);
      if (left < count) {
        this.indexInBlock = (step === 1 ? left : count - 1 - left) | 0;
        return index;
      }
      left -= count;
    }
  }

  set(index: number, pointer: Pointer, count: number): void {
    const { slots } = this;
    const slot = this.slotAt(index);
    this.view.setFloat64(this.base + Field.Length, this.length + count - slots.getInt32(slot + COUNT_AT, true), true);
    slots.setInt32(slot, pointer, true);
    slots.setInt32(slot + COUNT_AT, count, true);
  }

  /** Like `removeEmpty`, it shifts the shorter side. */
  insert(index: number, pointer: Pointer, count: number): void {
    const { size } = this;
    if (size > this.field(Field.Mask)) this.resize(2 * size);
    if (index < size >> 1) {
      this.advance(-1);
      for (let i = 0; i < index; i++) this.copySlot(i + 1, i);
    } else for (let i = size; i > index; i--) this.copySlot(i - 1, i);
    this.setField(Field.Size, size + 1);
    this.slots.setInt32(this.slotAt(index) + COUNT_AT, 0, true);
    this.set(index, pointer, count);
  }

  /** Removes the slots from `from` up to `to` that hold no elements. */
  removeEmpty(from: number, to: number): void {
    const { size } = this;
    let removed = 0;
    if (to < size - from) {
      for (let i = to - 1; i >= 0; i--) {
        if (i >= from && this.countAt(i) === 0) removed++;
        else this.copySlot(i, i + removed);
      }
      this.advance(removed);
    } else {
      for (let i = from; i < size; i++) {
        if (i < to && this.countAt(i) === 0) removed++;
        else this.copySlot(i, i - removed);
      }
    }
    this.setField(Field.Size, size - removed);
    const plenty = Math.max(FEWEST_SLOTS, 2 << (32 - Math.clz32(size - removed)));
    if (plenty <= this.field(Field.Mask)) this.resize(plenty);
  }

  private resize(slotCount: number): void {
    const { arena, size } = this;
    const slots = arena.allocate(slotCount * SLOT_BYTES);
    for (let i = 0; i < size; i++) {
      arena.setWord(slots, 2 * i, this.pointerAt(i));
      arena.setWord(slots, 2 * i + 1, this.countAt(i));
    }
    arena.free(this.field(Field.Slots));
    this.useSlots(slots);
    this.setField(Field.First, 0);
    this.setField(Field.Mask, slotCount - 1);
  }

  private useSlots(slots: Pointer): void {
    this.setField(Field.Slots, slots);
    this.open(this.pointer);
  }

  private advance(slotCount: number): void {
    this.setField(Field.First, (this.field(Field.First) + slotCount) & this.field(Field.Mask));
  }

  private copySlot(from: number, to: number): void {
    const target = this.slotAt(to);
    this.slots.setInt32(target, this.pointerAt(from), true);
    this.slots.setInt32(target + COUNT_AT, this.countAt(from), true);
  }

  private slotAt(index: number): number {
    return this.slotsBase + ((this.field(Field.First) + index) & this.field(Field.Mask)) * SLOT_BYTES;
  }

  private field(field: Field): number {
    return this.view.getInt32(this.base + field, true);
  }

  private setField(field: Field, value: number): void {
    this.view.setInt32(this.base + field, value, true);
  }
}
