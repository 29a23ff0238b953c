/** The 80-bit floats in which Redis does INCRBYFLOAT and HINCRBYFLOAT. With doubles, 0.1 + 0.2 would not print as 0.3. */
import { INFINITY_TEXT, LONGEST_FLOAT_TEXT } from './doubles.ts';
import { parseRational, type Rational, roundToBinary, scale, toFixed, whole } from './rational.ts';
import type { Slice } from './slice.ts';

const MANTISSA_BITS = 64;
const MIN_EXPONENT = -16445;
const MAX_EXPONENT = 16384 - MANTISSA_BITS;
const PRINTED_DECIMALS = 17;

/** The sign of an infinity never shows, since a sum with either is refused. */
export type LongDouble = Rational | 'infinite';

function nearest(value: Rational): LongDouble {
  if (value.denominator === 1n && BigInt.asIntN(MANTISSA_BITS, value.numerator) === value.numerator) return value;
  const { mantissa, exponent } = roundToBinary(value, MANTISSA_BITS, MIN_EXPONENT);
  return exponent > MAX_EXPONENT && mantissa !== 0n ? 'infinite' : scale(whole(mantissa), 2n, exponent);
}

/** Undefined if `slice` is not a number, or overflows or underflows to zero. */
export function parseLongDouble(slice: Slice): LongDouble | undefined {
  if (slice.length > LONGEST_FLOAT_TEXT) return undefined;
  const text = slice.toString();
  const exact = parseRational(text);
  if (exact === undefined) return INFINITY_TEXT.test(text) ? 'infinite' : undefined;
  const value = nearest(exact);
  return value === 'infinite' || (value.numerator === 0n && exact.numerator !== 0n) ? undefined : value;
}

/** The sum as Redis stores it, with no exponent and no trailing zeros. Undefined if it is not finite. */
export function formatLongDoubleSum(a: LongDouble, b: LongDouble): string | undefined {
  if (a === 'infinite' || b === 'infinite') return undefined;
  const sum = nearest({
    numerator: a.numerator * b.denominator + b.numerator * a.denominator,
    denominator: a.denominator * b.denominator,
  });
  if (sum === 'infinite') return undefined;
  const { numerator, denominator } = sum;
  if (denominator === 1n) return String(numerator);
  const isNegative = numerator < 0n;
  const fixed = toFixed({ numerator: isNegative ? -numerator : numerator, denominator }, PRINTED_DECIMALS);
  const text = fixed.replace(/\.?0{1,17}$/, '');
  return isNegative && text !== '0' ? `-${text}` : text;
}
