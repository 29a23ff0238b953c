/** `string.format`, which hands each directive to C's `sprintf`. */
import { formatExponent, formatFixed, formatGeneral } from '@cinnabar/bytes';
import { ArgumentError, ScriptError } from '../errors.ts';
import type { MemoryGuard } from '../memory.ts';
import { isDigit, NAN_TEXT, toLong, toUnsignedLong } from '../numbers.ts';
import { upToNul } from '../values.ts';
import { type Arguments, numberAt, stringAt } from './arguments.ts';
import { TextBuilder } from './text-builder.ts';

const FLAGS = '-+ #0';
/** A string of this length is copied whole by a `%s` with no precision, past any NUL. */
const LONG_STRING = 100;
const QUOTED: Readonly<Record<string, string>> = { '\r': '\\r', '\0': '\\000' };

class Directive {
  readonly flags: string;
  readonly width: number;
  /** -1 if there is none. */
  readonly precision: number = -1;
  readonly conversion: string;
  end: number;

  /** `start` is just after the `%`. */
  constructor(template: string, start: number) {
    this.end = start;
    while (this.end < template.length && FLAGS.includes(template[this.end]!)) this.end++;
    this.flags = template.slice(start, this.end);
    if (this.flags.length > FLAGS.length) throw new ScriptError('invalid format (repeated flags)');
    this.width = this.#twoDigits(template);
    if (template[this.end] === '.') {
      this.end++;
      this.precision = this.#twoDigits(template);
    }
    if (isDigit(template.charCodeAt(this.end))) throw new ScriptError('invalid format (width or precision too long)');
    this.conversion = template[this.end++] ?? '\0';
  }

  has(flag: string): boolean {
    return this.flags !== '' && this.flags.includes(flag);
  }

  /** Fills the width. Zeros, where allowed, go between the prefix and the body. */
  pad(prefix: string, body: string, allowsZeros: boolean): string {
    const { width } = this;
    if (width <= prefix.length + body.length) return prefix + body;
    if (this.has('-')) return (prefix + body).padEnd(width);
    if (allowsZeros && this.has('0')) return prefix + body.padStart(width - prefix.length, '0');
    return (prefix + body).padStart(width);
  }

  signOf(isNegative: boolean): string {
    if (isNegative) return '-';
    if (this.has('+')) return '+';
    return this.has(' ') ? ' ' : '';
  }

  #twoDigits(template: string): number {
    let value = 0;
    for (let count = 0; count < 2 && isDigit(template.charCodeAt(this.end)); count++) {
      value = value * 10 + template.charCodeAt(this.end++) - 0x30;
    }
    return value;
  }
}

function withPrecision({ precision }: Directive, digits: string): string {
  if (precision < 0) return digits;
  return precision === 0 && digits === '0' ? '' : digits.padStart(precision, '0');
}

function signed(directive: Directive, value: number): string {
  const digits = withPrecision(directive, formatWhole(Math.abs(value)));
  return directive.pad(directive.signOf(value < 0), digits, directive.precision < 0);
}

/** Every digit, where JavaScript would stop at those that tell doubles apart. */
function formatWhole(value: number): string {
  return Number.isSafeInteger(value) ? `${value}` : `${BigInt(value)}`;
}

function unsigned(directive: Directive, value: number, radix: number): string {
  const whole = value >= 0 && Number.isSafeInteger(value) ? value : toUnsignedLong(value);
  let digits = withPrecision(directive, whole.toString(radix));
  if (radix === 8 && directive.has('#') && digits[0] !== '0') digits = `0${digits}`;
  return directive.pad(radix === 16 && directive.has('#') && whole > 0 ? '0x' : '', digits, directive.precision < 0);
}

/** `%#g`, which keeps its trailing zeros. */
function generalInFull(magnitude: number, precision: number): string {
  const scientific = formatExponent(magnitude, precision - 1);
  const power = Number(scientific.slice(scientific.indexOf('e') + 1));
  return power < -4 || power >= precision ? scientific : formatFixed(magnitude, precision - 1 - power);
}

function floating(directive: Directive, value: number, style: string): string {
  if (Number.isNaN(value)) return directive.pad('', NAN_TEXT, false);
  const sign = directive.signOf(value < 0 || Object.is(value, -0));
  const magnitude = Math.abs(value);
  if (magnitude === Number.POSITIVE_INFINITY) return directive.pad(sign, 'inf', false);
  const precision = directive.precision < 0 ? 6 : directive.precision;
  const keepsPoint = directive.has('#');
  let body: string;
  if (style === 'f') body = formatFixed(magnitude, precision);
  else if (style === 'e') body = formatExponent(magnitude, precision);
  else body = keepsPoint ? generalInFull(magnitude, Math.max(precision, 1)) : formatGeneral(magnitude, precision);
  return directive.pad(sign, keepsPoint && !body.includes('.') ? body.replace(/e|$/, '.$&') : body, true);
}

function convert(directive: Directive, args: Arguments, index: number): string {
  const { conversion, precision } = directive;
  switch (conversion) {
    case 's': {
      const text = stringAt(args, index);
      if (precision < 0 && text.length >= LONG_STRING) return text;
      return directive.pad('', upToNul(precision < 0 ? text : text.slice(0, precision)), false);
    }
    case 'd':
    case 'i':
      return signed(directive, toLong(numberAt(args, index)));
    case 'u':
      return unsigned(directive, numberAt(args, index), 10);
    case 'o':
      return unsigned(directive, numberAt(args, index), 8);
    case 'x':
      return unsigned(directive, numberAt(args, index), 16);
    case 'X':
      return unsigned(directive, numberAt(args, index), 16).toUpperCase();
    case 'e':
    case 'f':
    case 'g':
      return floating(directive, numberAt(args, index), conversion);
    case 'E':
    case 'G':
      return floating(directive, numberAt(args, index), conversion.toLowerCase()).toUpperCase();
    case 'c': {
      const code = numberAt(args, index);
      return upToNul(directive.pad('', String.fromCharCode(Math.abs(code) < 2 ** 31 ? code & 0xff : 0), false));
    }
    default:
      throw new ScriptError(`invalid option '%${upToNul(conversion)}' to 'format'`);
  }
}

function addQuoted(result: TextBuilder, text: string): void {
  let done = 0;
  result.add('"');
  for (const { 0: character, index } of text.matchAll(/["\\\n\r\0]/g)) {
    result.add(text.slice(done, index) + (QUOTED[character] ?? `\\${character}`));
    done = index + 1;
  }
  result.add(`${text.slice(done)}"`);
}

export function format(memory: MemoryGuard, args: Arguments): string {
  const template = stringAt(args, 0);
  const result = new TextBuilder(memory);
  let done = 0;
  let index = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', done)) {
    const isLiteral = template[at + 1] === '%';
    result.add(template.slice(done, isLiteral ? at + 1 : at));
    done = at + 2;
    if (isLiteral) continue;
    if (++index >= args.length) throw new ArgumentError(index, 'no value');
    const directive = new Directive(template, at + 1);
    if (directive.conversion === 'q') addQuoted(result, stringAt(args, index));
    else result.add(convert(directive, args, index));
    done = directive.end;
  }
  result.add(template.slice(done));
  return result.finish();
}
