/**
 * Lua's table: an array part for the keys 1 to `capacity`, and a hash part whose collisions are chained inside it.
 *
 * Scripts can see the layout. It decides the order of `pairs` (so of the keys in `cjson.encode`) and the value of `#`
 * when there are holes, and Lua 5.1 has no random seed. So the hash functions, the choice of a free node and the sizes
 * after a rehash are all Lua's own.
 *
 * `nodes` holds four slots for each node:  | key | value | hash | offset of the next node in the chain, or -1 |
 * A removed entry keeps its key and has a nil value, which lets a traversal carry on past it.
 */
import { ScriptError } from './errors.ts';
import { addressOf, type LuaObject, type LuaValue } from './values.ts';

const VALUE = 1;
const HASH = 2;
const NEXT = 3;
const NODE_SIZE = 4;
const END = -1;

/** Both are set by the largest array that V8 keeps in one piece. */
const MAX_ARRAY_BITS = 26;
const MAX_NODES = 2 ** 23;

// Shared by every table that lacks the part, and never written.
const NO_ITEMS: LuaValue[] = [];
const NO_NODES = emptyNodes(1);

const DOUBLE = new Float64Array(1);
const DOUBLE_HALVES = new Int32Array(DOUBLE.buffer);

export function hashString(text: string): number {
  let hash = text.length;
  for (let at = hash - 1; at >= 0; at--) hash ^= ((hash << 5) + (hash >>> 2) + text.charCodeAt(at)) | 0;
  return hash;
}

function hashOf(key: NonNullable<LuaValue>): number {
  if (typeof key === 'string') return hashString(key);
  if (typeof key === 'boolean') return key ? 1 : 0;
  if (typeof key !== 'number') return addressOf(key) | 0;
  DOUBLE[0] = key + 0; // Turns -0 into 0.
  return (DOUBLE_HALVES[0]! + DOUBLE_HALVES[1]!) | 0;
}

/** The node at which the chain for this key starts. */
function homeOf(nodes: LuaValue[], key: LuaValue, hash: number): number {
  if (typeof key !== 'number') return (hash << 2) & (nodes.length - NODE_SIZE);
  return ((hash >>> 0) % (((nodes.length >> 2) - 1) | 1)) << 2;
}

function emptyNodes(count: number): LuaValue[] {
  const nodes = new Array<LuaValue>(count * NODE_SIZE);
  nodes[0] = undefined;
  for (let node = 0; node < nodes.length; node += NODE_SIZE) {
    nodes[node + HASH] = 0;
    nodes[node + NEXT] = END;
  }
  return nodes;
}

/** The base-2 logarithm, rounded up. */
function bitsFor(count: number): number {
  return 32 - Math.clz32(count - 1);
}

function isArrayKey(key: LuaValue): key is number {
  return typeof key === 'number' && (key | 0) === key && key > 0 && key <= 1 << MAX_ARRAY_BITS;
}

export class LuaTable implements LuaObject {
  static readonly MAX_ITEMS = 1 << MAX_ARRAY_BITS;

  /** The array part as far as it has been filled. */
  items = NO_ITEMS;
  private capacity = 0;
  /** How many of `items` are nil. With none, `#` and rehashing need not look at them. */
  private holes = 0;
  private nodes = NO_NODES;
  /** Every node from this offset on has had a key. */
  private freeBelow = 0;
  metatable: LuaTable | undefined = undefined;
  /** Scripts may not change it. The methods here do not check. */
  isFrozen = false;
  address: number | undefined = undefined;

  /** A table with room for so many list items and other entries. */
  static sized(itemCount: number, entryCount: number): LuaTable {
    const table = new LuaTable();
    if (itemCount > 0) table.adopt([], itemCount);
    table.replaceNodes(entryCount);
    return table;
  }

  /** A table that takes over `items`, of which none is nil, laid out as if they had been appended one by one. */
  static sequence(items: LuaValue[]): LuaTable {
    const table = new LuaTable();
    if (items.length > 0) table.adopt(items, 1 << bitsFor(items.length));
    return table;
  }

