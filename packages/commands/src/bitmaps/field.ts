import { addInt64, INT64_MAX, type Int64, type Slice, toInt64 } from '@cinnabar/bytes';
import { readBits, writeBits } from './bits.ts';

export type Overflow = 'wrap' | 'sat' | 'fail';

const WORD_BITS = 32;

/** An integer of 1 to 64 bits at any bit offset of a string, highest bit first. */
export class Field {
  readonly isSigned: boolean;
  readonly width: number;
  readonly offset: number;

  constructor(isSigned: boolean, width: number, offset: number) {
    this.isSigned = isSigned;
    this.width = width;
    this.offset = offset;
  }

  read(bytes: Slice): Int64 {
    const { width, offset } = this;
    if (width <= WORD_BITS) {
      const bits = readBits(bytes, offset, width);
      return this.isSigned ? (bits << (WORD_BITS - width)) >> (WORD_BITS - width) : bits;
    }
    const highWidth = width - WORD_BITS;
    const high = BigInt(readBits(bytes, offset, highWidth));
    return this.wrap((high << 32n) | BigInt(readBits(bytes, offset + highWidth, WORD_BITS)));
  }

  write(bytes: Slice, value: Int64): void {
    const { width, offset } = this;
    if (width <= WORD_BITS) return writeBits(bytes, offset, width, Number(value));
    const highWidth = width - WORD_BITS;
    writeBits(bytes, offset, highWidth, Number(BigInt(value) >> 32n));
    writeBits(bytes, offset + highWidth, WORD_BITS, Number(BigInt.asUintN(WORD_BITS, BigInt(value))));
  }

  /** What the field holds once set to `value`, or undefined if that fails. */
  assigned(value: Int64, overflow: Overflow): Int64 | undefined {
    if (this.holds(value)) return value;
    // Redis's 64-bit arithmetic takes these for too large, and its replicas and ours must agree.
    const passesForLarge = this.isSigned ? value < this.max - INT64_MAX : value < 0;
    return this.overflowed(BigInt(value), value > 0 || passesForLarge, overflow);
  }

  incremented(value: Int64, increment: Int64, overflow: Overflow): Int64 | undefined {
    const sum = addInt64(value, increment);
    if (sum !== undefined && this.holds(sum)) return sum;
    return this.overflowed(BigInt(value) + BigInt(increment), increment > 0, overflow);
  }

  private get magnitudeBits(): number {
    return this.isSigned ? this.width - 1 : this.width;
  }

  private get max(): bigint {
    return (1n << BigInt(this.magnitudeBits)) - 1n;
  }

  private holds(value: Int64): boolean {
    const { magnitudeBits } = this;
    const limit = magnitudeBits < WORD_BITS - 1 ? 1 << magnitudeBits : 2 ** magnitudeBits;
    return value < limit && value >= (this.isSigned ? -limit : 0);
  }

  private wrap(value: bigint): Int64 {
    return toInt64(this.isSigned ? BigInt.asIntN(this.width, value) : BigInt.asUintN(this.width, value))!;
  }

  private overflowed(exact: bigint, isTooLarge: boolean, overflow: Overflow): Int64 | undefined {
    if (overflow === 'fail') return undefined;
    if (overflow === 'wrap') return this.wrap(exact);
    // One past the largest value wraps round to the smallest.
    return this.wrap(isTooLarge ? this.max : this.max + 1n);
  }
}
