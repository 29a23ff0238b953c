/** Exact arithmetic on fractions, for the cases where a double would round differently from C. */

export interface Rational {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

/** `value` times `base` to the power `exponent`. */
export function scale({ numerator, denominator }: Rational, base: bigint, exponent: number): Rational {
  const factor = base ** BigInt(Math.abs(exponent));
  return exponent >= 0
    ? { numerator: numerator * factor, denominator }
    : { numerator, denominator: denominator * factor };
}

export function whole(numerator: bigint): Rational {
  return { numerator, denominator: 1n };
}

/** The exact value of a finite double. */
export function rationalOf(value: number): Rational {
  let scaled = value;
  let exponent = 0;
  for (; !Number.isInteger(scaled); exponent -= 32) scaled *= 2 ** 32;
  return scale(whole(BigInt(scaled)), 2n, exponent);
}

/** The nearest integer; a tie goes to the even one. */
export function roundToEven({ numerator, denominator }: Rational): bigint {
  if (numerator < 0n) return -roundToEven({ numerator: -numerator, denominator });
  const quotient = numerator / denominator;
  const excess = 2n * (numerator - quotient * denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The digits of `magnitude` with exactly `decimals` of them after the point. */
export function toFixed(magnitude: Rational, decimals: number): string {
  const digits = String(roundToEven(scale(magnitude, 10n, decimals))).padStart(decimals + 1, '0');
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
/** Past every float format's range for any text that we read, and small enough to raise 10 to. */
const FARTHEST_EXPONENT = 40_000;

/** The exact value of a finite number in the syntax of C's `strtod`, or undefined if `text` is not one. */
export function parseRational(text: string): Rational | undefined {
  const hexadecimal = HEXADECIMAL.exec(text);
  const match = hexadecimal ?? DECIMAL.exec(text);
  if (match === null) return undefined;
  const [, sign, integer, fraction = '', written = '0'] = match;
  const exponent = Math.max(-FARTHEST_EXPONENT, Math.min(FARTHEST_EXPONENT, Number(written)));
  const digits = BigInt(`${hexadecimal ? '0x' : ''}${integer}${fraction}`);
  const signed = whole(sign === '-' ? -digits : digits);
  return hexadecimal
    ? scale(signed, 2n, exponent - 4 * fraction.length)
    : scale(signed, 10n, exponent - fraction.length);
}

function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex[0]!, 16)) - 28);
}

/** The nearest `mantissa * 2 ** exponent` with a mantissa of `bits` bits and an exponent of at least `minExponent`. */
export function roundToBinary(
  value: Rational,
  bits: number,
  minExponent: number,
): { mantissa: bigint; exponent: number } {
  let exponent = bitLength(value.numerator) - bitLength(value.denominator) - bits;
  const { numerator, denominator } = scale(value, 2n, -exponent);
  if (bitLength(numerator / denominator) > bits) exponent++;
  exponent = Math.max(exponent, minExponent);
  return { mantissa: roundToEven(scale(value, 2n, -exponent)), exponent };
}
