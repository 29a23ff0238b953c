import type { Slice } from '@cinnabar/bytes';

const SEED = 0xadc83b19;
const FACTOR_LOW = 0x5bd1e995;
const FACTOR_HIGH = 0xc6a4a793 | 0;
/** A shift of 47 bits brings this much of the high word down to the low one. */
const FOLD_SHIFT = 15;

/** The high word of a 64-bit value times the factor. */
function highProduct(high: number, low: number): number {
  // The double is off by far less than 2^31, so rounding gives the carry exactly.
  const carry = ((low >>> 0) * FACTOR_LOW - (lowProduct(low) >>> 0)) / 2 ** 32 + 0.5;
  return ((carry | 0) + Math.imul(high, FACTOR_LOW) + Math.imul(low, FACTOR_HIGH)) | 0;
}

function lowProduct(low: number): number {
  return Math.imul(low, FACTOR_LOW);
}

/** MurmurHash64A with Redis's seed, in 32-bit halves so that it allocates nothing. Writes the low half first. */
export function murmur64({ view, start, length }: Slice, into: Int32Array): void {
  const end = start + length;
  let high = highProduct(0, length);
  let low = lowProduct(length) ^ SEED;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = view.getInt32(at, true);
    const mixedHigh = highProduct(view.getInt32(at + 4, true), word);
    const mixedLow = lowProduct(word) ^ (mixedHigh >>> FOLD_SHIFT);
    low ^= lowProduct(mixedLow);
    high = highProduct(high ^ highProduct(mixedHigh, mixedLow), low);
    low = lowProduct(low);
  }
  if (at < end) {
    for (let i = 0; at + i < end; i++) {
      if (i < 4) low ^= view.getUint8(at + i) << (8 * i);
      else high ^= view.getUint8(at + i) << (8 * (i - 4));
    }
    high = highProduct(high, low);
    low = lowProduct(low);
  }
  low ^= high >>> FOLD_SHIFT;
  high = highProduct(high, low);
  into[0] = lowProduct(low) ^ (high >>> FOLD_SHIFT);
  into[1] = high;
}
