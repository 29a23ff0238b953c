/** Reads JSON as lua-cjson does, which takes any number that C would, control characters in strings, and a NUL as the end. */
import { Block } from '@cinnabar/bytes';
import { ScriptError } from '../errors.ts';
import { type MemoryGuard, TABLE_BYTES } from '../memory.ts';
import { isDigit, numeralAt, numeralValue } from '../numbers.ts';
import { hashString, LuaTable } from '../table.ts';
import { JSON_NULL, type LuaValue } from '../values.ts';
import { ARRAY_MARK, type JsonSettings, MAX_JSON_DEPTH } from './json-settings.ts';
import { type Shape, type Shapes, Word } from './shapes.ts';
import { TextBuilder } from './text-builder.ts';

const enum Byte {
  End = 0,
  Quote = 0x22,
  Comma = 0x2c,
  Minus = 0x2d,
  Point = 0x2e,
  Colon = 0x3a,
  OpenArray = 0x5b,
  Backslash = 0x5c,
  CloseArray = 0x5d,
  OpenObject = 0x7b,
  CloseObject = 0x7d,
}

const PUNCTUATION_NAMES = new Map<number, string>([
  [Byte.OpenObject, 'T_OBJ_BEGIN'],
  [Byte.CloseObject, 'T_OBJ_END'],
  [Byte.OpenArray, 'T_ARR_BEGIN'],
  [Byte.CloseArray, 'T_ARR_END'],
  [Byte.Colon, 'T_COLON'],
  [Byte.Comma, 'T_COMMA'],
  [Byte.End, 'T_END'],
]);
const ESCAPES: Readonly<Record<string, string>> = {
  '"': '"',
  '\\': '\\',
  '/': '/',
  b: '\b',
  t: '\t',
  n: '\n',
  f: '\f',
  r: '\r',
};
/** A surrogate pair, or one code unit that is no surrogate. */
const UNICODE_ESCAPE =
  /\\u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})|\\u(?![dD][89a-fA-F])([\da-fA-F]{4})/y;
/** What C takes for a number and JSON does not. */
const INVALID_NUMBER = /\+|-?(?:0[x\d]|inf|nan)/iy;
const EXACT_DIGITS = 15;
/** The NUL after the text, and what `Word` needs. */
const SPARE_BYTES = 4;
const TRUE = new Word('true');
const FALSE = new Word('false');
const NULL = new Word('null');

export class JsonDecoder {
  readonly #text: string;
  /** The same, with a NUL after it. V8 reads these several times faster than a string. */
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #settings: JsonSettings;
  readonly #memory: MemoryGuard;
  readonly #shapes: Shapes;
  #at = 0;

  constructor(text: string, settings: JsonSettings, memory: MemoryGuard, shapes: Shapes, scratch: Block) {
    const size = text.length + SPARE_BYTES;
    const { bytes, view } = size <= scratch.capacity ? scratch : new Block(size);
    bytes[bytes.write(text, 0, 'latin1')] = Byte.End;
    this.#bytes = bytes;
    this.#view = view;
    this.#shapes = shapes;
    this.#text = text;
    this.#settings = settings;
    this.#memory = memory;
  }

  decode(): LuaValue {
    const text = this.#text;
    if (text.length >= 2 && (text.charCodeAt(0) === 0 || text.charCodeAt(1) === 0)) {
      throw new ScriptError('JSON parser does not support UTF-16 or UTF-32');
    }
    const value = this.#value(0);
    if (this.#peek() !== Byte.End) throw this.#unexpected('the end');
    return value;
  }

  #byteAt(at: number): number {
    return this.#bytes[at]!;
  }

