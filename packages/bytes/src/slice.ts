/**
 * Runs of bytes that are not owned, and the loops that copy and compare them.
 *
 * All memory is reached through a DataView: it reads any width at any alignment, and optimised code does so with one
 * instruction. Making a Buffer or a string costs a good part of a whole GET, so the hot path makes neither.
 */

/** Up to this length a loop beats making the two typed arrays that a native copy needs. */
const LONGEST_LOOP_COPY = 208;
const LONGEST_WORD_COPY = 40;
const LONGEST_LOOP_MOVE = 80;
const LONGEST_LOOP_FILL = 48;
const LONGEST_LOOP_TEXT = 96;
const LONGEST_LOOP_COMPARISON = 256;
/** Most long strings that differ do so early. */
const BYTES_TRIED_BY_LOOP = 32;

const NO_BYTES: DataView = new DataView(new ArrayBuffer(0));

/** Scratch: an array of each short length. */
const BYTE_CODES = Array.from({ length: 65 }, (_, length) => Array.from({ length }, () => 0));

/** A reusable window on someone else's bytes. Whoever hands one out says how long it stays good; `clone` to keep it. */
export class Slice {
  view = NO_BYTES;
  start = 0;
  length = 0;
  /** What `hashOf` gave for these bytes, or 0 if it has not been asked. */
  knownHash = 0;

  /** A slice that shares the memory of `bytes`. */
  static of(bytes: Uint8Array): Slice {
    return new Slice().set(viewOf(bytes), 0, bytes.length);
  }

  static fromText(text: string, encoding: BufferEncoding = 'latin1'): Slice {
    return Slice.of(Buffer.from(text, encoding));
  }

  set(view: DataView, start: number, length: number): this {
    this.view = view;
    this.start = start;
    this.length = length;
    this.knownHash = 0;
    return this;
  }

  byteAt(index: number): number {
    return this.view.getUint8(this.start + index);
  }

  equals(other: Slice): boolean {
    return this.length === other.length && bytesEqual(this.view, this.start, other.view, other.start, this.length);
  }

  /** Negative, zero or positive, in the order of `memcmp`, with a prefix first. */
  compare(other: Slice): number {
    return compareBytes(this.view, this.start, this.length, other.view, other.start, other.length);
  }

  copyTo(target: DataView, at: number): void {
    copyBytes(this.view, this.start, target, at, this.length);
  }

  /** A slice with its own copy of the bytes. */
  clone(): Slice {
    const copy = Slice.of(Buffer.allocUnsafe(this.length));
    this.copyTo(copy.view, 0);
    copy.knownHash = this.knownHash;
    return copy;
  }

  /** A Buffer on the same memory, good for as long as the slice is. */
  asBuffer(): Buffer {
    return bufferOn(this.view, this.start, this.length);
  }

  /** By default one character a byte, which loses nothing. */
  toString(encoding: BufferEncoding = 'latin1'): string {
    if (encoding === 'latin1' && this.length < BYTE_CODES.length) return shortText(this.view, this.start, this.length);
    return this.asBuffer().toString(encoding);
  }
}

/** Several times quicker than making a Buffer and calling into Node, which matters to scripts. */
function shortText(view: DataView, start: number, length: number): string {
  const codes = BYTE_CODES[length]!;
  for (let i = 0; i < length; i++) codes[i] = view.getUint8(start + i);
  return String.fromCharCode.apply(undefined, codes);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function bufferOn(view: DataView, start: number, length: number): Buffer {
  return Buffer.from(view.buffer, view.byteOffset + start, length);
}

function arrayOn(view: DataView, start: number, length: number): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset + start, length);
}

/** The two ranges must not overlap; see `moveBytes`. */
export function copyBytes(from: DataView, start: number, to: DataView, at: number, length: number): void {
  if (length < 4 || length > LONGEST_WORD_COPY) return copyOddSized(from, start, to, at, length);
  const last = length - 4;
  for (let i = 0; i < last; i = (i + 4) | 0) to.setInt32((at + i) | 0, from.getInt32((start + i) | 0, true), true);
  // The last word may overlap the one before, which spares a loop over the remaining bytes.
  to.setInt32(at + last, from.getInt32(start + last, true), true);
}

