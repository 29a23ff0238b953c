/** Decimal integers, exact to 64 bits. */
import { type Slice, writeLatin1 } from './slice.ts';

/** A number while it is a safe integer and a bigint only beyond, so that equal values are `===`. */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);
/** The length of "-9223372036854775808". */
export const INT64_MAX_DIGITS = 20;

const ALWAYS_SAFE_DIGITS = 15;
const MINUS = 0x2d;
const ZERO = 0x30;
const BILLION = 1e9;

/** `value` as an Int64, or undefined if it does not fit. */
export function toInt64(value: bigint): Int64 | undefined {
  if (value > INT64_MAX || value < INT64_MIN) return undefined;
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) ? rounded : value;
}

/** The sum, or undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
}

/** The product, or undefined on overflow. */
export function multiplyInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b)) return a * b;
  return toInt64(BigInt(a) * BigInt(b));
}

/** Accepts only the canonical form, as Redis does: no plus sign, spaces, leading zeros or "-0". */
export function parseInt64(text: Slice): Int64 | undefined {
  const { view, start, length } = text;
  if (length === 0 || length > INT64_MAX_DIGITS) return undefined;
  const end = start + length;
  const first = view.getUint8(start) === MINUS ? start + 1 : start;
  if (first === end || (length > 1 && view.getUint8(first) === ZERO)) return undefined;
  let value = 0;
  for (let at = first; at < end; at++) {
    const digit = view.getUint8(at) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (end - first > ALWAYS_SAFE_DIGITS) return toInt64(BigInt(text.toString()));
  return first === start ? value : -value;
}

/** Writes `value` in decimal, in at most INT64_MAX_DIGITS bytes, and returns the offset after it. */
export function writeInteger(view: DataView, at: number, value: Int64): number {
  if (typeof value === 'number' && value >= 0 && value < BILLION) {
    return writeDigits(view, at, value | 0, countDigits(value | 0));
  }
  return writeWideInteger(view, at, value);
}

function writeWideInteger(view: DataView, at: number, value: Int64): number {
  if (typeof value === 'bigint') return writeLatin1(view, at, value.toString());
  if (value < 0) {
    view.setUint8(at, MINUS);
    return writeInteger(view, at + 1, -value);
  }
  const billions = Math.floor(value / BILLION);
  return writeDigits(view, writeInteger(view, at, billions), (value - billions * BILLION) | 0, 9);
}

/** For a value below a billion. */
function countDigits(value: number): number {
  if (value < 1e4) return value < 100 ? 1 + +(value >= 10) : 3 + +(value >= 1e3);
  return value < 1e6 ? 5 + +(value >= 1e5) : 7 + +(value >= 1e7) + +(value >= 1e8);
}

/** Exactly `count` digits of a value below a billion. */
export function writeDigits(view: DataView, at: number, value: number, count: number): number {
  let rest = value;
  // Each division waits for the one before, so taking two digits at a time halves the wait.
  for (let i = at + count - 2; i >= at; i -= 2) {
    const higher = (rest / 100) | 0;
    const pair = (rest - Math.imul(higher, 100)) | 0;
    const tens = Math.imul(pair, 103) >> 10;
    view.setUint16(i, (ZERO + tens) | ((ZERO + pair - tens * 10) << 8), true);
    rest = higher;
  }
  if ((count & 1) === 1) view.setUint8(at, ZERO + rest);
  return at + count;
}

/** Reads a little-endian 64-bit integer. */
export function getInt64(view: DataView, at: number): Int64 {
  const value = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : view.getBigInt64(at, true);
}

export function setInt64(view: DataView, at: number, value: Int64): void {
  if (typeof value === 'bigint') return view.setBigInt64(at, value, true);
  view.setInt32(at, value | 0, true);
  view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
}
