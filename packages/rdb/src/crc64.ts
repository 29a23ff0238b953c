/** CRC-64/Jones, reflected, which ends an RDB file and a DUMP payload. */

const POLYNOMIAL_LOW = 0xac4bc9b5 | 0;
const POLYNOMIAL_HIGH = 0x95ac9329 | 0;
/** The words of one table: a low and a high half for each byte. */
const TABLE_WORDS = 512;

/** Eight tables, of which the nth gives the effect of a byte that n zero bytes follow. Filled on first use. */
const TABLES = new Int32Array(8 * TABLE_WORDS);

function fillTables(): void {
  for (let byte = 0; byte < 256; byte++) {
    let low = byte;
    let high = 0;
    for (let at = byte * 2; at < TABLES.length; at += TABLE_WORDS) {
      for (let bit = 0; bit < 8; bit++) {
        const mask = -(low & 1);
        low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & mask);
        high = (high >>> 1) ^ (POLYNOMIAL_HIGH & mask);
      }
      TABLES[at] = low;
      TABLES[at + 1] = high;
    }
  }
}

export const CHECKSUM_BYTES = 8;

export class Crc64 {
  private readonly halves = new Int32Array(2);

  constructor() {
    if (TABLES[2] === 0) fillTables();
  }

  get value(): bigint {
    return (BigInt(this.halves[1]! >>> 0) << 32n) | BigInt(this.halves[0]! >>> 0);
  }

  add(view: DataView, start: number, length: number): this {
    const end = start + length;
    let low = this.halves[0]!;
    let high = this.halves[1]!;
    let at = start;
    for (; at + 8 <= end; at += 8) {
      const first = low ^ view.getInt32(at, true);
      const second = high ^ view.getInt32(at + 4, true);
      const a = 7 * TABLE_WORDS + ((first << 1) & 510);
      const b = 6 * TABLE_WORDS + ((first >> 7) & 510);
      const c = 5 * TABLE_WORDS + ((first >> 15) & 510);
      const d = 4 * TABLE_WORDS + ((first >> 23) & 510);
      const e = 3 * TABLE_WORDS + ((second << 1) & 510);
      const f = 2 * TABLE_WORDS + ((second >> 7) & 510);
      const g = TABLE_WORDS + ((second >> 15) & 510);
      const h = (second >> 23) & 510;
      low = TABLES[a]! ^ TABLES[b]! ^ TABLES[c]! ^ TABLES[d]! ^ TABLES[e]! ^ TABLES[f]! ^ TABLES[g]! ^ TABLES[h]!;
      high = TABLES[a + 1]! ^ TABLES[b + 1]! ^ TABLES[c + 1]! ^ TABLES[d + 1]!;
      high ^= TABLES[e + 1]! ^ TABLES[f + 1]! ^ TABLES[g + 1]! ^ TABLES[h + 1]!;
    }
    for (; at < end; at++) {
      const place = ((low ^ view.getUint8(at)) & 255) * 2;
      low = ((low >>> 8) | (high << 24)) ^ TABLES[place]!;
      high = (high >>> 8) ^ TABLES[place + 1]!;
    }
    this.halves[0] = low;
    this.halves[1] = high;
    return this;
  }
}