function copyOddSized(from: DataView, start: number, to: DataView, at: number, length: number): void {
  if (length < 4) for (let i = 0; i < length; i++) to.setUint8(at + i, from.getUint8(start + i));
  else if (length > LONGEST_LOOP_COPY || !copyAsDoubles(from, start, to, at, length)) {
    arrayOn(to, at, length).set(arrayOn(from, start, length));
  }
}

/** A double is the widest thing that Node 20 moves without allocating. Fails on a NaN, whose bits need not be kept. */
function copyAsDoubles(from: DataView, start: number, to: DataView, at: number, length: number): boolean {
  const last = length - 8;
  for (let i = 0; ; i = Math.min((i + 8) | 0, last)) {
    const double = from.getFloat64((start + i) | 0, true);
    if (Number.isNaN(double)) return false;
    to.setFloat64((at + i) | 0, double, true);
    if (i === last) return true;
  }
}

/** Copies within one view; the ranges may overlap. */
export function moveBytes(view: DataView, start: number, to: number, length: number): void {
  if (length > LONGEST_LOOP_MOVE) arrayOn(view, 0, view.byteLength).copyWithin(to, start, start + length);
  else if (to < start) {
    let i = 0;
    for (; i + 4 <= length; i += 4) view.setInt32(to + i, view.getInt32(start + i, true), true);
    for (; i < length; i++) view.setUint8(to + i, view.getUint8(start + i));
  } else {
    let i = length;
    for (; i >= 4; i -= 4) view.setInt32(to + i - 4, view.getInt32(start + i - 4, true), true);
    for (; i > 0; i--) view.setUint8(to + i - 1, view.getUint8(start + i - 1));
  }
}

export function fillBytes(view: DataView, start: number, length: number, byte: number): void {
  if (length > LONGEST_LOOP_FILL) arrayOn(view, start, length).fill(byte);
  else for (let i = 0; i < length; i++) view.setUint8(start + i, byte);
}

export function bytesEqual(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  const last = length - 4;
  // Neighbours tend to share a prefix, so the end tells them apart soonest.
  if (last >= 0 && a.getInt32(aStart + last, true) !== b.getInt32(bStart + last, true)) return false;
  if (last < 0 || length > LONGEST_LOOP_COMPARISON) return compareBytes(a, aStart, length, b, bStart, length) === 0;
  for (let i = skipEqualDoubles(a, aStart, b, bStart, length); i < last; i = (i + 4) | 0) {
    if (a.getInt32((aStart + i) | 0, true) !== b.getInt32((bStart + i) | 0, true)) return false;
  }
  return true;
}

/** How many bytes are surely the same, eight at a time. Equal doubles have equal bits, unless they are zeros. */
function skipEqualDoubles(a: DataView, aStart: number, b: DataView, bStart: number, length: number): number {
  let i = 0;
  for (; i <= length - 8; i = (i + 8) | 0) {
    const double = a.getFloat64((aStart + i) | 0, true);
    if (double !== b.getFloat64((bStart + i) | 0, true) || double === 0) break;
  }
  return i;
}

export function compareBytes(
  a: DataView,
  aStart: number,
  aLength: number,
  b: DataView,
  bStart: number,
  bLength: number,
): number {
  const shared = Math.min(aLength, bLength);
  const isLong = shared > LONGEST_LOOP_COMPARISON;
  let i = skipEqualDoubles(a, aStart, b, bStart, isLong ? BYTES_TRIED_BY_LOOP : shared);
  for (; i + 4 <= shared; i = (i + 4) | 0) {
    const first = a.getUint32((aStart + i) | 0);
    const second = b.getUint32((bStart + i) | 0);
    if (first !== second) return first < second ? -1 : 1;
    if (isLong && i === BYTES_TRIED_BY_LOOP)
      return Buffer.compare(arrayOn(a, aStart, aLength), arrayOn(b, bStart, bLength));
  }
  for (; i < shared; i++) {
    const difference = a.getUint8(aStart + i) - b.getUint8(bStart + i);
    if (difference !== 0) return difference;
  }
  return aLength - bLength;
}

/** Writes one byte for each character of `text` and returns the offset after them. */
export function writeLatin1(view: DataView, at: number, text: string): number {
  const { length } = text;
  if (length > LONGEST_LOOP_TEXT) bufferOn(view, at, length).write(text, 'latin1');
  else for (let i = 0; i < length; i++) view.setUint8(at + i, text.charCodeAt(i));
  return at + length;
}

export function toLowerAscii(byte: number): number {
  return byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte;
}
