/**
 * One element of a listpack: a tag, the data, then the size of those two again, written so that it reads backwards.
 *
 *   0xxxxxxx             an integer, 0 to 127       11110000 + 4 bytes   a string of any length
 *   10xxxxxx             a string of up to 63       11110001 + 2 bytes   a 16-bit integer, little-endian
 *   110xxxxx + 1 byte    a 13-bit integer           11110010 to ...100   the same in 24, 32 and 64 bits
 *   1110xxxx + 1 byte    a string of up to 4095     11111111             the end of the listpack
 *
 * Text that is a canonical integer is stored as one. The functions here take an element's offset in a view, trust
 * the bytes, and keep their commonest case small enough to be inlined.
 */
import {
  bytesEqual,
  getInt64,
  INT64_MAX_DIGITS,
  type Int64,
  parseInt64,
  Slice,
  setInt64,
  viewOf,
  writeInteger,
} from '@cinnabar/bytes';

export const enum Tag {
  String6 = 0x80,
  Int13 = 0xc0,
  String12 = 0xe0,
  String32 = 0xf0,
  Int16 = 0xf1,
  Int24 = 0xf2,
  Int32 = 0xf3,
  Int64 = 0xf4,
  End = 0xff,
}

/** No element takes more than this beyond the length of its text. */
export const MOST_ELEMENT_OVERHEAD = 10;

/** Takes elements as they are stored. A command's reply is one. */
export interface ElementSink {
  bulk(bytes: Slice): void;
  bulkInteger(value: Int64): void;
}

/** The offset of the next element. */
export function skipElement(view: DataView, at: number): number {
  const tag = view.getUint8(at);
  if (tag < Tag.String6) return at + 2;
  return tag < Tag.Int13 ? at + tag - Tag.String6 + 2 : skipWideElement(view, at, tag);
}

function skipWideElement(view: DataView, at: number, tag: number): number {
  if (tag < Tag.String12) return at + 3;
  if (tag > Tag.String32) return at + (tag === Tag.Int64 ? 10 : tag - Tag.Int16 + 4);
  const size = stringHeaderBytes(tag) + stringLength(view, at, tag);
  // Redis 7.2 and older put a zero before a trailer that is full, which is then as long as the next size's.
  const isPadded = size >= 0x3fff && view.getUint8(at + size) === 0;
  return at + size + trailerBytes(isPadded ? size + 1 : size);
}

/** The offset of the element that ends at `at`. */
export function elementBefore(view: DataView, at: number): number {
  const last = view.getUint8(at - 1);
  return last < 0x80 ? at - 1 - last : longElementBefore(view, at);
}

function longElementBefore(view: DataView, end: number): number {
  let at = end;
  let size = 0;
  for (let weight = 1, byte = 0x80; byte >= 0x80; weight *= 0x80) {
    byte = view.getUint8(--at);
    size += (byte & 0x7f) * weight;
  }
  return at - size;
}

function trailerBytes(size: number): number {
  if (size < 0x80) return 1;
  if (size <= 0x3fff) return 2;
  if (size <= 0x1fffff) return 3;
  return size <= 0xfffffff ? 4 : 5;
}

export function isStringTag(tag: number): boolean {
  return (tag & 0xc0) === Tag.String6 || (tag >= Tag.String12 && tag <= Tag.String32);
}

export function stringHeaderBytes(tag: number): number {
  if (tag < Tag.Int13) return 1;
  return tag < Tag.String32 ? 2 : 5;
}

export function stringLength(view: DataView, at: number, tag: number): number {
  if (tag < Tag.Int13) return tag - Tag.String6;
  return tag < Tag.String32 ? view.getUint16(at) & 0xfff : view.getUint32(at + 1, true);
}

/** The value of an element that is stored as an integer. */
export function integerAt(view: DataView, at: number): Int64 {
  const tag = view.getUint8(at);
  if (tag < Tag.String6) return tag;
  if (tag < Tag.String12) return (view.getUint16(at) << 19) >> 19;
  if (tag === Tag.Int16) return view.getInt16(at + 1, true);
  if (tag === Tag.Int24) return view.getInt32(at, true) >> 8;
  return tag === Tag.Int32 ? view.getInt32(at + 1, true) : getInt64(view, at + 1);
}

