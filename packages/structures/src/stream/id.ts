import { INT64_MAX_DIGITS, type Int64, Slice, viewOf, writeInteger } from '@cinnabar/bytes';

/** Like Int64, from 0 to 2^64 - 1. */
export type UInt64 = Int64;

export const ID_WORDS = 4;
export const ID_BYTES = 16;

const WORD = 2 ** 32;
/** A value whose high word is smaller than this is a safe integer. */
const SAFE_HIGH = 2 ** 21;
const HYPHEN = 0x2d;

function lowWordOf(value: Int64): number {
  return typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value));
}

function highWordOf(value: Int64): number {
  return typeof value === 'number' ? Math.floor(value / WORD) | 0 : Number(BigInt.asIntN(32, value >> 32n));
}

function joinUnsigned(high: number, low: number): UInt64 {
  if (high >>> 0 < SAFE_HIGH) return high * WORD + (low >>> 0);
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** The first value less the second, wrapped to a signed 64-bit integer. */
function difference(high: number, low: number, otherHigh: number, otherLow: number): Int64 {
  const lows = (low >>> 0) - (otherLow >>> 0);
  const highs = (high - otherHigh) | 0;
  if (highs === 0 && (lows | 0) === lows) return lows | 0;
  const value = highs * WORD + lows;
  return Number.isSafeInteger(value) ? value : BigInt.asIntN(64, (BigInt(highs) << 32n) + BigInt(lows));
}

/** The high word of a sum, given the low words before and after the addition. */
function highOfSum(high: number, addend: Int64, lowBefore: number, lowAfter: number): number {
  return (high + highWordOf(addend) + (lowAfter >>> 0 < lowBefore >>> 0 ? 1 : 0)) | 0;
}

function compareWords(a: number, b: number): number {
  return a >>> 0 < b >>> 0 ? -1 : 1;
}

/** An entry's ID: two unsigned 64-bit numbers, kept as 32-bit words so that working on them allocates nothing. */
export class StreamId {
  private msHigh = 0;
  private msLow = 0;
  private seqHigh = 0;
  private seqLow = 0;

  get ms(): UInt64 {
    return joinUnsigned(this.msHigh, this.msLow);
  }

  get seq(): UInt64 {
    return joinUnsigned(this.seqHigh, this.seqLow);
  }

  get isZero(): boolean {
    return (this.msHigh | this.msLow | this.seqHigh | this.seqLow) === 0;
  }

  get isGreatest(): boolean {
    return (this.msHigh & this.msLow & this.seqHigh & this.seqLow) === -1;
  }

  /** Each part wraps to 64 bits, so -1 is the greatest. */
  set(ms: Int64, seq: Int64): this {
    return this.setWords(highWordOf(ms), lowWordOf(ms), highWordOf(seq), lowWordOf(seq));
  }

  copyFrom(other: StreamId): this {
    return this.setWords(other.msHigh, other.msLow, other.seqHigh, other.seqLow);
  }

  clone(): StreamId {
    return new StreamId().copyFrom(this);
  }

  /** Each part wraps on its own. */
  setOffset({ msHigh, msLow, seqHigh, seqLow }: StreamId, ms: Int64, seq: Int64): this {
    this.msLow = (msLow + lowWordOf(ms)) | 0;
    this.msHigh = highOfSum(msHigh, ms, msLow, this.msLow);
    this.seqLow = (seqLow + lowWordOf(seq)) | 0;
    this.seqHigh = highOfSum(seqHigh, seq, seqLow, this.seqLow);
    return this;
  }

  msSince(base: StreamId): Int64 {
    return difference(this.msHigh, this.msLow, base.msHigh, base.msLow);
  }

  seqSince(base: StreamId): Int64 {
    return difference(this.seqHigh, this.seqLow, base.seqHigh, base.seqLow);
  }

  /** Steps to the next ID. Returns false, and stays, if there is none. */
  increment(): boolean {
    if (this.isGreatest) return false;
    this.setOffset(this, (this.seqHigh & this.seqLow) === -1 ? 1 : 0, 1);
    return true;
  }

  decrement(): boolean {
    if (this.isZero) return false;
    this.setOffset(this, (this.seqHigh | this.seqLow) === 0 ? -1 : 0, -1);
    return true;
  }

  /** -1, 0 or 1. */
  compare(other: StreamId): number {
    if (this.msHigh !== other.msHigh) return compareWords(this.msHigh, other.msHigh);
    if (this.msLow !== other.msLow) return compareWords(this.msLow, other.msLow);
    if (this.seqHigh !== other.seqHigh) return compareWords(this.seqHigh, other.seqHigh);
    return this.seqLow === other.seqLow ? 0 : compareWords(this.seqLow, other.seqLow);
  }

  /** Compares with an ID that was stored by `store`. */
  compareStored(words: Int32Array, at: number): number {
    if (this.msHigh !== words[at]) return compareWords(this.msHigh, words[at]!);
    if (this.msLow !== words[at + 1]) return compareWords(this.msLow, words[at + 1]!);
    if (this.seqHigh !== words[at + 2]) return compareWords(this.seqHigh, words[at + 2]!);
    return this.seqLow === words[at + 3] ? 0 : compareWords(this.seqLow, words[at + 3]!);
  }

  load(words: Int32Array, at: number): this {
    return this.setWords(words[at]!, words[at + 1]!, words[at + 2]!, words[at + 3]!);
  }

  store(words: Int32Array, at: number): void {
    words[at] = this.msHigh;
    words[at + 1] = this.msLow;
    words[at + 2] = this.seqHigh;
    words[at + 3] = this.seqLow;
  }

  /** From 16 bytes, big-endian, as files have it. */
  decode({ view, start }: Slice): this {
    return this.setWords(
      view.getInt32(start),
      view.getInt32(start + 4),
      view.getInt32(start + 8),
      view.getInt32(start + 12),
    );
  }

  encode(into: Slice): Slice {
    const { view, start } = into;
    view.setInt32(start, this.msHigh);
    view.setInt32(start + 4, this.msLow);
    view.setInt32(start + 8, this.seqHigh);
    view.setInt32(start + 12, this.seqLow);
    return into;
  }

  toString(): string {
    return `${this.ms}-${this.seq}`;
  }

  private setWords(msHigh: number, msLow: number, seqHigh: number, seqLow: number): this {
    this.msHigh = msHigh;
    this.msLow = msLow;
    this.seqHigh = seqHigh;
    this.seqLow = seqLow;
    return this;
  }
}

/** Writes IDs as text without making strings. Each result is good until the next. */
export class IdFormatter {
  private readonly text = new Slice().set(viewOf(Buffer.allocUnsafe(2 * INT64_MAX_DIGITS + 1)), 0, 0);
  /** Neighbours mostly share their milliseconds, whose digits are then left in place. */
  private readonly latest = new StreamId();
  private seqAt = 0;

  format(id: StreamId): Slice {
    const { text } = this;
    if (this.seqAt === 0 || id.msSince(this.latest) !== 0) {
      this.latest.copyFrom(id);
      this.seqAt = writeInteger(text.view, 0, id.ms) + 1;
      text.view.setUint8(this.seqAt - 1, HYPHEN);
    }
    text.length = writeInteger(text.view, this.seqAt, id.seq);
    return text;
  }
}
