import {
  Block,
  copyBytes,
  INT64_MAX_DIGITS,
  type Int64,
  MOST_DOUBLE_BYTES,
  moveBytes,
  Slice,
  writeDouble,
  writeInteger,
  writeLatin1,
} from '@cinnabar/bytes';
import type { Aggregate, Protocol, Reply } from './reply.ts';

const enum Marker {
  BigNumber = 0x28,
  Bulk = 0x24,
  Map = 0x25,
  Array = 0x2a,
  Status = 0x2b,
  Double = 0x2c,
  Error = 0x2d,
  Integer = 0x3a,
  Verbatim = 0x3d,
  Push = 0x3e,
  Set = 0x7e,
}
const RESP3_MARKERS = { array: Marker.Array, map: Marker.Map, set: Marker.Set, push: Marker.Push } as const;

const ZERO = 0x30;
const LF = 0x0a;
const CR = 0x0d;
const CRLF = 0x0a0d;
const OK_CR = 0x0d4b4f2b;
/** A marker, any integer and CRLF. */
const HEADER_BYTES = INT64_MAX_DIGITS + 3;
/** What `begin` sets aside: the header of an aggregate of under ten elements. */
const SHORT_HEADER_BYTES = 4;
/** From this length on, copying a bulk string costs more than a system call of its own. */
const SHORTEST_BYPASSING_BULK = 65536;
const LINE_END = Buffer.from('\r\n');

/** A word of a command. A string holds one byte a character, and a number must be an integer. */
export type Word = Slice | string | Int64;

/** Decides where a writer's bytes go when they no longer fit. It must leave room for `bytes` more. */
export type Grow = (writer: RespWriter, bytes: number) => void;

/** Sends what it can of `parts` at once, in order, and returns how many bytes that was. */
export type Bypass = (parts: readonly Buffer[]) => number;

function growByDoubling(writer: RespWriter, bytes: number): void {
  writer.moveTo(new Block(Math.max(256, writer.length * 2, writer.length + bytes)));
}

/** Encodes RESP2 or RESP3 into one contiguous block. */
export class RespWriter implements Reply {
  protocol: Protocol = 2;
  /** While set, `grow` may drop what has been written. */
  isDiscarding = false;
  block = Block.EMPTY;
  length = 0;
  private view = this.block.view;
  private capacity = 0;
  /** While an aggregate's header is still to be written, nothing after it can be sent. */
  private openMarks = 0;
  private readonly grow: Grow;
  private readonly bypass: Bypass | undefined;

  constructor(grow: Grow = growByDoubling, bypass?: Bypass) {
    this.grow = grow;
    this.bypass = bypass;
  }

  /** What has been written, good until the next write. */
  get bytes(): Buffer {
    return this.block.bytes.subarray(0, this.length);
  }

  /** Goes on in `block`, with what has been written so far. Returns the block that it leaves. */
  moveTo(block: Block): Block {
    const old = this.block;
    copyBytes(old.view, 0, block.view, 0, this.length);
    this.block = block;
    this.view = block.view;
    this.capacity = block.capacity;
    return old;
  }

  /** Gives up the block, and starts again with none. */
  detach(): Block {
    this.length = 0;
    return this.moveTo(Block.EMPTY);
  }

  ok(): void {
    const at = this.reserve(5);
    this.view.setInt32(at, OK_CR, true);
    this.view.setUint8(at + 4, LF);
    this.length = at + 5;
  }

  status(text: string): void {
    this.line(Marker.Status, withoutLineBreaks(text));
  }

  error(text: string): void {
    this.line(Marker.Error, withoutLineBreaks(text));
  }

  integer(value: Int64): void {
    this.header(Marker.Integer, value);
  }

  bulk(bytes: Slice): void {
    const { length } = bytes;
    if (length >= SHORTEST_BYPASSING_BULK && this.bypass !== undefined && this.openMarks === 0) {
      return this.bulkBypassing(bytes, this.bypass);
    }
    const at = this.writeHeader(this.reserve(HEADER_BYTES + length), Marker.Bulk, length);
    copyBytes(bytes.view, bytes.start, this.view, at, length);
    this.endLine(at + length);
  }

  bulkText(text: string): void {
    this.sizedText(Marker.Bulk, text);
  }

  bulkInteger(value: Int64): void {
    const start = this.reserve(2 * HEADER_BYTES);
    const hasLongHeader = value >= 1e9 || value <= -1e8;
    const digitsAt = start + SHORT_HEADER_BYTES + (hasLongHeader ? 1 : 0);
    const end = writeInteger(this.view, digitsAt, value);
    this.writeHeader(start, Marker.Bulk, end - digitsAt);
    this.endLine(end);
  }

  double(value: number): void {
    const start = this.reserve(SHORT_HEADER_BYTES + MOST_DOUBLE_BYTES + 3);
    const { view } = this;
    if (this.protocol === 3) {
      view.setUint8(start, Marker.Double);
      return this.endLine(writeDouble(view, start + 1, value));
    }
    const textAt = start + SHORT_HEADER_BYTES;
    const length = writeDouble(view, textAt, value) - textAt;
    if (length > 9) moveBytes(view, textAt, textAt + 1, length);
    this.endLine(this.writeHeader(start, Marker.Bulk, length) + length);
  }

  boolean(value: boolean): void {
    if (this.protocol === 2) this.integer(value ? 1 : 0);
    else this.rawText(value ? '#t\r\n' : '#f\r\n');
  }

