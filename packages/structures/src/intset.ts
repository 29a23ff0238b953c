/**
 * The intset as RDB files store it: a small set of integers in one sorted array.
 *
 *   0           4           8
 *   +-----------+-----------+----------+----------+--
 *   | width u32 | count u32 | member 0 | member 1 | ...    all little-endian
 *   +-----------+-----------+----------+----------+--
 *
 * Members are signed, strictly ascending, and each `width` (2, 4 or 8) bytes long, so a lookup is a binary search and
 * a change is O(n). The width grows to suit the widest member ever added, and never shrinks.
 */
import { getInt64, type Int64, moveBytes, type Slice, setInt64 } from '@cinnabar/bytes';
import type { Arena } from './arena/arena.ts';
import { NULL, offsetOf, type Pointer } from './arena/pointer.ts';

const COUNT_AT = 4;
const HEADER_BYTES = 8;
const NARROWEST = 2;

function widthOf(value: Int64): number {
  if (typeof value !== 'number' || value !== (value | 0)) return 8;
  return value === (value << 16) >> 16 ? 2 : 4;
}

function read(view: DataView, at: number, width: number): Int64 {
  if (width === 2) return view.getInt16(at, true);
  return width === 4 ? view.getInt32(at, true) : getInt64(view, at);
}

function write(view: DataView, at: number, width: number, value: Int64): void {
  if (width === 2) view.setInt16(at, value as number, true);
  else if (width === 4) view.setInt32(at, value as number, true);
  else setInt64(view, at, value);
}

/** Whether bytes from outside, such as a RESTORE payload, are an intset. */
export function isIntset({ view, start, length }: Slice): boolean {
  if (length < HEADER_BYTES) return false;
  const width = view.getUint32(start, true);
  if (![2, 4, 8].includes(width) || length !== HEADER_BYTES + width * view.getUint32(start + COUNT_AT, true)) {
    return false;
  }
  for (let at = start + HEADER_BYTES + width; at < start + length; at += width) {
    if (read(view, at - width, width) >= read(view, at, width)) return false;
  }
  return true;
}

/** A cursor: `open` it on any intset. A change may move the intset, so read `pointer` again after one. */
export class Intset {
  pointer = NULL;
  size = 0;
  private readonly arena: Arena;
  private view: DataView;
  private first = 0;
  private width = NARROWEST;

  constructor(arena: Arena) {
    this.arena = arena;
    this.view = arena.viewOf(NULL);
  }

  create(): Pointer {
    this.point(this.arena.allocate(HEADER_BYTES));
    this.setHeader(NARROWEST, 0);
    return this.pointer;
  }

  /** Makes and opens a copy of bytes that have passed `isIntset`. */
  load(bytes: Slice): Pointer {
    const pointer = this.arena.allocate(bytes.length);
    bytes.copyTo(this.arena.viewOf(pointer), offsetOf(pointer));
    return this.open(pointer).pointer;
  }

  open(pointer: Pointer): this {
    this.point(pointer);
    this.width = this.view.getInt32(this.first - HEADER_BYTES, true);
    this.size = this.view.getInt32(this.first - HEADER_BYTES + COUNT_AT, true);
    return this;
  }

  bytes(into: Slice): Slice {
    return into.set(this.view, this.first - HEADER_BYTES, HEADER_BYTES + this.size * this.width);
  }

  at(index: number): Int64 {
    return read(this.view, this.first + index * this.width, this.width);
  }

  has(value: Int64): boolean {
    return this.search(value) >= 0;
  }

  /** Returns whether the value is new. */
  add(value: Int64): boolean {
    const found = this.search(value);
    if (found >= 0) return false;
    if (widthOf(value) > this.width) this.widen(widthOf(value));
    const { width, size } = this;
    const index = ~found;
    this.resize(width, size + 1);
    const at = this.first + index * width;
    moveBytes(this.view, at, at + width, (size - index) * width);
    write(this.view, at, width, value);
    return true;
  }

  /** Returns whether the value was there. */
  delete(value: Int64): boolean {
    const index = this.search(value);
    if (index < 0) return false;
    const { width, size } = this;
    const at = this.first + index * width;
    moveBytes(this.view, at + width, at, (size - index - 1) * width);
    this.resize(width, size - 1);
    return true;
  }

  /** The value's index, or the complement of the index that it would get. */
  private search(value: Int64): number {
    let low = 0;
    let high = this.size - 1;
    while (low <= high) {
      const middle = (low + high) >> 1;
      const member = this.at(middle);
      if (member === value) return middle;
      if (member < value) low = middle + 1;
      else high = middle - 1;
    }
    return ~low;
  }

  private widen(width: number): void {
    const narrow = this.width;
    this.resize(width, this.size);
    const { view, first } = this;
    // From the end, so that no member is overwritten before it is read.
    for (let i = this.size - 1; i >= 0; i--)
      write(view, first + i * width, width, read(view, first + i * narrow, narrow));
  }

  private resize(width: number, size: number): void {
    const bytes = HEADER_BYTES + width * size;
    this.point(this.arena.reallocate(this.pointer, bytes, Math.min(bytes, HEADER_BYTES + this.width * this.size)));
    this.setHeader(width, size);
  }

  private point(pointer: Pointer): void {
    this.pointer = pointer;
    this.view = this.arena.viewOf(pointer);
    this.first = offsetOf(pointer) + HEADER_BYTES;
  }

  private setHeader(width: number, size: number): void {
    this.width = width;
    this.size = size;
    this.view.setInt32(this.first - HEADER_BYTES, width, true);
    this.view.setInt32(this.first - HEADER_BYTES + COUNT_AT, size, true);
  }
}
