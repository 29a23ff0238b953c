/**
 * A block of a stream: its base ID, then a listpack whose elements are laid out as Redis does it.
 *
 *   live count | deleted count | n | field 1 ... field n | 0 | entry | entry | ...
 *
 *   an entry with those fields:   flags | ms | seq | value 1 ... value n | element count
 *   any other entry:              flags | ms | seq | m | field 1 | value 1 ... field m | value m | element count
 *
 * `ms` and `seq` are relative to the base ID, and the element count lets a reader step backwards. A deleted entry is
 * only flagged, and stays until its whole block goes.
 */
import { parseInt64, type Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import { offsetOf, type Pointer, wordIndexOf } from '../arena/pointer.ts';
import {
  elementBefore,
  elementEquals,
  integerAt,
  isStringTag,
  skipElement,
  writeElement,
  writeIntegerElement,
} from '../listpack/element.ts';
import { FIRST_ELEMENT } from '../listpack/listpack.ts';
import { ID_BYTES, StreamId } from './id.ts';

export const DELETED = 1;
export const SAME_FIELDS = 2;
/** The flags and the two parts of the ID. */
export const LEADING_ELEMENTS = 3;

/** An entry's fields and values in turn, from `first` to the end. A command's arguments are such. */
export interface Pairs {
  readonly count: number;
  at(index: number): Slice;
}

function countAt(view: DataView, at: number): number {
  const tag = view.getUint8(at);
  return tag < 0x80 ? tag : Number(integerAt(view, at)) | 0;
}

function skipElements(view: DataView, from: number, count: number): number {
  let at = from;
  for (let i = 0; i < count; i++) at = skipElement(view, at);
  return at;
}

/** The listpack of a block, as a file stores it. */
export function listpackOf(arena: Arena, block: Pointer, into: Slice): Slice {
  const view = arena.viewOf(block);
  const start = offsetOf(block) + ID_BYTES;
  return into.set(view, start, view.getInt32(start, true));
}

export function baseIdOf(arena: Arena, block: Pointer, into: StreamId): StreamId {
  return into.load(arena.wordsOf(block), wordIndexOf(block));
}

/** Writes what comes before the entries of a new block, and returns the offset after it. */
export function writeBlockHeader(view: DataView, start: number, pairs: Pairs, first: number): number {
  let at = writeIntegerElement(view, writeIntegerElement(view, start + FIRST_ELEMENT, 0), 0);
  at = writeIntegerElement(view, at, (pairs.count - first) >> 1);
  for (let i = first; i < pairs.count; i += 2) at = writeElement(view, at, pairs.at(i));
  return writeIntegerElement(view, at, 0);
}

/** Decodes one block, and one entry of it at a time. Offsets are into `view`. */
export class BlockReader {
  view: DataView = new DataView(new ArrayBuffer(0));
  /** The listpack's first byte, and its end mark. */
  start = 0;
  end = 0;
  readonly baseId = new StreamId();
  liveCount = 0;
  deletedCount = 0;
  /** After the two counts. */
  countsEnd = 0;
  sharedCount = 0;
  sharedAt = 0;
  firstEntryAt = 0;

  /** The entry that was read last. */
  at = 0;
  nextAt = 0;
  flags = 0;
  readonly id = new StreamId();
  pairCount = 0;
  bodyAt = 0;

  get isDeleted(): boolean {
    return (this.flags & DELETED) !== 0;
  }

  open(arena: Arena, block: Pointer): void {
    baseIdOf(arena, block, this.baseId);
    this.openBytes(arena.viewOf(block), offsetOf(block) + ID_BYTES);
  }

  /** Leaves `baseId` to the caller. */
  openBytes(view: DataView, start: number): void {
    const deletedAt = skipElement(view, start + FIRST_ELEMENT);
    this.view = view;
    this.start = start;
    this.end = start + view.getInt32(start, true) - 1;
    this.liveCount = countAt(view, start + FIRST_ELEMENT);
    this.deletedCount = countAt(view, deletedAt);
    this.countsEnd = skipElement(view, deletedAt);
    this.sharedCount = countAt(view, this.countsEnd);
    this.sharedAt = skipElement(view, this.countsEnd);
    this.firstEntryAt = skipElements(view, this.sharedAt, this.sharedCount + 1);
  }

  readEntry(at: number): void {
    const { view } = this;
    const msAt = at + 2;
    const seqAt = skipElement(view, msAt);
    const afterId = skipElement(view, seqAt);
    this.at = at;
    this.flags = view.getUint8(at);
    this.id.setOffset(this.baseId, integerAt(view, msAt), integerAt(view, seqAt));
    const isShared = (this.flags & SAME_FIELDS) !== 0;
    this.pairCount = isShared ? this.sharedCount : countAt(view, afterId);
    this.bodyAt = isShared ? afterId : skipElement(view, afterId);
    this.nextAt = skipElements(view, this.bodyAt, (isShared ? this.pairCount : 2 * this.pairCount) + 1);
  }

  /** Reads the entry that ends at `end`. */
  readEntryBefore(end: number): void {
    const { view } = this;
    let at = elementBefore(view, end);
    for (let left = countAt(view, at); left > 0; left--) at = elementBefore(view, at);
    this.readEntry(at);
  }

  sharesFields(pairs: Pairs, first: number): boolean {
    const { view } = this;
    if (pairs.count - first !== 2 * this.sharedCount) return false;
    for (let i = first, at = this.sharedAt; i < pairs.count; i += 2, at = skipElement(view, at)) {
      const field = pairs.at(i);
      if (!elementEquals(view, at, field, isStringTag(view.getUint8(at)) ? undefined : parseInt64(field))) return false;
    }
    return true;
  }
}
