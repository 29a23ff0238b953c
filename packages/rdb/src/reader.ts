import {
  Block,
  decompressLzf,
  getInt64,
  INT64_MAX_DIGITS,
  type Int64,
  LZF_GREATEST_RATIO,
  parseDouble,
  Slice,
  writeInteger,
} from '@cinnabar/bytes';
import { Prefix, RdbError } from './format.ts';

const SCRATCH_BYTES = 4096;
/** Offsets into a value are signed 32-bit integers. */
const LONGEST_STRING = 2 ** 31 - 2 ** 20;
/** The lengths that stand for these in a double that is stored as text. */
const SPECIAL_DOUBLES: Readonly<Record<number, number>> = { 253: NaN, 254: Infinity, 255: -Infinity };

/**
 * Decodes the primitives of the RDB format from bytes that nobody vouches for. Whatever is wrong with them, it throws
 * an RdbError, and it allocates only for bytes that are there. The slices that it gives stay good until the value
 * that is being read ends, or until its codec calls `beginElement`.
 */
export class RdbReader {
  protected view: DataView;
  protected at: number;
  protected end: number;
  /** Holds the strings that are not in the input as they are. When it is full it is left to them, and another is made. */
  private scratch: Block;
  private scratchUsed = 0;
  private scratchKept = 0;
  private readonly compressed = new Slice();

  constructor({ view, start, length }: Slice, scratch = Block.EMPTY) {
    this.scratch = scratch;
    this.view = view;
    this.at = start;
    this.end = start + length;
  }

  get isAtEnd(): boolean {
    return this.at === this.end;
  }

  /** How many more bytes there are at least. */
  get availableBytes(): number {
    return this.end - this.at;
  }

  byte(): number {
    const at = this.advance(1);
    return this.view.getUint8(at);
  }

  /** A length or a count. Make no more room for it than `availableBytes` could fill: a false one runs out of input. */
  size(): number {
    return this.sizeFrom(this.byte());
  }

  /** A number that is stored as a size but may use all 64 bits, such as half of a stream id. A bigint from 2^53. */
  unsigned(): number | bigint {
    const first = this.byte();
    if (first !== Prefix.Length64) return this.sizeFrom(first);
    const at = this.advance(8);
    const value = this.view.getBigUint64(at);
    return value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;
  }

  int32(): number {
    const at = this.advance(4);
    return this.view.getInt32(at, true);
  }

  /** Eight bytes, little-endian, as times in milliseconds are stored. */
  int64(): Int64 {
    const at = this.advance(8);
    return getInt64(this.view, at);
  }

  /** May be NaN, as may the next two. */
  double(): number {
    const at = this.advance(8);
    return this.view.getFloat64(at, true);
  }

  float(): number {
    const at = this.advance(4);
    return this.view.getFloat32(at, true);
  }

  /** A score as RdbType.SortedSet stores it. */
  textDouble(): number {
    const length = this.byte();
    return SPECIAL_DOUBLES[length] ?? parseDouble(this.raw(length));
  }

  /** Bytes with no length before them. */
  raw(length: number, into = new Slice()): Slice {
    const at = this.advance(length);
    return into.set(this.view, at, length);
  }

  string(into = new Slice()): Slice {
    const first = this.byte();
    if (first < Prefix.Length14) return this.raw(first, into);
    return first < Prefix.Int8 ? this.raw(checkedLength(this.sizeFrom(first)), into) : this.encodedString(first, into);
  }

  /** The decimal form of `value`, good for as long as a string that was read. */
  digitsOf(value: Int64, into = new Slice()): Slice {
    const at = this.reserveScratch(INT64_MAX_DIGITS);
    this.scratchUsed = writeInteger(this.scratch.view, at, value);
    return into.set(this.scratch.view, at, this.scratchUsed - at);
  }

  /** The slices given so far, such as a key, must outlast `beginElement`. */
  beginValue(): void {
    this.scratchKept = this.scratchUsed;
  }

  /** Says that no slice given since `beginValue` is in use, so that a large value needs no more scratch than one element. */
  beginElement(): void {
    this.scratchUsed = this.scratchKept;
  }

  /**
   * Reads one element of a large value, all of whose further bytes must be read this way. If they have not arrived, it
   * returns when to try again, so `read` must change nothing until it has them all.
   */
  tryElement(read: (index: number) => void, index: number): Promise<void> | undefined {
    return void read(index);
  }

  /** Says that no slice given so far is in use. */
  protected recycle(): void {
    this.scratchUsed = this.scratchKept = 0;
  }

  /** Makes `bytes` readable from `at`, without overwriting what has been read. */
  protected refill(_bytes: number): void {
    throw new RdbError('it ends too soon');
  }

  /** Returns where to read. It may change `view`, so call it first. */
  private advance(bytes: number): number {
    if (bytes > this.end - this.at) this.refill(bytes);
    const { at } = this;
    this.at = at + bytes;
    return at;
  }

  private sizeFrom(first: number): number {
    if (first < Prefix.Length14) return first;
    if (first < Prefix.Length32) return ((first - Prefix.Length14) << 8) | this.byte();
    if (first > Prefix.Length64) throw new RdbError(`the byte ${first} does not start a length`);
    const at = this.advance(first === Prefix.Length32 ? 4 : 8);
    return first === Prefix.Length32 ? this.view.getUint32(at) : Number(this.view.getBigUint64(at));
  }

  private encodedString(first: number, into: Slice): Slice {
    if (first === Prefix.Int8) return this.digitsOf((this.byte() << 24) >> 24, into);
    if (first === Prefix.Int16) return this.digitsOf(this.byte() | ((this.byte() << 24) >> 16), into);
    if (first === Prefix.Int32) return this.digitsOf(this.int32(), into);
    if (first !== Prefix.Compressed) throw new RdbError(`the byte ${first} does not start a string`);
    const compressedLength = checkedLength(this.size());
    const length = checkedLength(this.size());
    const compressed = this.raw(compressedLength, this.compressed);
    if (length <= compressedLength * LZF_GREATEST_RATIO) {
      const at = this.reserveScratch(length);
      if (decompressLzf(compressed, this.scratch.view, at, length)) return into.set(this.scratch.view, at, length);
    }
    throw new RdbError('a compressed string is damaged');
  }

  private reserveScratch(bytes: number): number {
    if (this.scratchUsed + bytes > this.scratch.capacity) {
      this.scratch = new Block(Math.max(bytes, Math.min(this.scratch.capacity * 2, 64 * SCRATCH_BYTES), SCRATCH_BYTES));
      this.scratchUsed = this.scratchKept = 0;
    }
    this.scratchUsed += bytes;
    return this.scratchUsed - bytes;
  }
}

function checkedLength(length: number): number {
  if (length > LONGEST_STRING) throw new RdbError(`a string claims to be ${length} bytes long`);
  return length;
}
