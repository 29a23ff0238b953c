import type { Slice } from '@cinnabar/bytes';
import { byteOfBit } from './bits.ts';

const WORDS_A_ROUND = 8;
/** Below this, making a typed array costs more than it saves. */
const SHORTEST_WORD_RUN = 256;

const enum Sum {
  Ones,
  Twos,
  Fours,
  Eights,
}

function onesIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The bits that are set in at least two of the three: the carry of adding them. */
function carryOf(a: bigint, b: bigint, c: bigint): bigint {
  return (a & b) | ((a ^ b) & c);
}

/** Counts set bits by Harley and Seal's method: words are added in carry-save form, and only top carries are counted. */
export class BitCounter {
  /** V8 keeps a bigint in a register from one BigInt64Array to another, but not round a loop. */
  private readonly sums = new BigInt64Array(4);
  private readonly halves = new Int32Array(this.sums.buffer);

  /** From bit `first` to bit `last`, inclusive. */
  count(bytes: Slice, first: number, last: number): number {
    const { view, start } = bytes;
    const before = bytes.byteAt(byteOfBit(first)) >> (8 - (first & 7));
    const after = bytes.byteAt(byteOfBit(last)) & (0x7f >> (last & 7));
    return (
      this.countBytes(view, start + byteOfBit(first), start + byteOfBit(last) + 1) - onesIn(before) - onesIn(after)
    );
  }

  private countBytes(view: DataView, start: number, end: number): number {
    let total = 0;
    let at = start;
    if (end - start >= SHORTEST_WORD_RUN) {
      for (; (view.byteOffset + at) & 7; at++) total += onesIn(view.getUint8(at));
      const wordCount = ((end - at) >> 3) & -WORDS_A_ROUND;
      total += this.countWords(new BigInt64Array(view.buffer, view.byteOffset + at, wordCount));
      at += wordCount * 8;
    }
    for (; at + 4 <= end; at += 4) total += onesIn(view.getInt32(at, true));
    for (; at < end; at++) total += onesIn(view.getUint8(at));
    return total;
  }

  private countWords(words: BigInt64Array): number {
    const { sums, halves } = this;
    let total = 0;
    sums[Sum.Ones] = sums[Sum.Twos] = sums[Sum.Fours] = 0n;
    for (let i = 0; i < words.length; i += WORDS_A_ROUND) {
      let ones: bigint = sums[Sum.Ones]!;
      let twos: bigint = sums[Sum.Twos]!;
      const fours: bigint = sums[Sum.Fours]!;
      const twosA = carryOf(ones, words[i]!, words[i + 1]!);
      ones = ones ^ words[i]! ^ words[i + 1]!;
      const twosB = carryOf(ones, words[i + 2]!, words[i + 3]!);
      ones = ones ^ words[i + 2]! ^ words[i + 3]!;
      const foursA = carryOf(twos, twosA, twosB);
      twos = twos ^ twosA ^ twosB;
      const twosC = carryOf(ones, words[i + 4]!, words[i + 5]!);
      ones = ones ^ words[i + 4]! ^ words[i + 5]!;
      const twosD = carryOf(ones, words[i + 6]!, words[i + 7]!);
      ones = ones ^ words[i + 6]! ^ words[i + 7]!;
      const foursB = carryOf(twos, twosC, twosD);
      sums[Sum.Ones] = ones;
      sums[Sum.Twos] = twos ^ twosC ^ twosD;
      sums[Sum.Eights] = carryOf(fours, foursA, foursB);
      sums[Sum.Fours] = fours ^ foursA ^ foursB;
      total += onesIn(halves[2 * Sum.Eights]!) + onesIn(halves[2 * Sum.Eights + 1]!);
    }
    for (let sum = Sum.Fours; sum >= Sum.Ones; sum--)
      total = 2 * total + onesIn(halves[2 * sum]!) + onesIn(halves[2 * sum + 1]!);
    return total;
  }
}
