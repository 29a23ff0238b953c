/**
 * Between doubles of ordinary size and their decimal digits, with no string in between.
 *
 * The powers of ten up to 10^22 are doubles, and the error of a product of two doubles is one too. So scaling by such
 * a power can be done exactly, in two parts. Where a result is too close to call, these functions give up.
 */
import { writeDigits } from './integers.ts';

export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
export const NOT_WRITTEN = -1;

const SPLITTER = 2 ** 27 + 1;
/** Adding this share of a double to it gives the next one. */
const JUST_OVER_HALF_A_GAP = 2 ** -53 + 2 ** -105;
/** Far more than the rounding errors below add up to. */
const MARGIN = 2 ** -30;
const BILLION = 1e9;
const ZERO = 0x30;
const POINT = 0x2e;
const MINUS = 0x2d;
const E_PLUS = 0x652b;

/** What `a * b` loses by being rounded to `product`, by Dekker's method. */
export function productError(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The double nearest to the digits of `head` and then of `tail`, of which so many are decimals; or NaN. */
export function joinDigits(head: number, tail: number, tailDigits: number, decimals: number): number {
  const shift = POWERS_OF_TEN[tailDigits]!;
  const divisor = POWERS_OF_TEN[decimals]!;
  const shifted = head * shift;
  const quotient = shifted / divisor;
  const product = quotient * divisor;
  const remainder = shifted - product - productError(quotient, divisor, product);
  const correction = (remainder + (productError(head, shift, shifted) + tail)) / divisor;
  const value = quotient + correction * (1 - MARGIN);
  return value === quotient + correction * (1 + MARGIN) ? value : Number.NaN;
}

/**
 * Writes a number that is not whole, in the fewest digits that read back as it, laid out as `layOutDigits` does, or
 * else in 17 with no exponent. Returns the offset after it, or NOT_WRITTEN. It may use 22 bytes either way.
 */
export function writeFraction(view: DataView, start: number, value: number, isShortest: boolean): number {
  const magnitude = Math.abs(value);
  if (!(magnitude >= 1e-3 && magnitude < 1e15)) return NOT_WRITTEN;
  // Less than 1 counts the zeros after the point.
  let wholeDigits = +(magnitude >= 0.01) + +(magnitude >= 0.1) - 2;
  if (wholeDigits === 0) while (magnitude >= POWERS_OF_TEN[wholeDigits]!) wholeDigits++;

  // Scaled to 17 digits, the number is exactly high * BILLION + low + error.
  const scale = POWERS_OF_TEN[17 - wholeDigits]!;
  const scaled = magnitude * scale;
  const error = productError(magnitude, scale, scaled);
  let high = Math.floor(scaled / BILLION) | 0;
  let low = (scaled - high * BILLION) | 0;
  const halfGap = ((magnitude + magnitude * JUST_OVER_HALF_A_GAP - magnitude) / 2) * scale;
  for (let unit = isShortest ? 100 : 1; ; unit = (unit / 10) | 0) {
    const below = low % unit;
    const rounded = Math.floor((below + error) / unit + 0.5) * unit;
    const distance = Math.abs(below + error - rounded);
    if (distance > halfGap + MARGIN) continue;
    if (distance > Math.min(halfGap, unit / 2) - MARGIN) return NOT_WRITTEN;
    low = (low - below + rounded) | 0;
    break;
  }
  const carry = +(low >= BILLION) - +(low < 0);
  high += carry;
  low = (low - carry * BILLION) | 0;
  if (high < 1e7 || high >= 1e8) return NOT_WRITTEN;

  view.setUint8(start, MINUS);
  const at = value < 0 ? start + 1 : start;
  const digitsAt = wholeDigits > 0 ? at + 1 : at + 2 - wholeDigits;
  for (let i = at; i < digitsAt; i++) view.setUint8(i, ZERO);
  let end = writeDigits(view, digitsAt, high, 8);
  if (low > 0) end = writeDigits(view, end, low, 9);
  while (view.getUint8(end - 1) === ZERO) end--;
  if (isShortest && wholeDigits > 4 && end - digitsAt - wholeDigits > 6) {
    view.setUint16(end, E_PLUS);
    view.setUint8(end + 2, ZERO + wholeDigits - 1);
    end += 3;
    wholeDigits = 1;
  }
  for (let i = at; i < at + wholeDigits; i++) view.setUint8(i, view.getUint8(i + 1));
  view.setUint8(at + Math.max(wholeDigits, 1), POINT);
  return end;
}
