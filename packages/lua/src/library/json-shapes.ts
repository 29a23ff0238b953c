import { internalize } from '../compiler/lexer.ts';
import { LuaTable } from '../table.ts';
import type { LuaValue } from '../values.ts';

const MOST_SHAPES = 4096;
const MOST_KEYS = 64;
const LONGEST_KEY = 64;
const MOST_BRANCHES = 8;

export function bytesOf(text: string): number[] {
  return [...Buffer.from(text, 'latin1')];
}

/**
 * A sequence of keys that JSON objects have had. Documents repeat their keys, so the decoder can guess each from the
 * one before, which spares it a string and a hash, and can copy a table's layout rather than grow it key by key.
 */
export class Shape {
  /** The last key, which has no byte that JSON escapes. */
  readonly key: string;
  /** That key and its closing quote. */
  readonly keyBytes: readonly number[];
  readonly branches: Shape[] = [];
  readonly #keys: readonly string[];
  #template: LuaTable | undefined = undefined;
  #positions: number[] = [];

  constructor(keys: readonly string[] = []) {
    this.#keys = keys;
    this.key = keys.at(-1) ?? '';
    this.keyBytes = bytesOf(`${this.key}"`);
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

  /** Starts afresh when it has grown large, or when new kinds of document keep finding no room. */
  extend(shape: Shape, key: string): Shape | undefined {
    if (++this.#count > MOST_SHAPES) {
      this.root = new Shape();
      this.#count = 0;
    }
    return shape.extend(key);
  }
}
