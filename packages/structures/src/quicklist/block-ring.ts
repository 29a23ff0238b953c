/**
 * The index of a long list: a ring of slots, one for each block. Redis links its blocks instead, and so takes a cache
 * miss for each one that LINDEX or LRANGE passes over.
 *
 *   the header:                   | elements (2 words) | blocks | first slot | slot mask | pointer to the slots |
 *   a slot:                       | pointer to the block | its elements |
 */
import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer, wordIndexOf } from '../arena/pointer.ts';

const enum Field {
  LengthLow,
  LengthHigh,
  Size,
  First,
  Mask,
  Slots,
}

const HEADER_BYTES = 24;
const SLOT_BYTES = 8;
const FEWEST_SLOTS = 4;
/** The length may not fit one word. This many of its bits are in the first. */
const LOW_BITS = 30;
const NO_WORDS = new Int32Array(0);

export class BlockRing {
  pointer: Pointer = NULL;
  /** The second result of `locate`. */
  indexInBlock = 0;
  private words: Int32Array = NO_WORDS;
  private base = 0;
  private slots: Int32Array = NO_WORDS;
  private slotsBase = 0;
  private readonly arena: Arena;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  open(pointer: Pointer): this {
    this.pointer = pointer;
    this.words = this.arena.wordsOf(pointer);
    this.base = wordIndexOf(pointer);
    const slots = this.field(Field.Slots);
    this.slots = this.arena.wordsOf(slots);
    this.slotsBase = wordIndexOf(slots);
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
    return this.field(Field.LengthHigh) * (1 << LOW_BITS) + this.field(Field.LengthLow);
  }

  /** How many blocks there are. */
  get size(): number {
    return this.field(Field.Size);
  }

  pointerAt(index: number): Pointer {
    return this.slots[this.slotAt(index)]!;
  }

  countAt(index: number): number {
    return this.slots[this.slotAt(index) + 1]!;
  }

  /** Returns the block that holds an element, and sets `indexInBlock`. It counts from the nearer end. */
  locate(element: number): number {
    const { slots, length, size } = this;
    const counts = this.slotsBase + 1;
    const first = this.field(Field.First);
    const mask = this.field(Field.Mask);
    const step = 2 * element < length ? 1 : -1;
    let index = step === 1 ? 0 : size - 1;
    let left = step === 1 ? element : length - 1 - element;
    for (; ; index += step) {
      const count = slots[counts + (((first + index) & mask) << 1)]!;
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
    const low = this.field(Field.LengthLow) + count - slots[slot + 1]!;
    this.setField(Field.LengthLow, low & ((1 << LOW_BITS) - 1));
    if (low >> LOW_BITS !== 0) this.setField(Field.LengthHigh, this.field(Field.LengthHigh) + (low >> LOW_BITS));
    slots[slot] = pointer;
    slots[slot + 1] = count;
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
    this.slots[this.slotAt(index) + 1] = 0;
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
    this.slots[target] = this.pointerAt(from);
    this.slots[target + 1] = this.countAt(from);
  }

  private slotAt(index: number): number {
    return this.slotsBase + (((this.field(Field.First) + index) & this.field(Field.Mask)) << 1);
  }

  private field(field: Field): number {
    return this.words[this.base + field]!;
  }

  private setField(field: Field, value: number): void {
    this.words[this.base + field] = value;
  }
}
