/** JSON as text. JSON.parse would reorder keys that look like numbers, round large integers and lose the point of 1.0. */
import { CommandError, type Room } from '../api/index.ts';
import { DEEPEST_NESTING, float, integer, type Json, type JsonObject, TOO_DEEP, WholeFloat } from './value.ts';

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const LITERALS = [true, false, null];
const EXACT_DIGITS = 15;
const LONGEST_INTEGER = 20;
/** From this length on, a V8 substring keeps the whole of its source alive. */
const SHORTEST_SHARED_SUBSTRING = 13;
/** Parsing takes at most this much for a value, besides a string's characters, and formatting for an element. */
const PARSED_BYTES = 200;
const FORMATTED_BYTES = 200;

const enum Code {
  Space = 0x20,
  Quote = 0x22,
  Comma = 0x2c,
  Colon = 0x3a,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
}

export class JsonParser {
  protected readonly text: string;
  protected at = 0;
  private readonly room: Room | undefined;

  /** A text whose length is limited needs no `room`. */
  constructor(text: string, room?: Room) {
    this.text = text;
    this.room = room;
    room?.reserve(2 * text.length);
  }

  whole(): Json {
    const value = this.value(0);
    this.skipSpace();
    if (this.at < this.text.length) throw this.fault('trailing characters');
    return value;
  }

  protected fault(what: string): CommandError {
    return new CommandError(`ERR invalid JSON: ${what} at position ${this.at}`);
  }

  /** Returns the code of the next character, or -1 at the end. */
  protected skipSpace(): number {
    for (const { text } = this; this.at < text.length; this.at++) {
      const code = text.charCodeAt(this.at);
      if (code !== Code.Space && code !== 0x0a && code !== 0x0d && code !== 0x09) return code;
    }
    return -1;
  }

  /** Passes over what a sticky pattern matches here. */
  protected take(pattern: RegExp): string | undefined {
    const start = this.at;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  protected value(depth: number): Json {
    const code = this.skipSpace();
    this.room?.reserve(PARSED_BYTES);
    if (code === Code.Quote) return this.string();
    if (code !== Code.OpenBrace && code !== Code.OpenBracket) return this.scalar();
    if (depth === DEEPEST_NESTING) throw TOO_DEEP;
    this.at++;
    return code === Code.OpenBrace ? this.object(depth + 1) : this.array(depth + 1);
  }

  /** `quoted` is a whole JSON string, if it is valid. */
  protected unquote(quoted: string): string {
    let value: string;
    try {
      value = JSON.parse(quoted);
    } catch {
      throw this.fault('a malformed string');
    }
    // Only an escape can make half of a surrogate pair, which UTF-8 cannot hold.
    if (value.length + 2 < quoted.length && /\p{Surrogate}/u.test(value)) throw this.fault('a lone surrogate');
    return value;
  }

  private skip(code: Code): boolean {
    const isThere = this.skipSpace() === code;
    if (isThere) this.at++;
    return isThere;
  }

  private array(depth: number): Json[] {
    const elements: Json[] = [];
    if (this.skip(Code.CloseBracket)) return elements;
    do elements.push(this.value(depth));
    while (this.skip(Code.Comma));
    if (!this.skip(Code.CloseBracket)) throw this.fault('expected , or ]');
    // A copy has none of the spare room that `push` leaves.
    return elements.slice();
  }

  private object(depth: number): JsonObject {
    const members: JsonObject = new Map();
    if (this.skip(Code.CloseBrace)) return members;
    do {
      if (this.skipSpace() !== Code.Quote) throw this.fault('expected a key');
      const name = this.string();
      if (!this.skip(Code.Colon)) throw this.fault('expected :');
      members.set(name, this.value(depth));
    } while (this.skip(Code.Comma));
    if (!this.skip(Code.CloseBrace)) throw this.fault('expected , or }');
    return members;
  }

  private string(): string {
    const { text, at: start } = this;
    let isPlain = true;
    let end = start + 1;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (code === Code.Quote) break;
      if (code === Code.Backslash) end++;
      if (code === Code.Backslash || code < Code.Space) isPlain = false;
    }
    const isShort = isPlain && end < text.length && end - start <= SHORTEST_SHARED_SUBSTRING;
    const value = isShort ? text.slice(start + 1, end) : this.unquote(text.slice(start, end + 1));
    this.at = end + 1;
    return value;
  }

  private scalar(): Json {
    const digits = this.take(NUMBER);
    if (digits !== undefined) return this.number(digits);
    const literal = LITERALS.find((candidate) => this.text.startsWith(String(candidate), this.at));
    if (literal === undefined) throw this.fault('expected a value');
    this.at += String(literal).length;
    return literal;
  }

  private number(digits: string): Json {
    const value = Number(digits);
    if (!Number.isFinite(value)) throw this.fault('a number out of range');
    if (digits.length > LONGEST_INTEGER || /[.eE]|^-0/.test(digits)) return float(value);
    return digits.length <= EXACT_DIGITS ? value : (integer(BigInt(digits)) ?? float(value));
  }
}

export interface Layout {
  indent: string;
  newline: string;
  space: string;
}

export const COMPACT: Readonly<Layout> = { indent: '', newline: '', space: '' };

function formatWholeFloat(value: number): string {
  if (Math.abs(value) >= 1e16) return value.toExponential().replace('+', '');
  return Object.is(value, -0) ? '-0.0' : `${value}.0`;
}

function formatString(value: string, room: Room | undefined): string {
  room?.reserve(2 * value.length);
  return JSON.stringify(value);
}

/** `margin` starts each line of the value but the first. */
function formatPart(value: Json, room: Room | undefined, layout: Layout, margin: string): string {
  room?.reserve(FORMATTED_BYTES);
  if (typeof value === 'string') return formatString(value, room);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof WholeFloat) return formatWholeFloat(value.value);
  const inner = margin + layout.indent;
  let text = '';
  if (Array.isArray(value)) {
    for (const element of value) text += (text === '' ? '[' : ',') + inner + formatPart(element, room, layout, inner);
    return text === '' ? '[]' : `${text}${margin}]`;
  }
  for (const [name, member] of value) {
    const head = `${text === '' ? '{' : ','}${inner}${formatString(name, room)}:${layout.space}`;
    text += head + formatPart(member, room, layout, inner);
  }
  return text === '' ? '{}' : `${text}${margin}}`;
}

/** Without `room` it cannot be refused, as after a change. */
export function format(value: Json, room?: Room, layout = COMPACT): string {
  const text = formatPart(value, room, layout, layout.newline);
  // V8 joins the pieces when the text is first read.
  room?.reserve(2 * text.length);
  return text;
}
