/** Strings as arrays of bits, numbered from the top bit of the first byte. Bit offsets go up to 2^33. */
import type { Slice } from '@cinnabar/bytes';

const WORDS_PER_ROUND = 16;
/** Below this, making a typed array costs more than it saves. */
const SHORTEST_WORD_RUN = 256;

export function byteOfBit(offset: number): number {
  return (offset / 8) | 0;
}

/** Up to 32 bits as an unsigned number. Bits beyond the string's end are zeros. */
export function readBits(bytes: Slice, offset: number, width: number): number {
  const last = byteOfBit(offset + width - 1);
  let value = 0;
  for (let i = byteOfBit(offset); i <= last; i++) value = value * 256 + (i < bytes.length ? bytes.byteAt(i) : 0);
  return ((value / (1 << (-(offset + width) & 7))) & (-1 >>> (32 - width))) >>> 0;
}

/** Writes the low `width` bits of `value`, at most 32. */
export function writeBits({ view, start }: Slice, offset: number, width: number, value: number): void {
  let at = start + byteOfBit(offset + width - 1);
  for (let done = 0, shift = -(offset + width) & 7; done < width; at--, shift = 0) {
    const count = Math.min(8 - shift, width - done);
    const mask = ((1 << count) - 1) << shift;
    view.setUint8(at, (view.getUint8(at) & ~mask) | (((value >>> done) << shift) & mask));
    done += count;
  }
}

function onesIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The bits that are set in at least two of the three: the carry of adding them. */
function carryOf(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

/** Harley and Seal's method: words are added bit by bit in carry-save form, and only the top carries are counted. */
function onesInWords(words: Int32Array): number {
  let total = 0;
  let ones = 0;
  let twos = 0;
  let fours = 0;
  let eights = 0;
  let heldEights = 0;
  for (let i = 0; i < words.length; i += 8) {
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
    twos = twos ^ twosC ^ twosD;
    const newEights = carryOf(fours, foursA, foursB);
    fours = fours ^ foursA ^ foursB;
    if ((i & 8) !== 0) {
      total += onesIn(carryOf(eights, heldEights, newEights));
      eights = eights ^ heldEights ^ newEights;
    }
    heldEights = newEights;
  }
  return 16 * total + 8 * onesIn(eights) + 4 * onesIn(fours) + 2 * onesIn(twos) + onesIn(ones);
}

function onesInBytes(view: DataView, start: number, end: number): number {
  let total = 0;
  let at = start;
  if (end - start >= SHORTEST_WORD_RUN) {
    for (; (view.byteOffset + at) & 3; at++) total += onesIn(view.getUint8(at));
    const wordCount = ((end - at) >> 2) & -WORDS_PER_ROUND;
    total += onesInWords(new Int32Array(view.buffer, view.byteOffset + at, wordCount));
    at += wordCount * 4;
  }
  for (; at + 4 <= end; at += 4) total += onesIn(view.getInt32(at, true));
  for (; at < end; at++) total += onesIn(view.getUint8(at));
  return total;
}

/** Counts the set bits from `first` to `last`, inclusive. */
export function countOnes(bytes: Slice, first: number, last: number): number {
  const { view, start } = bytes;
  const before = bytes.byteAt(byteOfBit(first)) >> (8 - (first & 7));
  const after = bytes.byteAt(byteOfBit(last)) & (0x7f >> (last & 7));
  return onesInBytes(view, start + byteOfBit(first), start + byteOfBit(last) + 1) - onesIn(before) - onesIn(after);
}

/** The first place from `first` to `last`, inclusive, that holds `bit`, or -1. */
export function findBit({ view, start }: Slice, bit: number, first: number, last: number): number {
  const other = bit - 1;
  const lastAt = start + byteOfBit(last);
  let at = start + byteOfBit(first);
  let matches = (view.getUint8(at) ^ other) & (0xff >> (first & 7));
  while (matches === 0 && at < lastAt) {
    at++;
    while (at + 8 <= lastAt && view.getInt32(at, true) === other && view.getInt32(at + 4, true) === other) at += 8;
    matches = (view.getUint8(at) ^ other) & 0xff;
  }
  const found = (at - start) * 8 + Math.clz32(matches) - 24;
  return found <= last ? found : -1;
}