  bigNumber(digits: string): void {
    if (this.protocol === 2) this.bulkText(digits);
    else this.line(Marker.BigNumber, withoutLineBreaks(digits));
  }

  verbatim(text: string, format = 'txt'): void {
    if (this.protocol === 2) this.bulkText(text);
    else this.sizedText(Marker.Verbatim, `${format}:${text}`);
  }

  null(): void {
    if (this.protocol === 2) this.header(Marker.Bulk, -1);
    else this.rawText('_\r\n');
  }

  nullArray(): void {
    if (this.protocol === 2) this.header(Marker.Array, -1);
    else this.null();
  }

  array(length: number): void {
    this.header(Marker.Array, length);
  }

  map(pairs: number): void {
    if (this.protocol === 2) this.array(pairs * 2);
    else this.header(Marker.Map, pairs);
  }

  set(length: number): void {
    this.header(this.protocol === 2 ? Marker.Array : Marker.Set, length);
  }

  push(length: number): void {
    this.header(this.protocol === 2 ? Marker.Array : Marker.Push, length);
  }

  begin(): number {
    const mark = this.reserve(SHORT_HEADER_BYTES);
    this.length += SHORT_HEADER_BYTES;
    this.openMarks++;
    return mark;
  }

  end(mark: number, kind: Aggregate, length: number): void {
    const count = this.protocol === 2 && kind === 'map' ? length * 2 : length;
    this.openMarks--;
    if (count > 9) this.openGap(mark, String(count).length - 1);
    if (!this.isDiscarding) this.writeHeader(mark, this.protocol === 2 ? Marker.Array : RESP3_MARKERS[kind], count);
  }

  /** A request, or any array of bulk strings. */
  command(words: readonly Word[]): void {
    this.array(words.length);
    for (const word of words) this.word(word);
  }

  word(word: Word): void {
    if (word instanceof Slice) this.bulk(word);
    else if (typeof word === 'string') this.bulkText(word);
    else this.bulkInteger(word);
  }

  /** Bytes that are RESP already. */
  raw(view: DataView, start: number, length: number): void {
    const at = this.reserve(length);
    copyBytes(view, start, this.view, at, length);
    this.length = at + length;
  }

  /** Leaves a gap, for the caller to fill in `block`. */
  leave(bytes: number): void {
    this.length = this.reserve(bytes) + bytes;
  }

  rawText(text: string): void {
    const at = this.reserve(text.length);
    this.length = writeLatin1(this.view, at, text);
  }

  /** Puts RESP in front of what was written from `at` on. */
  insertText(at: number, text: string): void {
    this.openGap(at, text.length);
    if (!this.isDiscarding) writeLatin1(this.view, at, text);
  }

  /** Returns where to write. It may change `view`, so call it first. */
  private reserve(bytes: number): number {
    if (this.length + bytes > this.capacity) this.grow(this, bytes);
    return this.length;
  }

  private bulkBypassing(bytes: Slice, bypass: Bypass): void {
    this.header(Marker.Bulk, bytes.length);
    const parts = [this.bytes, bytes.asBuffer(), LINE_END];
    let sent = bypass(parts);
    const [unsentHead, ...unsentRest] = parts.map((part) => {
      const unsent = part.subarray(sent);
      sent = Math.max(0, sent - part.length);
      return unsent;
    });
    this.length = unsentHead!.copy(this.block.bytes);
    this.reserve(unsentRest[0]!.length + LINE_END.length);
    for (const part of unsentRest) this.length += part.copy(this.block.bytes, this.length);
  }

  private openGap(at: number, bytes: number): void {
    this.reserve(bytes);
    if (this.isDiscarding) return;
    moveBytes(this.view, at, at + bytes, this.length - at);
    this.length += bytes;
  }

  private header(marker: Marker, value: Int64): void {
    this.length = this.writeHeader(this.reserve(HEADER_BYTES), marker, value);
  }

  private writeHeader(at: number, marker: Marker, value: Int64): number {
    const { view } = this;
    if (typeof value === 'number' && value >= 0 && value < 100) {
      // Most headers are this short, and one store writes them up to the CR or beyond.
      const small = value | 0;
      const tens = (small / 10) | 0;
      const units = ZERO + small - tens * 10;
      if (tens === 0) {
        view.setInt32(at, marker | (units << 8) | (CRLF << 16), true);
        return at + 4;
      }
      view.setInt32(at, marker | ((ZERO + tens) << 8) | (units << 16) | (CRLF << 24), true);
      view.setUint8(at + 4, LF);
      return at + 5;
    }
    return this.writeLongHeader(at, marker, value);
  }

  private writeLongHeader(at: number, marker: Marker, value: Int64): number {
    const { view } = this;
    view.setUint8(at, marker);
    const end = writeInteger(view, at + 1, value);
    view.setUint16(end, CRLF, true);
    return end + 2;
  }

  private line(marker: Marker, text: string): void {
    const at = this.reserve(text.length + 3);
    this.view.setUint8(at, marker);
    this.endLine(writeLatin1(this.view, at + 1, text));
  }

  private sizedText(marker: Marker, text: string): void {
    const at = this.writeHeader(this.reserve(HEADER_BYTES + text.length), marker, text.length);
    this.endLine(writeLatin1(this.view, at, text));
  }

  private endLine(at: number): void {
    this.view.setUint16(at, CRLF, true);
    this.length = at + 2;
  }
}

/** A line break in text that quotes a client would end the line early, and the rest would pass for another reply. */
function withoutLineBreaks(text: string): string {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) <= CR) return text.replace(/[\r\n]/g, ' ');
  return text;
}
