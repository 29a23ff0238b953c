import { internalize } from '../compiler/lexer.ts';
import { LuaTable } from '../table.ts';
import type { LuaValue } from '../values.ts';

const MOST_SHAPES = 4096;
const MOST_KEYS = 64;
const LONGEST_KEY = 64;
const MOST_BRANCHES = 8;

/** Bytes to look for, compared four at a time. Whatever is searched must have three spare bytes after its end. */
export class Word {
  readonly length: number;
  readonly #whole: number[] = [];
  readonly #rest: number;
  readonly #restMask: number;

  constructor(text: string) {
    const bytes = Buffer.from(`${text}\0\0\0\0`, 'latin1');
    this.length = text.length;
    for (let at = 0; at + 4 <= text.length; at += 4) this.#whole.push(bytes.readInt32LE(at));
    this.#rest = bytes.readInt32LE(text.length & ~3);
    this.#restMask = (1 << (8 * (text.length & 3))) - 1;
  }

  /** It has no NUL, so it stops at the one that ends the text. */
  isAt(view: DataView, start: number): boolean {
    const whole = this.#whole;
    for (let i = 0; i < whole.length; i++) if (view.getInt32(start + 4 * i, true) !== whole[i]) return false;
    return (view.getInt32(start + 4 * whole.length, true) & this.#restMask) === this.#rest;
  }
}

/**
 * A sequence of keys that decoded objects have had. Documents repeat their keys, so a decoder can guess each from the
 * one before, which spares it a string and a hash, and can copy a table's layout rather than grow it key by key.
 */
export class Shape {
  /** The last key. */
  readonly key: string;
  /** That key and its closing quote, for JSON, whose decoder makes shapes only of keys with no escapes. */
  readonly keyBytes: Word;
  readonly branches: Shape[] = [];
  readonly #keys: readonly string[];
  #template: LuaTable | undefined = undefined;
  #positions: number[] = [];

  constructor(keys: readonly string[] = []) {
    this.#keys = keys;
    this.key = keys.at(-1) ?? '';
    this.keyBytes = new Word(`${this.key}"`);
  }

  /** Undefined if that would make too large or too bushy a shape. */
  extend(key: string): Shape | undefined {
    if (this.#keys.length === MOST_KEYS || key.length > LONGEST_KEY || this.branches.length === MOST_BRANCHES) {
      return undefined;
    }
    const shape = new Shape([...this.#keys, internalize(key)]);
    this.branches.push(shape);
    return shape;
  }

  /** The table that setting these keys in turn would give. */
  instantiate(values: readonly LuaValue[]): LuaTable {
    if (values.length === 0) return new LuaTable();
    const table = (this.#template ?? this.#layOut()).cloneNodes();
    for (let i = 0; i < values.length; i++) table.replaceAt(this.#positions[i]!, values[i]);
    return table;
  }

  #layOut(): LuaTable {
    const template = new LuaTable();
    for (const key of this.#keys) template.set(key, true);
    this.#positions = this.#keys.map((key) => template.positionOf(key)!);
    this.#template = template;
    return template;
  }
}

export class Shapes {
  root = new Shape();
  #count = 0;

  /** The shape that has `key` after those of `shape`, if there is room for it. */
  after(shape: Shape, key: string): Shape | undefined {
    const { branches } = shape;
    for (let i = 0; i < branches.length; i++) if (branches[i]!.key === key) return branches[i];
    return this.extend(shape, key);
  }

  /** Starts afresh when it has grown large, or when new kinds of document keep finding no room. */
  extend(shape: Shape, key: string): Shape | undefined {
    if (++this.#count > MOST_SHAPES) {
      this.root = new Shape();
      this.#count = 0;
    }
    return shape.extend(key);
  }
}
