/** Which of a cluster's slots a key belongs to: the CRC-16 (XMODEM) of its hash tag, or of the whole key if it has none. */
import type { Slice } from './slice.ts';

export const SLOT_COUNT = 16384;

const OPEN = 0x7b;
const CLOSE = 0x7d;

/** Four tables, so that a word takes four independent lookups: table `n` is the CRC of a byte and then `n` zeros. */
const CRC = new Uint16Array(1024);
for (let i = 0; i < CRC.length; i++) {
  let crc = i < 256 ? i << 8 : CRC[i - 256]!;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  CRC[i] = crc;
}

export function slotOf(key: Slice): number {
  return slotOfBytes(key.view, key.start, key.length);
}

function slotOfBytes(view: DataView, start: number, length: number, mayHaveTag = true): number {
  const end = (start + length) | 0;
  let crc = 0;
  let at = start | 0;
  /** Gets a high bit from any byte that is an opening brace. */
  let braces = 0;
  for (; ((at + 4) | 0) <= end; at = (at + 4) | 0) {
    const word = view.getInt32(at);
    const others = word ^ 0x7b7b7b7b;
    const mixed = word ^ (crc << 16);
    braces |= ((others - 0x01010101) | 0) & ~others;
    crc =
      CRC[768 + (mixed >>> 24)]! ^
      CRC[512 + ((mixed >> 16) & 255)]! ^
      CRC[256 + ((mixed >> 8) & 255)]! ^
      CRC[mixed & 255]!;
  }
  for (; at < end; at = (at + 1) | 0) {
    const byte = view.getUint8(at);
    if (byte === OPEN) braces = -1;
    crc = ((crc << 8) & 0xffff) ^ CRC[(crc >> 8) ^ byte]!;
  }
  const slot = crc & (SLOT_COUNT - 1);
  return (braces & 0x80808080) !== 0 && mayHaveTag ? (slotOfTag(view, start, end) ?? slot) : slot;
}

/** The tag is what lies between the first opening brace and the next closing one, unless that is nothing. */
function slotOfTag(view: DataView, start: number, end: number): number | undefined {
  let first = start;
  while (view.getUint8(first++) !== OPEN);
  let close = first;
  while (close < end && view.getUint8(close) !== CLOSE) close++;
  return close < end && close > first ? slotOfBytes(view, first, close - first, false) : undefined;
}
