/** Strings as arrays of bits, numbered from the top bit of the first byte. Bit offsets go up to 2^33. */
import type { Slice } from '@cinnabar/bytes';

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