  /** A table that takes over `items`, as the constructor `{a, b, c}` lays it out. */
  static list(items: LuaValue[], capacity: number): LuaTable {
    const table = new LuaTable();
    table.adopt(items, Math.max(capacity, items.length));
    for (let i = 0; i < items.length; i++) if (items[i] === undefined) table.holes++;
    return table;
  }

  static of(fields: Readonly<Record<string, LuaValue>>): LuaTable {
    const table = new LuaTable();
    for (const key in fields) table.set(key, fields[key]);
    return table;
  }

  get type(): 'table' {
    return 'table';
  }

  /** Whether it has a hash part. If not, all that it holds is in `items`. */
  get hasNodes(): boolean {
    return this.nodes !== NO_NODES;
  }

  get(key: LuaValue): LuaValue {
    if (typeof key === 'number') {
      const index = key | 0;
      if (index === key && index > 0 && index <= this.items.length) return this.items[index - 1];
    }
    return this.nodes === NO_NODES ? undefined : this.getFromNodes(key);
  }

  getField(key: string, hash: number): LuaValue {
    const node = this.findField(key, hash);
    return node === END ? undefined : this.nodes[node + VALUE];
  }

  set(key: LuaValue, value: LuaValue): void {
    if (typeof key === 'number' && value !== undefined && this.holes === 0) {
      const { items } = this;
      const index = key | 0;
      if (index === key && index > 0 && index <= this.capacity && index <= items.length + 1) {
        items[index - 1] = value;
        return;
      }
    }
    this.setAny(key, value);
  }

  setField(key: string, hash: number, value: LuaValue): void {
    const node = this.findField(key, hash);
    if (node === END) this.insert(key, hash, value);
    else this.nodes[node + VALUE] = value;
  }

  /** Sets the keys after `offset` to `values`, in the array part. */
  setItems(offset: number, values: readonly LuaValue[]): void {
    const end = offset + values.length;
    if (end > this.capacity) this.resize(end, this.hasNodes ? this.nodes.length / NODE_SIZE : 0);
    for (let i = 0; i < values.length; i++) this.setItem(offset + i, values[i]);
  }

  /** Lua's `#`: some index that holds a value while the next does not. */
  length(): number {
    const { length } = this.items;
    return this.holes === 0 && (length < this.capacity || this.nodes === NO_NODES) ? length : this.searchBorder();
  }

  /**
   * The first position after `position` that holds a value, or 0 if there is none. A traversal starts from 0. The
   * positions up to `capacity` are the array part's keys, and the nodes follow.
   */
  advance(position: number): number {
    const { items, nodes, capacity } = this;
    for (let i = position; i < items.length; i++) if (items[i] !== undefined) return i + 1;
    for (let i = Math.max(position - capacity, 0); i * NODE_SIZE < nodes.length; i++) {
      if (nodes[i * NODE_SIZE + VALUE] !== undefined) return capacity + i + 1;
    }
    return 0;
  }

  keyAt(position: number): LuaValue {
    return position <= this.capacity ? position : this.nodes[(position - this.capacity - 1) * NODE_SIZE];
  }

  valueAt(position: number): LuaValue {
    const { capacity } = this;
    return position <= capacity ? this.items[position - 1] : this.nodes[(position - capacity - 1) * NODE_SIZE + VALUE];
  }

  *entries(): Generator<[key: LuaValue, value: LuaValue]> {
    for (let at = this.advance(0); at !== 0; at = this.advance(at)) yield [this.keyAt(at), this.valueAt(at)];
  }

  /** Undefined if the table has never had the key. */
  positionOf(key: NonNullable<LuaValue>): number | undefined {
    if (isArrayKey(key) && key <= this.capacity) return key;
    const node = this.find(key, hashOf(key));
    return node === END ? undefined : this.capacity + node / NODE_SIZE + 1;
  }

