/**
 * A block of a list: a listpack that floats in its allocation, so that it grows and shrinks at either end in place.
 *
 *   +---------------------------+-------+----------+-------+
 *   | where the listpack is u32 | slack | listpack | slack |
 *   +---------------------------+-------+----------+-------+
 *
 * Redis moves the whole block for each LPUSH and LPOP. Here a change moves only the shorter side, which at an end is
 * nothing but the header.
 */
import { copyBytes, moveBytes, Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, offsetOf, type Pointer } from '../arena/pointer.ts';
import { elementBefore, skipElement } from '../listpack/element.ts';
import { EMPTY_LISTPACK_BYTES, FIRST_ELEMENT, frameListpack } from '../listpack/listpack.ts';

const PREFIX_BYTES = 4;
const TOLERATED_SLACK = 64;

function isMostlySlack(capacity: number, bytes: number): boolean {
  return capacity - TOLERATED_SLACK > 2 * bytes;
}

/** A cursor. Unlike a Listpack's, its offsets are into `view`, so a change makes them all stale. */
export class ListBlock {
  pointer: Pointer = NULL;
  view = new Slice().view;
  start = 0;
  private readonly arena: Arena;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  open(pointer: Pointer): this {
    this.pointer = pointer;
    this.view = this.arena.viewOf(pointer);
    this.start = offsetOf(pointer) + this.view.getInt32(offsetOf(pointer), true);
    return this;
  }

  /** For reading only. */
  openBytes({ view, start }: Slice): this {
    this.pointer = NULL;
    this.view = view;
    this.start = start;
    return this;
  }

  create(): this {
    this.allocate(EMPTY_LISTPACK_BYTES);
    frameListpack(this.view, this.start, EMPTY_LISTPACK_BYTES, 0);
    return this;
  }

  createFrom(listpack: Slice): this {
    this.allocate(listpack.length);
    listpack.copyTo(this.view, this.start);
    return this;
  }

  get bytes(): number {
    return this.view.getInt32(this.start, true);
  }

  get count(): number {
    return this.view.getUint16(this.start + 4, true);
  }

  get first(): number {
    return this.start + FIRST_ELEMENT;
  }

  /** The offset after the last element. */
  get end(): number {
    return this.start + this.bytes - 1;
  }

  contents(): Slice {
    return new Slice().set(this.view, this.start, this.bytes);
  }

  /** The element at an index from 0 to `count`, reached from the nearer end. */
  seek(index: number): number {
    const { view, count } = this;
    let at: number;
    if (index <= count >> 1) {
      at = this.first;
      for (let i = 0; i < index; i++) at = skipElement(view, at);
    } else {
      at = this.end;
      for (let i = count; i > index; i--) at = elementBefore(view, at);
    }
    return at;
  }

  /**
   * Replaces the bytes from `at` to `to` with a gap of `gapBytes`, for the caller to fill, and returns where the gap
   * is. If the block must move, it takes room for `roomyBytes` in all.
   */
  splice(at: number, to: number, gapBytes: number, countChange: number, roomyBytes = 0): number {
    const { view, start, pointer, count } = this;
    const headBytes = at - start - FIRST_ELEMENT;
    const tailBytes = this.end - to;
    const growth = gapBytes - (to - at);
    const bytes = this.bytes + growth;
    const least = offsetOf(pointer) + PREFIX_BYTES;
    const capacity = this.arena.sizeOf(pointer) - PREFIX_BYTES;
    const isAtFront = headBytes < tailBytes;
    const isOutgrown = growth > 0 ? bytes > capacity : isMostlySlack(capacity, bytes);
    if (isOutgrown) this.moveOut(at, to, gapBytes, Math.max(bytes, roomyBytes), isAtFront);
    else {
      let moved = isAtFront ? start - growth : start;
      // With no room on this side, all of the slack is brought over.
      if (moved < least) moved = least + capacity - bytes;
      else if (moved + bytes > least + capacity) moved = least;
      const tailAt = moved + FIRST_ELEMENT + headBytes + gapBytes;
      if (moved < start) moveBytes(view, start + FIRST_ELEMENT, moved + FIRST_ELEMENT, headBytes);
      if (tailAt !== to) moveBytes(view, to, tailAt, tailBytes);
      if (moved > start) moveBytes(view, start + FIRST_ELEMENT, moved + FIRST_ELEMENT, headBytes);
      this.placeAt(moved);
    }
    frameListpack(this.view, this.start, bytes, count + countChange);
    return this.first + headBytes;
  }

  /** `splice` for one more element at an end, where there is usually room and nothing has to move. */
  extend(isAtFront: boolean, gapBytes: number, roomyBytes: number): number {
    const { start, bytes, count, pointer } = this;
    const at = isAtFront ? this.first : this.end;
    const base = offsetOf(pointer);
    const slack = isAtFront ? start - base - PREFIX_BYTES : base + this.arena.sizeOf(pointer) - start - bytes;
    if (slack < gapBytes) return this.splice(at, at, gapBytes, 1, roomyBytes);
    if (isAtFront) this.placeAt(start - gapBytes);
    frameListpack(this.view, this.start, bytes + gapBytes, count + 1);
    return isAtFront ? at - gapBytes : at;
  }

  /** Likewise, `splice` for removing `count` elements at an end. */
  cut(isAtFront: boolean, from: number, to: number, count: number): void {
    const bytes = this.bytes - (to - from);
    const kept = this.count - count;
    if (isMostlySlack(this.arena.sizeOf(this.pointer), bytes)) return void this.splice(from, to, 0, -count);
    if (isAtFront) this.placeAt(to - FIRST_ELEMENT);
    frameListpack(this.view, this.start, bytes, kept);
  }

  /** Gives up the room that was taken to grow into. */
  fit(): void {
    const { pointer } = this;
    if (this.arena.suits(pointer, PREFIX_BYTES + this.bytes)) return;
    this.createFrom(this.contents());
    this.arena.free(pointer);
  }

  private moveOut(at: number, to: number, gapBytes: number, capacity: number, isAtFront: boolean): void {
    const { view, pointer, first, end } = this;
    this.allocate(capacity);
    const bytes = EMPTY_LISTPACK_BYTES + (at - first) + gapBytes + (end - to);
    if (isAtFront) this.placeAt(offsetOf(this.pointer) + this.arena.sizeOf(this.pointer) - bytes);
    copyBytes(view, first, this.view, this.first, at - first);
    copyBytes(view, to, this.view, this.first + (at - first) + gapBytes, end - to);
    this.arena.free(pointer);
  }

  private allocate(bytes: number): void {
    this.pointer = this.arena.allocate(PREFIX_BYTES + bytes);
    this.view = this.arena.viewOf(this.pointer);
    this.placeAt(offsetOf(this.pointer) + PREFIX_BYTES);
  }

  private placeAt(start: number): void {
    const base = offsetOf(this.pointer);
    this.view.setInt32(base, start - base, true);
    this.start = start;
  }
}
