/** Doubles as Redis reads and prints scores. */
import { formatFixed, pointAfterFirst, positional } from './printf.ts';
import { parseRational, roundToBinary } from './rational.ts';
import type { Slice } from './slice.ts';

const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
/** Redis's limit on the text of a long double. It is far more than a double can use, and keeps parsing cheap. */
export const LONGEST_FLOAT_TEXT = 5119;
export const INFINITY_TEXT = /^[+-]?inf(inity)?$/i;

/** The whole of `text` as C's `strtod` reads it. NaN if it is not a number, or overflows or underflows to zero. */
export function parseDouble(text: Slice): number {
  const { view, start, length } = text;
  if (length === 0 || length > EXACT_DIGITS) return parseAnyDouble(text);
  // With so few digits both operands of the division below are exact, so its result is correctly rounded.
  const end = start + length;
  const first = view.getUint8(start) === 0x2d ? start + 1 : start;
  let digits = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte >= 0x30 && byte <= 0x39) digits = digits * 10 + (byte - 0x30);
    else if (byte === 0x2e && point < 0 && at > first) point = at;
    else return parseAnyDouble(text);
  }
  if (first === end) return Number.NaN;
  const magnitude = point < 0 ? digits : digits / POWERS_OF_TEN[end - point - 1]!;
  return first === start ? magnitude : -magnitude;
}

function parseAnyDouble(slice: Slice): number {
  if (slice.length > LONGEST_FLOAT_TEXT) return Number.NaN;
  const text = slice.toString();
  const sign = text.startsWith('-') ? -1 : 1;
  if (INFINITY_TEXT.test(text)) return sign * Number.POSITIVE_INFINITY;
  const native = /^[\d.e+-]+$/i.test(text) ? Number(text) : 0;
  if (native !== 0) return Number.isFinite(native) ? native : Number.NaN;

  // What is left is hexadecimal, zero, an underflow or no number.
  const exact = parseRational(text);
  if (exact === undefined) return Number.NaN;
  if (exact.numerator === 0n) return sign * 0;
  const { mantissa, exponent } = roundToBinary(exact, 53, -1074);
  const value = Number(mantissa) * 2 ** exponent;
  return value !== 0 && Number.isFinite(value) ? value : Number.NaN;
}

/** The shortest text that reads back as `value`, laid out as Redis does. */
export function formatDouble(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-3 && magnitude <= Number.MAX_SAFE_INTEGER) return String(value);
  if (!Number.isFinite(value) || (Number.isInteger(value) && magnitude <= 2 ** 62)) return formatFixed(value, 0);

  const [mantissa, exponent] = magnitude.toExponential().split('e') as [string, string];
  return (value < 0 ? '-' : '') + layOutDigits(mantissa.replace('.', ''), Number(exponent));
}

/** `digits`, the first of which stands for `10 ** power`, with an exponent where Redis uses one. */
export function layOutDigits(digits: string, power: number): string {
  const lastDigitPower = power - digits.length + 1;
  const isPositional = lastDigitPower >= 0 ? lastDigitPower <= 7 : lastDigitPower > -7 || Math.abs(power) < 4;
  return isPositional ? positional(digits, power) : `${pointAfterFirst(digits)}e${power < 0 ? '' : '+'}${power}`;
}
