/** Conversions between numbers and text, and to C's integer types as x86-64 makes them. */
import { formatGeneral, parseDouble, Slice } from '@cinnabar/bytes';
import { type LuaValue, upToNul } from './values.ts';

const PRINTED_DIGITS = 14;
const EXACT_DIGITS = 15;
const NUMERAL =
  /[+-]?(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan(?:\(\w*\))?)/iy;

/** JavaScript does not keep the sign of a NaN. Every NaN that arithmetic makes on x86-64 is negative. */
export const NAN_TEXT = '-nan';

export function formatNumber(value: number): string {
  if (Number.isInteger(value) && value < 1e14 && value > -1e14 && value !== 0) return `${value}`;
  return Number.isNaN(value) ? NAN_TEXT : formatGeneral(value, PRINTED_DIGITS);
}

/** The longest text at `start` that C's `strtod` accepts; empty if there is none. */
export function numeralAt(text: string, start: number): string {
  NUMERAL.lastIndex = start;
  return NUMERAL.test(text) ? text.slice(start, NUMERAL.lastIndex) : '';
}

/** The value of what `numeralAt` found. */
export function numeralValue(numeral: string): number {
  const native = Number(numeral);
  if (!Number.isNaN(native) || /nan/i.test(numeral)) return native;
  const value = parseDouble(Slice.fromText(numeral));
  if (!Number.isNaN(value)) return value;
  // A hexadecimal numeral that is out of range.
  const magnitude = /p-/i.test(numeral) ? 0 : Number.POSITIVE_INFINITY;
  return numeral[0] === '-' ? -magnitude : magnitude;
}

function isSpace(byte: number): boolean {
  return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
}

export function isDigit(byte: number): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

/** `text` up to any NUL, without the white space around it. */
export function trimmed(text: string): string {
  const visible = upToNul(text);
  let start = 0;
  let end = visible.length;
  while (start < end && isSpace(visible.charCodeAt(start))) start++;
  while (start < end && isSpace(visible.charCodeAt(end - 1))) end--;
  return visible.slice(start, end);
}

export function parseNumber(text: string): number | undefined {
  const { length } = text;
  if (length === 0 || length > EXACT_DIGITS) return parseAnyNumber(text);
  let value = 0;
  for (let at = 0; at < length; at++) {
    const byte = text.charCodeAt(at);
    if (!isDigit(byte)) return parseAnyNumber(text);
    value = value * 10 + (byte - 0x30);
  }
  return value;
}

function parseAnyNumber(text: string): number | undefined {
  const numeral = trimmed(text);
  return numeral !== '' && numeralAt(numeral, 0).length === numeral.length ? numeralValue(numeral) : undefined;
}

/** A number, or a string that spells one. */
export function toNumber(value: LuaValue): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** A string, or a number as Lua prints it. */
export function toText(value: LuaValue): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

/** C's cast to `long`: what does not fit becomes the lowest value. */
export function toLong(value: number): number {
  if ((value | 0) === value) return value | 0;
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) + 0 : -(2 ** 63);
}

/** C's cast to `unsigned long`. */
export function toUnsignedLong(value: number): bigint {
  if (value >= 2 ** 64) return 0n;
  return BigInt.asUintN(64, BigInt(value >= 2 ** 63 ? value : toLong(value)));
}
