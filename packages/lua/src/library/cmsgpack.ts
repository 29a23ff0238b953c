/** `cmsgpack`: MessagePack without its binary and extension types. A string is any bytes. */
import { ArgumentError, LuaError, ScriptError } from '../errors.ts';
import { type MemoryGuard, TABLE_BYTES } from '../memory.ts';
import type { Runtime } from '../runtime.ts';
import { LuaTable } from '../table.ts';
import type { LuaValue } from '../values.ts';
import { type Arguments, longAt, MAX_NATIVE_VALUES, stringAt } from './arguments.ts';
import { decodeFloat, decodeInteger, encodeFloat, encodeInteger } from './binary.ts';
import type { Library } from './natives.ts';
import { Shapes } from './shapes.ts';
import { TextBuilder } from './text-builder.ts';

/** A table nested deeper is packed as nil, which also ends a cycle. */
const MAX_PACK_DEPTH = 16;
const MAX_UNPACK_DEPTH = 1000;

/** The first byte of each type. A `Fixed` one holds its value or size in its low bits; wider types follow each other. */
const enum Tag {
  FixedMap = 0x80,
  FixedArray = 0x90,
  FixedString = 0xa0,
  Nil = 0xc0,
  False = 0xc2,
  True = 0xc3,
  Float32 = 0xca,
  Float64 = 0xcb,
  Unsigned8 = 0xcc,
  Signed8 = 0xd0,
  Signed64 = 0xd3,
  String8 = 0xd9,
  Array16 = 0xdc,
  Map16 = 0xde,
  FixedNegative = 0xe0,
}

const byte = String.fromCharCode;

/** Uses the narrowest type that fits, starting from the one of `size` bytes that `tag` stands for. */
function narrowest(tag: number, size: number, value: number): string {
  const fits = value < 0 ? -value <= 2 ** (size * 8 - 1) : value < 2 ** (size * 8);
  return fits ? byte(tag) + encodeInteger(value, size) : narrowest(tag + 1, size * 2, value);
}

function packNumber(value: number): string {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
    return Math.fround(value) === value
      ? byte(Tag.Float32) + encodeFloat(value, 4)
      : byte(Tag.Float64) + encodeFloat(value, 8);
  }
  if (value >= -32 && value < 0x80) return byte(value & 0xff);
  return narrowest(value < 0 ? Tag.Signed8 : Tag.Unsigned8, 1, value);
}

function packValue(result: TextBuilder, value: LuaValue, depth: number): void {
  if (typeof value === 'string') {
    result.add(value.length < 32 ? byte(Tag.FixedString | value.length) : narrowest(Tag.String8, 1, value.length));
    result.add(value);
  } else if (typeof value === 'number') result.add(packNumber(value));
  else if (typeof value === 'boolean') result.add(byte(value ? Tag.True : Tag.False));
  else if (value instanceof LuaTable && depth < MAX_PACK_DEPTH) packTable(result, value, depth + 1);
  else result.add(byte(Tag.Nil));
}

function packTable(result: TextBuilder, table: LuaTable, depth: number): void {
  const { count, highestIndex } = table.census();
  if (highestIndex === count) {
    result.add(count < 16 ? byte(Tag.FixedArray | count) : narrowest(Tag.Array16, 2, count));
    for (let index = 1; index <= count; index++) packValue(result, table.get(index), depth);
    return;
  }
  result.add(count < 16 ? byte(Tag.FixedMap | count) : narrowest(Tag.Map16, 2, count));
  for (let at = table.advance(0); at !== 0; at = table.advance(at)) {
    packValue(result, table.keyAt(at), depth);
    packValue(result, table.valueAt(at), depth);
  }
}

class Unpacker {
  at: number;
  readonly #data: string;
  readonly #memory: MemoryGuard;
  readonly #shapes: Shapes;

  constructor(memory: MemoryGuard, shapes: Shapes, data: string, at: number) {
    this.#shapes = shapes;
    this.#memory = memory;
    this.#data = data;
    this.at = at;
  }

