import { formatGeneral } from '@cinnabar/bytes';
import { ScriptError } from '../errors.ts';
import type { MemoryGuard } from '../memory.ts';
import { metamethod } from '../operators.ts';
import { LuaTable } from '../table.ts';
import { isTruthy, JSON_NULL, type LuaValue, typeName } from '../values.ts';
import { ARRAY_MARK, type JsonSettings, MAX_JSON_DEPTH } from './json-settings.ts';

export const BUFFER_BYTES = 16 * 1024;
const QUOTE = 0x22;
const COMMA = 0x2c;

/** For each byte, its escape, or nothing if it stands for itself. */
const ESCAPES = Array.from({ length: 256 }, (_, byte) => {
  if (byte === 0x2f) return '\\/';
  if (byte === 0x7f) return '\\u007f';
  return byte < 0x20 || byte === QUOTE || byte === 0x5c ? JSON.stringify(String.fromCharCode(byte)).slice(1, -1) : '';
});
const IS_ESCAPED = Uint8Array.from(ESCAPES, (text) => (text === '' ? 0 : 1));

function refusal(value: LuaValue, reason: string): ScriptError {
  return new ScriptError(`Cannot serialise ${typeName(value)}: ${reason}`);
}

/** Writes to a buffer of fixed size, and moves that to a string whenever it fills. */
export class JsonEncoder {
  readonly #memory: MemoryGuard;
  readonly #bytes: Buffer;
  #length = 0;
  #flushed = '';

  /** `scratch` has `BUFFER_BYTES`. */
  constructor(memory: MemoryGuard, scratch: Buffer) {
    this.#bytes = scratch;
    this.#memory = memory;
  }

  encode(value: LuaValue, settings: JsonSettings): string {
    try {
      this.#value(value, settings, 0);
      this.#flush();
      return this.#memory.settle(this.#flushed);
    } finally {
      this.#length = 0;
      this.#flushed = '';
    }
  }

  #flush(): void {
    this.#memory.reserve(this.#length);
    this.#flushed += this.#bytes.toString('latin1', 0, this.#length);
    this.#length = 0;
  }

  #byte(byte: number): void {
    if (this.#length === BUFFER_BYTES) this.#flush();
    this.#bytes[this.#length++] = byte;
  }

  /** `text` is short, and needs no escapes. */
  #word(text: string): void {
    if (this.#length + text.length > BUFFER_BYTES) this.#flush();
    const bytes = this.#bytes;
    const start = this.#length;
    for (let i = 0; i < text.length; i++) bytes[start + i] = text.charCodeAt(i);
    this.#length = start + text.length;
  }

  #string(text: string): void {
    const { length } = text;
    const bytes = this.#bytes;
    const start = this.#length + 1;
    if (start + length >= BUFFER_BYTES) return this.#anyString(text);
    let escapes = 0;
    for (let i = 0; i < length; i++) {
      const byte = text.charCodeAt(i) & 0xff;
      escapes |= IS_ESCAPED[byte]!;
      bytes[start + i] = byte;
    }
    if (escapes !== 0) return this.#anyString(text);
    bytes[start - 1] = bytes[start + length] = QUOTE;
    this.#length = start + length + 1;
  }

  #anyString(text: string): void {
    this.#byte(QUOTE);
    for (let i = 0; i < text.length; i++) {
      const byte = text.charCodeAt(i);
      if (IS_ESCAPED[byte] === 0) this.#byte(byte);
      else this.#word(ESCAPES[byte]!);
    }
    this.#byte(QUOTE);
  }

  #number(value: number, { encodesInvalidNumbers, precision }: JsonSettings): void {
    if (Number.isFinite(value) || encodesInvalidNumbers === true) this.#word(formatGeneral(value, precision));
    else if (encodesInvalidNumbers === 'null') this.#word('null');
    else throw refusal(value, 'must not be NaN or Inf');
  }

  #value(value: LuaValue, settings: JsonSettings, depth: number): void {
    if (typeof value === 'string') this.#string(value);
    else if (typeof value === 'number') this.#number(value, settings);
    else if (typeof value === 'boolean') this.#word(value ? 'true' : 'false');
    else if (value instanceof LuaTable) this.#table(value, settings, depth + 1);
    else if (value === undefined || value === JSON_NULL) this.#word('null');
    else throw refusal(value, 'type not supported');
  }

  #table(table: LuaTable, settings: JsonSettings, depth: number): void {
    if (depth > Math.min(settings.encodeDepth, MAX_JSON_DEPTH)) {
      throw new ScriptError(`Cannot serialise, excessive nesting (${depth})`);
    }
    const length = arrayLength(table, settings);
    if (length < 0) return this.#object(table, settings, depth);
    this.#byte(0x5b);
    for (let index = 1; index <= length; index++) {
      if (index > 1) this.#byte(COMMA);
      this.#value(table.get(index), settings, depth);
    }
    this.#byte(0x5d);
  }

  #object(table: LuaTable, settings: JsonSettings, depth: number): void {
    this.#byte(0x7b);
    for (let at = table.advance(0); at !== 0; ) {
      const key = table.keyAt(at);
      if (typeof key === 'string') this.#string(key);
      else if (typeof key === 'number') {
        this.#byte(QUOTE);
        this.#number(key, settings);
        this.#byte(QUOTE);
      } else throw refusal(key, 'table key must be a number or string');
      this.#byte(0x3a);
      this.#value(table.valueAt(at), settings, depth);
      at = table.advance(at);
      if (at !== 0) this.#byte(COMMA);
    }
    this.#byte(0x7d);
  }
}

/** -1 if the table is to be an object. */
function arrayLength(table: LuaTable, settings: JsonSettings): number {
  if (isTruthy(metamethod(table, ARRAY_MARK))) return table.length();
  if (typeof table.keyAt(table.advance(0)) !== 'number') return -1;
  const { count, highestIndex } = table.census();
  if (highestIndex <= 0) return -1;
  const { sparseRatio, sparseSafeLength, convertsSparse } = settings;
  if (sparseRatio === 0 || highestIndex <= count * sparseRatio || highestIndex <= sparseSafeLength) return highestIndex;
  if (!convertsSparse) throw refusal(table, 'excessively sparse array');
  return -1;
}
