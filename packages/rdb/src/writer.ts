import {
  Block,
  copyBytes,
  type Int64,
  type LzfCompressor,
  moveBytes,
  parseInt64,
  Slice,
  setInt64,
} from '@cinnabar/bytes';
import { Prefix } from './format.ts';

const LONGEST_LENGTH_BYTES = 9;
/** The length of "-2147483648". */
const LONGEST_INT32 = 11;
const LONGEST_UNCOMPRESSED = 20;
const LEAST_SAVING = 4;
const NINE = 0x39;

/** Takes what a writer has written, or moves it, and leaves room for `bytes` more. */
export type Overflow = (writer: RdbWriter, bytes: number) => void;

export function growByDoubling(writer: RdbWriter, bytes: number): void {
  const { block, length } = writer;
  const larger = new Block(Math.max(256, length * 2, length + bytes));
  copyBytes(block.view, 0, larger.view, 0, length);
  writer.continueIn(larger, length);
}

function bytesOfLength(length: number): number {
  if (length < 2 ** 14) return length < 2 ** 6 ? 1 : 2;
  return length < 2 ** 32 ? 5 : LONGEST_LENGTH_BYTES;
}

/** Encodes the primitives of the RDB format. */
export class RdbWriter {
  block = Block.EMPTY;
  length = 0;
  private view = this.block.view;
  private capacity = 0;
  private readonly compressor: LzfCompressor | undefined;
  private readonly overflow: Overflow;

  constructor(compressor?: LzfCompressor, overflow: Overflow = growByDoubling) {
    this.compressor = compressor;
    this.overflow = overflow;
  }

  /** What the block holds, good until the next write. */
  get written(): Slice {
    return new Slice().set(this.view, 0, this.length);
  }

  continueIn(block: Block, length = 0): void {
    this.block = block;
    this.view = block.view;
    this.capacity = block.capacity;
    this.length = length;
  }

  byte(value: number): void {
    const at = this.advance(1);
    this.view.setUint8(at, value);
  }

  /** A length, a count, or any other unsigned number of up to 64 bits, in as few bytes as will hold it. */
  size(value: number | bigint): void {
    if (value < 2 ** 32) {
      this.length = this.putSize(this.reserve(5), Number(value));
      return;
    }
    const at = this.advance(LONGEST_LENGTH_BYTES);
    this.view.setUint8(at, Prefix.Length64);
    this.view.setBigUint64(at + 1, BigInt(value));
  }

  /** Eight bytes, little-endian, as times in milliseconds are stored. */
  int64(value: Int64): void {
    const at = this.advance(8);
    setInt64(this.view, at, value);
  }

  double(value: number): void {
    const at = this.advance(8);
    this.view.setFloat64(at, value, true);
  }

  float(value: number): void {
    const at = this.advance(4);
    this.view.setFloat32(at, value, true);
  }

  /** Bytes with no length before them. */
  raw(bytes: Slice): void {
    const at = this.advance(bytes.length);
    bytes.copyTo(this.view, at);
  }

  /**
   * Any bytes, a listpack's too: as an integer, compressed or plain, whichever is shortest. It is kept in one piece, too
   * long for V8 to inline: compiling a copy into every codec took longer than saving millions of elements.
   */
  string(bytes: Slice): void {
    const { length } = bytes;
    const start = this.reserve(length + 2 * LONGEST_LENGTH_BYTES);
    const { view, compressor } = this;
    if (length > 0 && length <= LONGEST_INT32 && bytes.view.getUint8(bytes.start) <= NINE) {
      const value = parseInt64(bytes);
      if (typeof value === 'number' && (value | 0) === value) {
        const power = (value << 24) >> 24 === value ? 0 : (value << 16) >> 16 === value ? 1 : 2;
        view.setUint8(start, Prefix.Int8 + power);
        view.setInt32(start + 1, value, true);
        this.length = start + 1 + (1 << power);
        return;
      }
    } else if (length > LONGEST_UNCOMPRESSED && compressor !== undefined) {
      // In place, guessing that the two lengths will be equally wide.
      const guessedAt = start + 1 + 2 * bytesOfLength(length);
      const compressedLength = compressor.compress(bytes, view, guessedAt, length - LEAST_SAVING);
      if (compressedLength > 0) {
        view.setUint8(start, Prefix.Compressed);
        const at = this.putSize(this.putSize(start + 1, compressedLength), length);
        if (at !== guessedAt) moveBytes(view, guessedAt, at, compressedLength);
        this.length = at + compressedLength;
        return;
      }
    }
    const at = start + bytesOfLength(length);
    if (length < Prefix.Length14) view.setUint8(start, length);
    else this.putSize(start, length);
    copyBytes(bytes.view, bytes.start, view, at, length);
    this.length = at + length;
  }

  /** A string of one byte a character. */
  text(text: string): void {
    this.string(Slice.fromText(text));
  }

  /** A string that is held compressed already, and is `length` long when it is not. */
  compressedString(compressed: Slice, length: number): void {
    this.byte(Prefix.Compressed);
    this.size(compressed.length);
    this.size(length);
    this.raw(compressed);
  }

  /** Returns the offset after it. */
  private putSize(at: number, value: number): number {
    const { view } = this;
    if (value < 2 ** 6) {
      view.setUint8(at, value);
      return at + 1;
    }
    if (value < 2 ** 14) {
      view.setUint16(at, (Prefix.Length14 << 8) | value);
      return at + 2;
    }
    view.setUint8(at, Prefix.Length32);
    view.setUint32(at + 1, value);
    return at + 5;
  }

  /** Returns where to write. It may change `view`, so call it first. */
  private reserve(bytes: number): number {
    // A plain call would be inlined, with the checksum and the file's code, and compiled again for each new snapshot.
    if (this.length + bytes > this.capacity) Reflect.apply(this.overflow, undefined, [this, bytes]);
    return this.length;
  }

  private advance(bytes: number): number {
    const at = this.reserve(bytes);
    this.length = at + bytes;
    return at;
  }
}