  /** How many entries it has, and its highest key if all keys are positive integers, or else -1. */
  census(): { count: number; highestIndex: number } {
    if (this.nodes === NO_NODES && this.holes === 0)
      return { count: this.items.length, highestIndex: this.items.length };
    let count = 0;
    let highestIndex = 0;
    for (let at = this.advance(0); at !== 0; at = this.advance(at)) {
      const key = this.keyAt(at);
      const isIndex = highestIndex >= 0 && typeof key === 'number' && (key | 0) === key && key > 0;
      highestIndex = isIndex ? Math.max(highestIndex, key) : -1;
      count++;
    }
    return { count, highestIndex };
  }

  /** A copy of a table that has only a hash part. */
  cloneNodes(): LuaTable {
    const table = new LuaTable();
    table.nodes = this.nodes.slice();
    table.freeBelow = this.freeBelow;
    return table;
  }

  /** Replaces a value in a table that has only a hash part. */
  replaceAt(position: number, value: LuaValue): void {
    this.nodes[(position - 1) * NODE_SIZE + VALUE] = value;
  }

  /** Makes this table read-only for scripts, and all that it leads to. */
  freeze(): this {
    if (this.isFrozen) return this;
    this.isFrozen = true;
    this.metatable?.freeze();
    for (const [, value] of this.entries()) if (value instanceof LuaTable) value.freeze();
    return this;
  }

  private adopt(items: LuaValue[], capacity: number): void {
    this.items = items;
    this.capacity = capacity;
  }

  private findField(key: string, hash: number): number {
    const { nodes } = this;
    let node = (hash << 2) & (nodes.length - NODE_SIZE);
    do {
      if (nodes[node + HASH] === hash && nodes[node] === key) break;
      node = nodes[node + NEXT] as number;
    } while (node !== END);
    return node;
  }

  /** Apart from `findField`, so that each comparison sees one type of key. */
  private find(key: LuaValue, hash: number): number {
    if (typeof key === 'string') return this.findField(key, hash);
    const { nodes } = this;
    let node = homeOf(nodes, key, hash);
    while (node !== END && (nodes[node + HASH] !== hash || nodes[node] !== key)) node = nodes[node + NEXT] as number;
    return node;
  }

  private getFromNodes(key: LuaValue): LuaValue {
    if (key === undefined) return undefined;
    const node = this.find(key, hashOf(key));
    return node === END ? undefined : this.nodes[node + VALUE];
  }

  private setAny(key: LuaValue, value: LuaValue): void {
    if (typeof key === 'string') return this.setField(key, hashString(key), value);
    if (isArrayKey(key) && key <= this.capacity) return this.setItem(key - 1, value);
    if (key === undefined) throw new ScriptError('table index is nil');
    if (Number.isNaN(key)) throw new ScriptError('table index is NaN');
    const hash = hashOf(key);
    const node = this.find(key, hash);
    if (node === END) this.insert(key, hash, value);
    else this.nodes[node + VALUE] = value;
  }

  private setItem(index: number, value: LuaValue): void {
    const { items } = this;
    if (index >= items.length) {
      if (value === undefined) return;
      this.holes += index - items.length;
      while (items.length < index) items.push(undefined);
      items.push(value);
    } else if (value === undefined && this.holes === 0 && index === items.length - 1) {
      items.pop();
    } else {
      this.holes += (value === undefined ? 1 : 0) - (items[index] === undefined ? 1 : 0);
      items[index] = value;
    }
  }

  private insert(key: LuaValue, hash: number, value: LuaValue): void {
    const { nodes } = this;
    let node = homeOf(nodes, key, hash);
    if (nodes[node + VALUE] !== undefined || nodes === NO_NODES) {
      let free = this.freeBelow - NODE_SIZE;
      while (free >= 0 && nodes[free] !== undefined) free -= NODE_SIZE;
      if (free < 0) {
        this.rehash(key);
        return this.place(key, hash, value);
      }
      this.freeBelow = free;
      let previous = homeOf(nodes, nodes[node], nodes[node + HASH] as number);
      if (previous === node) {
        nodes[free + NEXT] = nodes[node + NEXT];
        nodes[node + NEXT] = free;
        node = free;
      } else {
        // The occupant belongs to another chain, so it is the one to move.
        while (nodes[previous + NEXT] !== node) previous = nodes[previous + NEXT] as number;
        nodes[previous + NEXT] = free;
        for (let slot = 0; slot < NODE_SIZE; slot++) nodes[free + slot] = nodes[node + slot];
        nodes[node + NEXT] = END;
      }
    }
    nodes[node] = key;
    nodes[node + VALUE] = value;
    nodes[node + HASH] = hash;
  }