/** Whether the element is `text`, of which `integer` is the `parseInt64`. */
export function elementEquals(view: DataView, at: number, text: Slice, integer: Int64 | undefined): boolean {
  const tag = view.getUint8(at);
  if (!isStringTag(tag)) return integer !== undefined && integerAt(view, at) === integer;
  const { length } = text;
  if (stringLength(view, at, tag) !== length) return false;
  return bytesEqual(view, at + stringHeaderBytes(tag), text.view, text.start, length);
}

export function integerElementBytes(value: Int64): number {
  if (typeof value === 'bigint' || (value | 0) !== value) return 10;
  if (value >= 0 && value < 0x80) return 2;
  if (value >= -0x1000 && value < 0x1000) return 3;
  if (value >= -0x8000 && value < 0x8000) return 4;
  return value >= -0x800000 && value < 0x800000 ? 5 : 6;
}

function stringElementBytes(length: number): number {
  if (length < 0x40) return length + 2;
  const size = length + (length < 0x1000 ? 2 : 5);
  return size + trailerBytes(size);
}

/** Returns the offset after the element, as the two below do. */
export function writeIntegerElement(view: DataView, at: number, value: Int64): number {
  const size = integerElementBytes(value) - 1;
  if (typeof value === 'bigint' || size === 9) {
    view.setUint8(at, Tag.Int64);
    setInt64(view, at + 1, value);
  } else if (size === 1) view.setUint8(at, value);
  else if (size === 2) view.setUint16(at, (Tag.Int13 << 8) | (value & 0x1fff));
  else {
    // The trailer overwrites the spare byte of a 16-bit integer.
    view.setInt32(at, (value << 8) | (Tag.Int16 + size - 3), true);
    if (size === 5) view.setUint8(at + 4, value >> 24);
  }
  view.setUint8(at + size, size);
  return at + size + 1;
}

/** For text that is known not to be an integer. */
function writeStringElement(view: DataView, at: number, text: Slice): number {
  const { length } = text;
  if (length >= 0x40) return writeLongStringElement(view, at, text);
  view.setUint8(at, Tag.String6 | length);
  text.copyTo(view, at + 1);
  view.setUint8(at + 1 + length, 1 + length);
  return at + length + 2;
}

export function writeElement(view: DataView, at: number, text: Slice): number {
  return writeParsedElement(view, at, text, parseInt64(text));
}

/** `integer` is the `parseInt64` of `text`, here and below. */
export function writeParsedElement(view: DataView, at: number, text: Slice, integer: Int64 | undefined): number {
  return integer === undefined ? writeStringElement(view, at, text) : writeIntegerElement(view, at, integer);
}

export function elementBytes(text: Slice, integer: Int64 | undefined): number {
  return integer === undefined ? stringElementBytes(text.length) : integerElementBytes(integer);
}

function writeLongStringElement(view: DataView, at: number, text: Slice): number {
  const { length } = text;
  const headerBytes = length < 0x1000 ? 2 : 5;
  if (headerBytes === 2) view.setUint16(at, (Tag.String12 << 8) | length);
  else {
    view.setUint8(at, Tag.String32);
    view.setUint32(at + 1, length, true);
  }
  text.copyTo(view, at + headerBytes);
  const size = headerBytes + length;
  const count = trailerBytes(size);
  for (let i = 0; i < count; i++) {
    view.setUint8(at + size + i, ((size >>> (7 * (count - 1 - i))) & 0x7f) | (i === 0 ? 0 : 0x80));
  }
  return at + size + count;
}

/** Reads elements as text. Each result is good until the next read, or until the listpack changes. */
export class ElementReader {
  private readonly text = new Slice();
  private readonly digits = viewOf(Buffer.allocUnsafe(INT64_MAX_DIGITS));

  read(view: DataView, at: number): Slice {
    const tag = view.getUint8(at);
    if (isStringTag(tag)) return this.text.set(view, at + stringHeaderBytes(tag), stringLength(view, at, tag));
    return this.text.set(this.digits, 0, writeInteger(this.digits, 0, integerAt(view, at)));
  }

  /** Returns the offset of the next element. */
  send(view: DataView, at: number, sink: ElementSink): number {
    const tag = view.getUint8(at);
    if (isStringTag(tag)) sink.bulk(this.text.set(view, at + stringHeaderBytes(tag), stringLength(view, at, tag)));
    else sink.bulkInteger(integerAt(view, at));
    return skipElement(view, at);
  }
}
