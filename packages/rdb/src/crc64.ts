/** CRC-64/Jones, reflected, which ends an RDB file and a DUMP payload. */

const POLYNOMIAL_LOW = 0xac4bc9b5 | 0;
const POLYNOMIAL_HIGH = 0x95ac9329 | 0;
const BYTES_A_STEP = 16;

/** Sixteen tables, of which the nth gives the effect of a byte that n zero bytes follow. Filled on first use. */
const TABLES = new BigInt64Array(BYTES_A_STEP * 256);
/** The same, as a low and a high half for each entry. */
const HALVES = new Int32Array(TABLES.buffer);

function fillTables(): void {
  for (let byte = 0; byte < 256; byte++) {
    let low = byte;
    let high = 0;
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & mask);
      high = (high >>> 1) ^ (POLYNOMIAL_HIGH & mask);
    }
    HALVES[byte * 2] = low;
    HALVES[byte * 2 + 1] = high;
  }
  for (let at = 512; at < HALVES.length; at += 2) step(HALVES, at - 512, at, 0);
}

/** Takes the sum at `from` through one more byte, and leaves it at `to`. */
function step(sums: Int32Array, from: number, to: number, byte: number): void {
  const low = sums[from]!;
  const high = sums[from + 1]!;
  const place = ((low ^ byte) & 255) * 2;
  sums[to] = ((low >>> 8) | (high << 24)) ^ HALVES[place]!;
  sums[to + 1] = (high >>> 8) ^ HALVES[place + 1]!;
}

/** V8 keeps these in 64-bit registers as long as they go only from one BigInt64Array to another. */
function effectOf(word: number, bytesAfter: number): bigint {
  const at = bytesAfter * 256;
  const early = TABLES[at + 768 + (word & 255)]! ^ TABLES[at + 512 + ((word >> 8) & 255)]!;
  return early ^ (TABLES[at + 256 + ((word >> 16) & 255)]! ^ TABLES[at + (word >>> 24)]!);
}

/** Scratch for `add`. A buffer of its own would cost a short payload more than its checksum does. */
const SUM = new BigInt64Array(1);
const SUM_HALVES = new Int32Array(SUM.buffer);

export const CHECKSUM_BYTES = 8;

export class Crc64 {
  low = 0;
  high = 0;

  constructor() {
    if (HALVES[2] === 0) fillTables();
  }

  get value(): bigint {
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }

  add(view: DataView, start: number, length: number): this {
    const sum = SUM;
    const halves = SUM_HALVES;
    halves[0] = this.low;
    halves[1] = this.high;
    const end = start + length;
    let at = start;
    for (; (end - at) & 3; at++) step(halves, 0, 0, view.getUint8(at));
    for (; (end - at) & (BYTES_A_STEP - 1); at += 4) {
      const high = halves[1]!;
      sum[0] = effectOf(halves[0]! ^ view.getInt32(at, true), 0);
      halves[0]! ^= high;
    }
    for (; at < end; at += BYTES_A_STEP) {
      const late = effectOf(view.getInt32(at + 8, true), 4) ^ effectOf(view.getInt32(at + 12, true), 0);
      const first = effectOf(halves[0]! ^ view.getInt32(at, true), 12);
      sum[0] = late ^ (first ^ effectOf(halves[1]! ^ view.getInt32(at + 4, true), 8));
    }
    this.low = halves[0]!;
    this.high = halves[1]!;
    return this;
  }
}
