/**
 * INCRBYFLOAT's sum for numbers of everyday size, in doubles, which is many times quicker than long-double.ts's
 * fractions. A long double is held exactly as a double and a remainder. Whatever is too close to call is declined.
 */
import { productError } from './exact-decimals.ts';
import type { Slice } from './slice.ts';

const MOST_WHOLE_DIGITS = 15;
/** Decimals are worked in two groups, each of which is exact in a double. */
const FIRST_DECIMALS = 1e9;
const LAST_DECIMALS = 1e8;
const MOST_DECIMALS = 17;
/** Within this ratio, the remainders of two long doubles add up exactly. */
const WIDEST_RATIO = 2 ** 36;
/** Far more than the error of the arithmetic here, as a share of the unit being rounded to. */
const DOUBT = 2 ** -20;
/** A double's unit in the last place is this many of a long double's. */
const EXTRA_UNITS = 2 ** 11;
const ZERO = 0x30;

/** What `a + b` lost in becoming `sum` (Knuth). */
function sumError(a: number, b: number, sum: number): number {
  const bPart = sum - a;
  return a - (sum - bPart) + (b - bPart);
}

/** The power of two at or below a positive number (Rump). */
function leadingPower(value: number): number {
  const scaled = value * (2 ** 52 + 1);
  return scaled - scaled * (1 - 2 ** -53);
}

function isNearHalf(value: number): boolean {
  return Math.abs(value - Math.floor(value) - 0.5) < DOUBT;
}

/** A number as the sum of two doubles. */
class Pair {
  high = 0;
  low = 0;

  set(a: number, b: number): this {
    this.high = a + b;
    this.low = sumError(a, b, this.high);
    return this;
  }

  add(high: number, low: number): this {
    const sum = this.high + high;
    return this.set(sum, sumError(this.high, high, sum) + this.low + low);
  }

  multiply(factor: number): this {
    const product = this.high * factor;
    return this.set(product, productError(this.high, factor, product) + this.low * factor);
  }

  divide(divisor: number): this {
    const quotient = this.high / divisor;
    const product = quotient * divisor;
    return this.set(quotient, (this.high - product - productError(quotient, divisor, product) + this.low) / divisor);
  }

  /** Removes and returns the whole part of a number that is not negative. */
  takeWhole(): number {
    const floor = Math.floor(this.high);
    const whole = floor === this.high && this.low < 0 ? floor - 1 : floor;
    this.add(-whole, 0);
    return whole;
  }

  /** Rounds to a mantissa of 64 bits, a tie going to the even one. Returns whether it was clearly no tie. */
  round(): boolean {
    const { high, low } = this;
    if (low === 0) return true;
    const power = leadingPower(Math.abs(high));
    const isJustBelow = power === Math.abs(high) && low * high < 0;
    const unit = ((isJustBelow ? power / 2 : power) * 2 ** -52) / EXTRA_UNITS;
    const units = low / unit;
    // Adding and taking away so much leaves no room for a fraction, and the processor rounds ties to even.
    this.low = (units + 1.5 * 2 ** 52 - 1.5 * 2 ** 52) * unit;
    return !isNearHalf(units);
  }

  /** Takes the long double nearest to a plain decimal, and returns whether it could. */
  parse({ view, start, length }: Slice): boolean {
    const end = start + length;
    const sign = length > 0 && view.getUint8(start) === 0x2d ? -1 : 1;
    const first = sign < 0 ? start + 1 : start;
    let at = first;
    let whole = 0;
    for (; at < end && (view.getUint8(at) - ZERO) >>> 0 <= 9; at++) whole = whole * 10 + view.getUint8(at) - ZERO;
    if (at === first || at - first > MOST_WHOLE_DIGITS) return false;
    if (at < end && (view.getUint8(at++) !== 0x2e || end - at > MOST_DECIMALS)) return false;
    let firstDecimals = 0;
    let lastDecimals = 0;
    for (let i = 0; i < MOST_DECIMALS; i++) {
      const digit = at + i < end ? view.getUint8(at + i) - ZERO : 0;
      if (digit >>> 0 > 9) return false;
      if (i < 9) firstDecimals = firstDecimals * 10 + digit;
      else lastDecimals = lastDecimals * 10 + digit;
    }
    this.set(lastDecimals, 0).divide(LAST_DECIMALS).add(firstDecimals, 0).divide(FIRST_DECIMALS).add(whole, 0);
    return this.multiply(sign).round();
  }
}

/** As `formatLongDoubleSum` of the two texts, or undefined if it declines. */
export function formatShortSum(aText: Slice, bText: Slice): string | undefined {
  const sum = new Pair();
  const other = new Pair();
  if (!sum.parse(aText) || !other.parse(bText)) return undefined;
  const [a, b] = [Math.abs(sum.high), Math.abs(other.high)];
  if (Math.min(a, b) > 0 && Math.max(a, b) > Math.min(a, b) * WIDEST_RATIO) return undefined;
  sum.add(other.high, other.low).round();

  const isNegative = sum.high < 0;
  const whole = sum.multiply(isNegative ? -1 : 1).takeWhole();
  const firstDecimals = sum.multiply(FIRST_DECIMALS).takeWhole();
  const lastDecimals = sum.multiply(LAST_DECIMALS).takeWhole() + Math.round(sum.high);
  if (isNearHalf(sum.high)) return undefined;
  const isCarried = lastDecimals === LAST_DECIMALS;
  if (isCarried && firstDecimals === FIRST_DECIMALS - 1) return undefined;
  const text = whole + fractionText(firstDecimals + +isCarried, isCarried ? 0 : lastDecimals);
  return isNegative && text !== '0' ? `-${text}` : text;
}

/** The point and the decimals, less trailing zeros. */
function fractionText(first: number, last: number): string {
  if (last !== 0) return `.${String(first + FIRST_DECIMALS).slice(1)}${withoutZeros(last + LAST_DECIMALS)}`;
  return first === 0 ? '' : `.${withoutZeros(first + FIRST_DECIMALS)}`;
}

/** The digits after the leading 1, which is there to keep leading zeros. */
function withoutZeros(padded: number): string {
  let digits = padded | 0;
  while (digits % 10 === 0) digits = (digits / 10) | 0;
  return String(digits).slice(1);
}