  /** The next byte that is not white space. */
  #peek(): number {
    let byte = this.#byteAt(this.#at);
    while (byte <= 0x20 && (byte === 0x20 || byte === 0x0a || byte === 0x09 || byte === 0x0d)) {
      byte = this.#byteAt(++this.#at);
    }
    return byte;
  }

  #take(byte: Byte): boolean {
    if (this.#peek() !== byte) return false;
    this.#at++;
    return true;
  }

  #fault(expected: string, found: string, at: number): ScriptError {
    return new ScriptError(`Expected ${expected} but found ${found} at character ${at + 1}`);
  }

  /** Names the next token, or throws if that is faulty in itself. */
  #unexpected(expected: string): ScriptError {
    const punctuation = PUNCTUATION_NAMES.get(this.#peek());
    const at = this.#at;
    if (punctuation !== undefined) return this.#fault(expected, punctuation, at);
    const value = this.#scalar(expected);
    return this.#fault(expected, value === JSON_NULL ? 'T_NULL' : `T_${(typeof value).toUpperCase()}`, at);
  }

  #value(depth: number): LuaValue {
    const byte = this.#peek();
    if (byte === Byte.OpenObject) return this.#object(this.#descend(depth));
    return byte === Byte.OpenArray ? this.#array(this.#descend(depth)) : this.#scalar('value');
  }

  #descend(depth: number): number {
    this.#at++;
    if (depth >= Math.min(this.#settings.decodeDepth, MAX_JSON_DEPTH)) {
      throw new ScriptError(`Found too many nested data structures (${depth + 1}) at character ${this.#at}`);
    }
    this.#memory.reserve(TABLE_BYTES);
    return depth + 1;
  }

  #object(depth: number): LuaTable {
    if (this.#take(Byte.CloseObject)) return new LuaTable();
    const values: LuaValue[] = [];
    let shape = this.#shapes.root;
    /** Takes over from `shape` and `values` at the first key that no shape has room for. */
    let table: LuaTable | undefined;
    do {
      if (this.#peek() !== Byte.Quote) throw this.#unexpected('object key string');
      let next = table === undefined ? this.#takeKnownKey(shape) : undefined;
      const start = this.#at;
      const key = next?.key ?? this.#string('object key string');
      const hasNoEscapes = this.#at - start === key.length + 2;
      if (table === undefined && hasNoEscapes) next ??= this.#shapes.extend(shape, key);
      if (!this.#take(Byte.Colon)) throw this.#unexpected('colon');
      if (next === undefined) {
        table ??= shape.instantiate(values);
        table.setField(key, hashString(key), this.#value(depth));
      } else {
        shape = next;
        values.push(this.#value(depth));
      }
    } while (this.#take(Byte.Comma));
    if (!this.#take(Byte.CloseObject)) throw this.#unexpected('comma or object end');
    return table ?? shape.instantiate(values);
  }

  #takeKnownKey({ branches }: Shape): Shape | undefined {
    const start = this.#at + 1;
    for (let i = 0; i < branches.length; i++) {
      const shape = branches[i]!;
      if (!shape.keyBytes.isAt(this.#view, start)) continue;
      this.#at = start + shape.keyBytes.length;
      return shape;
    }
    return undefined;
  }

  #array(depth: number): LuaTable {
    const items: LuaValue[] = [];
    if (!this.#take(Byte.CloseArray)) {
      do {
        this.#memory.reserve(32);
        if (items.push(this.#value(depth)) > LuaTable.MAX_ITEMS) throw new ScriptError('table overflow');
      } while (this.#take(Byte.Comma));
      if (!this.#take(Byte.CloseArray)) throw this.#unexpected('comma or array end');
    }
    const table = LuaTable.sequence(items);
    if (this.#settings.marksArrays) table.metatable = LuaTable.of({ [ARRAY_MARK]: true }).freeze();
    return table;
  }

  #scalar(expected: string): LuaValue {
    const byte = this.#byteAt(this.#at);
    if (byte === Byte.Quote) return this.#string(expected);
    if (isDigit(byte)) return this.#plainNumber() ?? this.#anyNumber(expected);
    if (byte === Byte.Minus) return this.#anyNumber(expected);
    if (this.#takeWord(TRUE)) return true;
    if (this.#takeWord(FALSE)) return false;
    if (this.#takeWord(NULL)) return JSON_NULL;
    if (this.#settings.decodesInvalidNumbers && this.#isAtInvalidNumber()) return this.#anyNumber(expected);
    throw this.#fault(expected, PUNCTUATION_NAMES.get(byte) ?? 'invalid token', this.#at);
  }

  #takeWord(word: Word): boolean {
    if (!word.isAt(this.#view, this.#at)) return false;
    this.#at += word.length;
    return true;
  }

  /** Reads a number such as 12 or 0.25 with so few digits that one division gives it exactly. */
  #plainNumber(): number | undefined {
    const start = this.#at;
    if (this.#byteAt(start) === 0x30 && isDigit(this.#byteAt(start + 1))) return undefined;
    let digits = 0;
    let scale = 0;
    for (let at = start; at <= start + EXACT_DIGITS; at++) {
      const byte = this.#byteAt(at);
      if (isDigit(byte)) {
        digits = digits * 10 + (byte - 0x30);
        scale *= 10;
      } else if (byte === Byte.Point && scale === 0) scale = 1;
      else if ((byte | 0x20) === 0x65 || (byte | 0x20) === 0x78) break;
      else {
        this.#at = at;
        return scale === 0 ? digits : digits / scale;
      }
    }
    return undefined;
  }

  #isAtInvalidNumber(): boolean {
    INVALID_NUMBER.lastIndex = this.#at;
    return INVALID_NUMBER.test(this.#text);
  }

  #anyNumber(expected: string): number {
    const isRefused = !this.#settings.decodesInvalidNumbers && this.#isAtInvalidNumber();
    const numeral = isRefused ? '' : numeralAt(this.#text, this.#at);
    if (numeral === '') throw this.#fault(expected, 'invalid number', this.#at);
    this.#at += numeral.length;
    return numeralValue(numeral);
  }

  /** The text from here up to a quote, a backslash or the end. */
  #plainText(): string {
    const bytes = this.#bytes;
    const start = this.#at;
    let at = start;
    for (let byte = bytes[at]; byte !== Byte.Quote && byte !== Byte.Backslash && byte !== Byte.End; )
      byte = bytes[++at];
    this.#at = at;
    return this.#text.slice(start, at);
  }

  #string(expected: string): string {
    this.#at++;
    const plain = this.#plainText();
    const result = this.#byteAt(this.#at) === Byte.Quote ? plain : this.#restOfString(plain, expected);
    this.#at++;
    return result;
  }

  #restOfString(start: string, expected: string): string {
    const result = new TextBuilder(this.#memory);
    result.add(start);
    for (let byte = this.#byteAt(this.#at); byte !== Byte.Quote; byte = this.#byteAt(this.#at)) {
      if (byte === Byte.End) throw this.#fault(expected, 'unexpected end of string', this.#at);
      result.add(this.#escape(expected));
      result.add(this.#plainText());
    }
    return result.finish();
  }

  #escape(expected: string): string {
    const letter = this.#text[this.#at + 1] ?? '';
    const simple = ESCAPES[letter];
    if (simple !== undefined) {
      this.#at += 2;
      return simple;
    }
    UNICODE_ESCAPE.lastIndex = this.#at;
    const match = UNICODE_ESCAPE.exec(this.#text);
    if (match === null) throw this.#fault(expected, `invalid ${letter === 'u' ? 'unicode ' : ''}escape code`, this.#at);
    this.#at += match[0].length;
    const units = match.slice(1).flatMap((digits) => (digits === undefined ? [] : Number.parseInt(digits, 16)));
    return Buffer.from(String.fromCharCode(...units)).toString('latin1');
  }
}