  value(depth: number): LuaValue {
    const tag = this.#data.charCodeAt(this.#take(1));
    if (tag < Tag.FixedMap) return tag;
    if (tag < Tag.FixedArray) return this.#table(tag - Tag.FixedMap, true, depth);
    if (tag < Tag.FixedString) return this.#table(tag - Tag.FixedArray, false, depth);
    if (tag < Tag.Nil) return this.#string(tag - Tag.FixedString);
    if (tag === Tag.Nil) return undefined;
    if (tag === Tag.False || tag === Tag.True) return tag === Tag.True;
    if (tag >= Tag.FixedNegative) return tag - 0x100;
    if (tag >= Tag.Array16) return this.#table(this.#integer(2 << (tag & 1), false), tag >= Tag.Map16, depth);
    if (tag >= Tag.String8) return this.#string(this.#integer(1 << (tag - Tag.String8), false));
    if (tag < Tag.Float32 || tag > Tag.Signed64) throw new ScriptError('Bad data format in input.');
    const size = 1 << (tag & 3);
    if (tag <= Tag.Float64) return decodeFloat(this.#data, this.#take(size), size);
    // The C library reads even an unsigned 64-bit integer as signed.
    return this.#integer(size, tag >= Tag.Signed8 || size === 8);
  }

  /** Gives where the bytes start. */
  #take(size: number): number {
    this.at += size;
    if (this.at > this.#data.length) throw new ScriptError('Missing bytes in input.');
    return this.at - size;
  }

  #integer(size: number, isSigned: boolean): number {
    return decodeInteger(this.#data, this.#take(size), size, isSigned);
  }

  #string(length: number): string {
    return this.#data.slice(this.#take(length), this.at);
  }

  #table(count: number, isMap: boolean, depth: number): LuaTable {
    if (depth === MAX_UNPACK_DEPTH) throw new ScriptError('stack overflow (in function mp_decode_to_lua_array)');
    this.#memory.reserve(TABLE_BYTES);
    const values: LuaValue[] = [];
    let shape = this.#shapes.root;
    /** Takes over from `values` at the first entry that does not fit a plain list or a shape. */
    let table: LuaTable | undefined;
    for (let index = 1; index <= count; index++) {
      const key = isMap ? this.value(depth + 1) : index;
      const value = this.value(depth + 1);
      if (key === undefined || Number.isNaN(key))
        throw new LuaError(`table index is ${key === undefined ? 'nil' : 'NaN'}`);
      this.#memory.reserve(16);
      const isPlain = table === undefined && value !== undefined && index <= LuaTable.MAX_ITEMS;
      const next = isPlain && typeof key === 'string' ? this.#shapes.after(shape, key) : undefined;
      if (isMap ? next !== undefined : isPlain) {
        shape = next ?? shape;
        values.push(value);
      } else {
        table ??= isMap ? shape.instantiate(values) : LuaTable.sequence(values);
        table.set(key, value);
      }
    }
    return table ?? (isMap ? shape.instantiate(values) : LuaTable.sequence(values));
  }
}

/** With a limit or an offset, the values come after the offset at which it stopped, or -1 if that is the end. */
function unpack(memory: MemoryGuard, shapes: Shapes, args: Arguments, limit: number, offset: number): LuaValue[] {
  const data = stringAt(args, 0);
  if (offset < 0 || limit < 0) {
    throw new ScriptError(`Invalid request to unpack with offset of ${offset | 0} and limit of ${data.length}.`);
  }
  if (offset > data.length)
    throw new ScriptError(`Start offset ${offset | 0} greater than input length ${data.length}.`);
  const isWhole = limit === 0 && offset === 0;
  const unpacker = new Unpacker(memory, shapes, data, offset);
  const values: LuaValue[] = [];
  while (unpacker.at < data.length && (isWhole || values.length < limit)) {
    if (values.length + 1 >= MAX_NATIVE_VALUES) {
      throw new ScriptError('stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)');
    }
    values.push(unpacker.value(0));
  }
  return isWhole ? values : [unpacker.at === data.length ? -1 : unpacker.at, ...values];
}

export function cmsgpackLibrary({ memory }: Runtime): Library {
  const shapes = new Shapes();
  return {
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
    pack(...args) {
      if (args.length === 0) throw new ArgumentError(-1, 'MessagePack pack needs input.');
      if (args.length * 2 > MAX_NATIVE_VALUES) throw new ArgumentError(-1, 'Too many arguments for MessagePack pack.');
      const result = new TextBuilder(memory);
      for (const value of args) packValue(result, value, 0);
      return result.finish();
    },
    unpack: (...args) => unpack(memory, shapes, args, 0, 0),
    unpack_one: (...args) => unpack(memory, shapes, args, 1, longAt(args, 1, 0)),
    unpack_limit: (...args) => unpack(memory, shapes, args, longAt(args, 1), longAt(args, 2, 0)),
  };
}
