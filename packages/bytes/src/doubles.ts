/** Doubles as Redis reads and prints scores. */
import { joinDigits, NOT_WRITTEN, POWERS_OF_TEN, writeFraction } from './exact-decimals.ts';
import { writeInteger } from './integers.ts';
import { formatFixed, formatGeneral, pointAfterFirst, positional } from './printf.ts';
import { parseRational, roundToBinary } from './rational.ts';
import { type Slice, writeLatin1 } from './slice.ts';

const EXACT_DIGITS = 15;
const LONGEST_PLAIN_TEXT = 22;
/** "inf" as a big-endian word, and what puts it in lower case. */
const INF = 0x696e66;
const LOWER_CASE = 0x202020;
/** Room for what `writeDouble` and `writeDoubleInFull` write. */
export const MOST_DOUBLE_BYTES = 32;
/** Redis's limit on the text of a long double. It is far more than a double can use, and keeps parsing cheap. */
export const LONGEST_FLOAT_TEXT = 5119;
export const INFINITY_TEXT = /^[+-]?inf(inity)?$/i;

/** The whole of `text` as C's `strtod` reads it. NaN if it is not a number, or overflows or underflows to zero. */
export function parseDouble(text: Slice): number {
  const { view, start, length } = text;
  if (length === 0 || length > LONGEST_PLAIN_TEXT) return parseAnyDouble(text);
  const end = start + length;
  const first = view.getUint8(start) === 0x2d ? start + 1 : start;
  const headEnd = first + EXACT_DIGITS;
  let head = 0;
  let tail = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const digit = view.getUint8(at) - 0x30;
    if (digit < 0 || digit > 9) {
      if (digit !== 0x2e - 0x30 || point >= 0 || at === first) return signedInfinityOf(text) ?? parseAnyDouble(text);
      point = at;
    } else if (at < headEnd) head = head * 10 + digit;
    else tail = tail * 10 + digit;
  }
  if (first === end) return Number.NaN;
  const decimals = point < 0 ? 0 : end - point - 1;
  // With few digits both operands of the division are exact, so its result is correctly rounded.
  const magnitude =
    end <= headEnd
      ? head / POWERS_OF_TEN[decimals]!
      : joinDigits(head, tail, end - headEnd - +(point >= headEnd), decimals);
  if (Number.isNaN(magnitude)) return parseAnyDouble(text);
  return first === start ? magnitude : -magnitude;
}

/** "+inf" and "-inf" end most ranges of scores. */
function signedInfinityOf({ view, start, length }: Slice): number | undefined {
  const word = length === 4 ? view.getInt32(start) | LOWER_CASE : 0;
  if (word === ((0x2b << 24) | INF)) return Number.POSITIVE_INFINITY;
  return word === ((0x2d << 24) | INF) ? Number.NEGATIVE_INFINITY : undefined;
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
  if (magnitude >= 1e-3 && (magnitude < 1e4 || Number.isSafeInteger(value))) return String(value);
  if (!Number.isFinite(value) || (Number.isInteger(value) && magnitude <= 2 ** 62)) return formatFixed(value, 0);

  const [mantissa, exponent] = magnitude.toExponential().split('e') as [string, string];
  return (value < 0 ? '-' : '') + layOutDigits(mantissa.replace('.', ''), Number(exponent));
}

/** Writes what `formatDouble` gives, and returns the offset after it. */
export function writeDouble(view: DataView, at: number, value: number): number {
  const end = writeOrdinary(view, at, value, true);
  return end === NOT_WRITTEN ? writeLatin1(view, at, formatDouble(value)) : end;
}

/** Likewise as %.17g. */
export function writeDoubleInFull(view: DataView, at: number, value: number): number {
  const end = writeOrdinary(view, at, value, false);
  return end === NOT_WRITTEN ? writeLatin1(view, at, formatGeneral(value, 17)) : end;
}

function writeOrdinary(view: DataView, at: number, value: number, isShortest: boolean): number {
  if (!Number.isSafeInteger(value)) return writeFraction(view, at, value, isShortest);
  return Object.is(value, -0) ? NOT_WRITTEN : writeInteger(view, at, value);
}

/** `digits`, the first of which stands for `10 ** power`, with an exponent where Redis uses one. */
export function layOutDigits(digits: string, power: number): string {
  const lastDigitPower = power - digits.length + 1;
  const isPositional = lastDigitPower >= 0 ? lastDigitPower <= 7 : lastDigitPower > -7 || Math.abs(power) < 4;
  return isPositional ? positional(digits, power) : `${pointAfterFirst(digits)}e${power < 0 ? '' : '+'}${power}`;
}
