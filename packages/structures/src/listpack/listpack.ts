/**
 * Redis's listpack, byte for byte, in one allocation: the form of every small collection.
 *
 *   +-----------------+-----------+-----------+--   --+-----------+------+
 *   | total bytes u32 | count u16 | element 0 |  ...  | element n | 0xff |    little-endian; see element.ts
 *   +-----------------+-----------+-----------+--   --+-----------+------+
 *
 * An element is named by its offset from the start, so offsets up to a change stay good when the listpack moves:
 *
 *   for (let at = FIRST_ELEMENT; at < pack.end; at = pack.next(at)) use(pack.read(at));
 *
 * To write, stage the new elements and then place them, which moves the rest once. Any change may move `pointer`:
 *
 *   pack.open(pointer).stage(field).stage(value).append();
 *   pointer = pack.pointer;
 */
import { bytesEqual, copyBytes, type Int64, moveBytes, parseInt64, Slice, viewOf } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { NULL, offsetOf, type Pointer } from '../arena/pointer.ts';
import {
  ElementReader,
  type ElementSink,
  elementBefore,
  elementEquals,
  integerAt,
  isStringTag,
  MOST_ELEMENT_OVERHEAD,
  skipElement,
  Tag,
  writeElement,
  writeIntegerElement,
} from './element.ts';

export const FIRST_ELEMENT = 6;
export const NO_ELEMENT = -1;
export const EMPTY_LISTPACK_BYTES = 7;
/** Past this a collection must leave the encoding, whatever its settings say. */
export const MOST_LISTPACK_BYTES = 2 ** 30;
/** In the header, it means that there are too many elements to say. */
export const UNKNOWN_COUNT = 0xffff;

const LEAST_STAGE_BYTES = 256;
const MOST_KEPT_STAGE_BYTES = 16384;
const NO_BYTES: DataView = new DataView(new ArrayBuffer(0));

/** Writes the header and the end mark around elements that are in place. */
export function frameListpack(view: DataView, start: number, bytes: number, count: number): void {
  view.setInt32(start, bytes, true);
  view.setUint16(start + 4, Math.min(count, UNKNOWN_COUNT), true);
  view.setUint8(start + bytes - 1, Tag.End);
}

/** A reusable cursor. It holds only where the listpack is, so opening one costs next to nothing. */
export class Listpack {
  pointer: Pointer = NULL;
  /** Where the listpack's bytes are, for loops on the functions of element.ts. */
  view = NO_BYTES;
  start = 0;
  stagedBytes = 0;
  stagedCount = 0;
  private readonly arena: Arena;
  private readonly prefixBytes: number;
  private readonly reader = new ElementReader();
  private readonly otherReader = new ElementReader();
  private staged = NO_BYTES;
  private stageCapacity = 0;

  /** Each allocation starts with `prefixBytes` that are the owner's, and that move with it. */
  constructor(arena: Arena, prefixBytes = 0) {
    this.arena = arena;
    this.prefixBytes = prefixBytes;
  }

  open(pointer: Pointer): this {
    this.pointer = pointer;
    this.view = this.arena.viewOf(pointer);
    this.start = offsetOf(pointer) + this.prefixBytes;
    return this;
  }

  /** Opens, for reading only, a valid listpack that is not an allocation. */
  openBytes(view: DataView, start: number): this {
    this.pointer = NULL;
    this.view = view;
    this.start = start;
    return this;
  }

  /** Opens a new listpack, which holds whatever has been staged. */
  create(): this {
    const bytes = EMPTY_LISTPACK_BYTES + this.stagedBytes;
    this.open(this.arena.allocate(this.prefixBytes + bytes));
    frameListpack(this.view, this.start, bytes, this.stagedCount);
    this.unstage(FIRST_ELEMENT);
    return this;
  }

  /** Opens a new copy of a valid listpack. */
  createFrom(bytes: Slice): this {
    this.open(this.arena.allocate(this.prefixBytes + bytes.length));
    bytes.copyTo(this.view, this.start);
    return this;
  }

  get bytes(): number {
    return this.view.getInt32(this.start, true);
  }

  /** The offset after the last element. */
  get end(): number {
    return this.bytes - 1;
  }

  get count(): number {
    const count = this.view.getUint16(this.start + 4, true);
    return count === UNKNOWN_COUNT ? this.countSlowly() : count;
  }

  /** All of the listpack's bytes, as an RDB file stores them. */
  contents(into = new Slice()): Slice {
    return into.set(this.view, this.start, this.bytes);
  }

  /** After the last element comes `end`. */
  next(at: number): number {
    return skipElement(this.view, this.start + at) - this.start;
  }

  /** Goes `count` elements on, or back if it is negative. There must be as many. */
  skip(from: number, count: number): number {
    const { view, start } = this;
    let at = start + from;
    for (let i = 0; i < count; i++) at = skipElement(view, at);
    for (let i = 0; i > count; i--) at = elementBefore(view, at);
    return at - start;
  }

  /** The element at an index from 0 to `count`, reached from the nearer end. */
  seek(index: number): number {
    const { count } = this;
    return index <= count >> 1 ? this.skip(FIRST_ELEMENT, index) : this.skip(this.end, index - count);
  }