  /** Adds a key that the table does not have. */
  private place(key: LuaValue, hash: number, value: LuaValue): void {
    if (isArrayKey(key) && key <= this.capacity) this.setItem(key - 1, value);
    else this.insert(key, hash, value);
  }

  /** Makes room for `newKey`. The array part becomes the largest power of two that would be more than half full. */
  private rehash(newKey: LuaValue): void {
    const { items, nodes } = this;
    let total = items.length - this.holes + 1;
    const candidates = isArrayKey(newKey) ? [newKey] : [];
    for (let node = 0; node < nodes.length; node += NODE_SIZE) {
      if (nodes[node + VALUE] === undefined) continue;
      total++;
      const key = nodes[node];
      if (isArrayKey(key)) candidates.push(key);
    }
    if (items.length === 0 && candidates.length === 0) return this.resize(0, total);

    const possible = items.length - this.holes + candidates.length;
    let capacity = 0;
    let inArray = 0;
    let count = 0;
    const countsByBits = countByBits(candidates, bitsFor(possible) + 1);
    for (let bits = 0, size = 1; size >> 1 < possible; bits++, size *= 2) {
      const added = countsByBits[bits]! + this.countItems(size >> 1, size);
      count += added;
      if (added > 0 && count > size >> 1) {
        capacity = size;
        inArray = count;
      }
    }
    this.resize(capacity, total - inArray);
  }

  private countItems(from: number, to: number): number {
    const end = Math.min(to, this.items.length);
    if (this.holes === 0) return Math.max(end - from, 0);
    let count = 0;
    for (let i = from; i < end; i++) if (this.items[i] !== undefined) count++;
    return count;
  }

  private resize(capacity: number, entryCount: number): void {
    const { items, nodes } = this;
    this.replaceNodes(entryCount);
    this.adopt(items === NO_ITEMS && capacity > 0 ? [] : items, capacity);
    if (capacity < items.length) {
      for (const [i, value] of items.splice(capacity).entries()) {
        if (value === undefined) this.holes--;
        else this.setAny(capacity + i + 1, value);
      }
    }
    for (let node = nodes.length - NODE_SIZE; node >= 0; node -= NODE_SIZE) {
      const value = nodes[node + VALUE];
      if (value !== undefined) this.place(nodes[node], nodes[node + HASH] as number, value);
    }
  }

  private replaceNodes(entryCount: number): void {
    if (entryCount > MAX_NODES) throw new ScriptError('table overflow');
    this.nodes = entryCount === 0 ? NO_NODES : emptyNodes(1 << bitsFor(entryCount));
    this.freeBelow = entryCount === 0 ? 0 : this.nodes.length;
  }

  private searchBorder(): number {
    let present = 0;
    let absent = this.capacity;
    if (absent === 0 || this.get(absent) !== undefined) {
      present = absent++;
      for (; this.get(absent) !== undefined; absent *= 2) {
        present = absent;
        if (absent >= 2 ** 30) return this.countFromStart();
      }
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  private countFromStart(): number {
    let count = 0;
    while (this.get(count + 1) !== undefined) count++;
    return count;
  }
}

/** How many of `keys` need exactly 0, 1, ... `mostBits` bits. */
function countByBits(keys: number[], mostBits: number): number[] {
  const counts: number[] = [];
  for (let bits = 0; bits <= mostBits; bits++) counts.push(0);
  for (const key of keys) if (bitsFor(key) <= mostBits) counts[bitsFor(key)]!++;
  return counts;
}
