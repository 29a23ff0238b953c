/** C's %f, %e and %g. JavaScript's own formats give the same digits except on an exact tie, where C rounds to even. */
import { rationalOf, roundToEven, scale, toFixed } from './rational.ts';

const MOST_NATIVE_DIGITS = 100;
const EXACT_DIGITS = 15;

/** Whether `magnitude` could lie exactly halfway between two numbers with this many decimals. */
function mayBeTie(magnitude: number, decimals: number): boolean {
  return (magnitude * 2 ** (decimals + 1)) % 2 === 1;
}

function withSign(value: number, format: (magnitude: number, digits: number) => string, digits: number): string {
  if (Number.isNaN(value)) return 'nan';
  const text = Number.isFinite(value) ? format(Math.abs(value), digits) : 'inf';
  return value < 0 || Object.is(value, -0) ? `-${text}` : text;
}

function fixed(magnitude: number, decimals: number): string {
  const isNative = magnitude < 1e21 && decimals <= MOST_NATIVE_DIGITS && !mayBeTie(magnitude, decimals);
  return isNative ? magnitude.toFixed(decimals) : toFixed(rationalOf(magnitude), decimals);
}

/** The first `count` significant digits, rounded, and the power of ten of the first. */
function significantDigits(magnitude: number, count: number): { digits: string; power: number } {
  const native = magnitude.toExponential(Math.min(count - 1, MOST_NATIVE_DIGITS));
  const e = native.indexOf('e');
  const power = Number(native.slice(e + 1));
  const decimals = count - 1 - power;
  if (count <= MOST_NATIVE_DIGITS && !mayBeTie(magnitude, decimals)) {
    return { digits: native[0] + native.slice(2, e), power };
  }
  return { digits: String(roundToEven(scale(rationalOf(magnitude), 10n, decimals))).padEnd(count, '0'), power };
}

/** `digits` with a point after the first, if more follow. */
export function pointAfterFirst(digits: string): string {
  return digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
}

/** `digits`, the first of which stands for `10 ** power`, with no exponent. */
export function positional(digits: string, power: number): string {
  if (power < 0) return `0.${'0'.repeat(-power - 1)}${digits}`;
  if (power + 1 >= digits.length) return digits.padEnd(power + 1, '0');
  return `${digits.slice(0, power + 1)}.${digits.slice(power + 1)}`;
}

function scientific(digits: string, power: number): string {
  return `${pointAfterFirst(digits)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}

function exponent(magnitude: number, decimals: number): string {
  const { digits, power } = significantDigits(magnitude, decimals + 1);
  return scientific(digits, power);
}

function general(magnitude: number, precision: number): string {
  // If the shortest digits that identify the double are few enough, rounding it gives the same ones.
  if (precision <= EXACT_DIGITS && magnitude >= 1e-4 && magnitude < 1e21) {
    const shortest = `${magnitude}`;
    if (shortest.length <= precision) return shortest;
  }
  if (magnitude === 0) return '0';
  const { digits, power } = significantDigits(magnitude, precision);
  const needed = digits.replace(/0+$/, '');
  return power < -4 || power >= precision ? scientific(needed, power) : positional(needed, power);
}

/** %.Nf */
export function formatFixed(value: number, decimals: number): string {
  return withSign(value, fixed, decimals);
}

/** %.Ne */
export function formatExponent(value: number, decimals: number): string {
  return withSign(value, exponent, decimals);
}

/** %.Ng */
export function formatGeneral(value: number, precision: number): string {
  return withSign(value, general, Math.max(precision, 1));
}