  /** The first element equal to `text` among every `stride`th from `from` on, or NO_ELEMENT. */
  find(text: Slice, stride = 1, from = FIRST_ELEMENT): number {
    const { view, start } = this;
    const { length } = text;
    const end = start + this.end;
    const integer = parseInt64(text);
    // Neighbours tend to share a prefix, so the last byte tells them apart soonest. For "" it is the tag.
    const lastByte = length === 0 ? Tag.String6 : text.byteAt(length - 1);
    for (let at = start + from; at < end; ) {
      const tag = view.getUint8(at);
      if ((tag & 0xc0) === Tag.String6) {
        const isAlike = tag - Tag.String6 === length && view.getUint8(at + length) === lastByte;
        if (isAlike && bytesEqual(view, at + 1, text.view, text.start, length)) return at - start;
        at += tag - Tag.String6 + 2;
      } else {
        if (elementEquals(view, at, text, integer)) return at - start;
        at = skipElement(view, at);
      }
      for (let i = 1; i < stride && at < end; i++) at = skipElement(view, at);
    }
    return NO_ELEMENT;
  }

  /** The element as text, good until the next `read` or `send`, or a change. */
  read(at: number): Slice {
    return this.reader.read(this.view, this.start + at);
  }

  /** Like `read`, with a slice of its own, for holding two elements at once. */
  readOther(at: number): Slice {
    return this.otherReader.read(this.view, this.start + at);
  }

  /** Undefined if the element is not an integer. */
  readInteger(at: number): Int64 | undefined {
    const { view, start } = this;
    return isStringTag(view.getUint8(start + at)) ? parseInt64(this.readOther(at)) : integerAt(view, start + at);
  }

  /** Replies with `count` elements, and returns the offset after them. */
  send(from: number, sink: ElementSink, count = 1): number {
    const { view, start, reader } = this;
    let at = start + from;
    for (let i = 0; i < count; i++) at = reader.send(view, at, sink);
    return at - start;
  }

  /** Adds an element to those that the next change will place. It is copied, so it may come from this listpack. */
  stage(text: Slice): this {
    this.reserveStage(text.length);
    this.stagedBytes = writeElement(this.staged, this.stagedBytes, text);
    return this;
  }

  stageInteger(value: Int64): this {
    this.reserveStage(0);
    this.stagedBytes = writeIntegerElement(this.staged, this.stagedBytes, value);
    return this;
  }

  /** Stages `count` elements of a listpack as they are, and returns the offset after them. */
  stageFrom(source: Listpack, from: number, count: number): number {
    const to = source.skip(from, count);
    this.reserveStage(to - from, count);
    copyBytes(source.view, source.start + from, this.staged, this.stagedBytes, to - from);
    this.stagedBytes += to - from;
    return to;
  }

  append(): void {
    this.insert(this.end);
  }

  /** Places what is staged before `at`, and returns the offset after it. */
  insert(at: number): number {
    return this.splice(at, at, 0);
  }

  /** Places what is staged instead of `count` elements, and returns the offset after it. */
  replace(at: number, count = 1): number {
    return this.splice(at, this.skip(at, count), count);
  }

  /** Afterwards `at` is the element that followed, or `end`. */
  delete(at: number, count = 1): void {
    this.replace(at, count);
  }

  /** Like `replace`, for a caller who knows that the `count` elements end at `to`. */
  splice(at: number, to: number, count: number): number {
    const after = at + this.stagedBytes;
    const oldBytes = this.bytes;
    const oldCount = this.view.getUint16(this.start + 4, true);
    const newCount = oldCount === UNKNOWN_COUNT ? oldCount : oldCount - count + this.stagedCount;
    if (after !== to) this.resize(at, to, after, oldBytes - 1 - to);
    frameListpack(this.view, this.start, oldBytes + after - to, newCount);
    this.unstage(at);
    return after;
  }

  /** Keeps what is before `at`, and moves the `tailBytes` at `from` to `to`. */
  private resize(at: number, from: number, to: number, tailBytes: number): void {
    const { arena, pointer, view, start, prefixBytes } = this;
    const bytes = prefixBytes + to + tailBytes + 1;
    if (arena.suits(pointer, bytes)) return moveBytes(view, start + from, start + to, tailBytes);
    this.open(arena.allocate(bytes));
    copyBytes(view, start - prefixBytes, this.view, this.start - prefixBytes, prefixBytes + at);
    copyBytes(view, start + from, this.view, this.start + to, tailBytes);
    arena.free(pointer);
  }

  private reserveStage(textBytes: number, count = 1): void {
    this.stagedCount += count;
    const bytes = this.stagedBytes + textBytes + MOST_ELEMENT_OVERHEAD;
    if (bytes > this.stageCapacity) this.resizeStage(Math.max(LEAST_STAGE_BYTES, bytes + this.stagedBytes));
  }

  private resizeStage(capacity: number): void {
    const staged = viewOf(Buffer.allocUnsafe(capacity));
    copyBytes(this.staged, 0, staged, 0, this.stagedBytes);
    this.staged = staged;
    this.stageCapacity = capacity;
  }

  private unstage(at: number): void {
    copyBytes(this.staged, 0, this.view, this.start + at, this.stagedBytes);
    this.stagedBytes = this.stagedCount = 0;
    if (this.stageCapacity > MOST_KEPT_STAGE_BYTES) this.resizeStage(LEAST_STAGE_BYTES);
  }

  private countSlowly(): number {
    let count = 0;
    for (let at = FIRST_ELEMENT, { end } = this; at < end; at = this.next(at)) count++;
    this.view.setUint16(this.start + 4, Math.min(count, UNKNOWN_COUNT), true);
    return count;
  }
}
