/** `struct`: packs values as C lays them out on a 64-bit little-endian machine. */
import { ArgumentError, ScriptError } from '../errors.ts';
import { toLong, toNumber, toUnsignedLong } from '../numbers.ts';
import type { Runtime } from '../runtime.ts';
import { type LuaValue, upToNul } from '../values.ts';
import { type Arguments, longAt, MAX_NATIVE_VALUES, numberAt, stringAt } from './arguments.ts';
import { decodeFloat, decodeInteger, encodeFloat, encodeInteger } from './binary.ts';
import type { Library } from './natives.ts';
import { TextBuilder } from './text-builder.ts';

const SIZES: Readonly<Record<string, number>> = { b: 1, B: 1, h: 2, H: 2, l: 8, L: 8, T: 8, f: 4, d: 8, x: 1, s: 0 };
const MAX_INTEGER_SIZE = 32;
const DEFAULT_ALIGNMENT = 8;

interface Field {
  readonly type: string;
  readonly size: number;
  readonly isBigEndian: boolean;
  /** The most that it is aligned to. */
  readonly alignment: number;
}

/** `ignored` matches the unknown options that are let pass. */
function* fieldsOf(args: Arguments, ignored?: RegExp): Generator<Field> {
  let isBigEndian = false;
  let alignment = 1;
  for (const [option, sized, digits] of upToNul(stringAt(args, 0)).matchAll(/([ciI!])(\d*)|./gs)) {
    const type = sized ?? option;
    const count = digits ? Number(digits) : undefined;
    if (count !== undefined && count >= 2 ** 31) throw new ScriptError('integral size overflow');
    if (type === '!') {
      alignment = count ?? DEFAULT_ALIGNMENT;
      if (!Number.isInteger(Math.log2(alignment))) throw new ScriptError(`alignment ${alignment} is not a power of 2`);
    } else if (type === '>' || type === '<') isBigEndian = type === '>';
    else if (type === 'c') yield { type, size: count ?? 1, isBigEndian, alignment: 1 };
    else if (sized !== undefined || type in SIZES) {
      const size = SIZES[type] ?? count ?? 4;
      if (size > MAX_INTEGER_SIZE)
        throw new ScriptError(`integral size ${size} is larger than limit of ${MAX_INTEGER_SIZE}`);
      yield { type, size, isBigEndian, alignment };
    } else if (type !== ' ' && !ignored?.test(type)) throw new ArgumentError(0, `invalid format option '${type}'`);
  }
}

function paddingBefore({ size, alignment }: Field, offset: number): number {
  const boundary = Math.min(size, alignment);
  return size === 0 ? 0 : (boundary - (offset & (boundary - 1))) & (boundary - 1);
}

function inByteOrder({ isBigEndian }: Field, bytes: string): string {
  return isBigEndian ? bytes : [...bytes].reverse().join('');
}

function packField(field: Field, args: Arguments, index: number): string {
  const { type, size } = field;
  if (type === 's') return `${stringAt(args, index)}\0`;
  if (type === 'c') {
    const text = stringAt(args, index);
    if (text.length < size) throw new ArgumentError(index + 1, 'string too short');
    return size === 0 ? text : text.slice(0, size);
  }
  const value = numberAt(args, index);
  if (type === 'f' || type === 'd') return inByteOrder(field, encodeFloat(value, size));
  return inByteOrder(field, encodeInteger(value >= 2 ** 63 ? Number(toUnsignedLong(value)) : toLong(value), size));
}

function unpack(args: Arguments): LuaValue[] {
  stringAt(args, 0);
  const data = stringAt(args, 1);
  let at = longAt(args, 2, 1) - 1;
  if (at === -1) throw new ArgumentError(2, 'offset must be 1 or greater');
  const values: LuaValue[] = [];
  const take = (size: number): string => {
    if (at < 0 || !(size >= 0 && at + size <= data.length)) throw new ArgumentError(1, 'data string too short');
    at += size;
    return data.slice(at - size, at);
  };
  for (const field of fieldsOf(args)) {
    const { type, size } = field;
    at += paddingBefore(field, at);
    const bytes = take(size);
    if (values.length + args.length + 2 > MAX_NATIVE_VALUES) throw new ScriptError('stack overflow (too many results)');
    if (type === 's') {
      const end = data.indexOf('\0', at);
      if (end < 0) throw new ScriptError('unfinished string in data');
      values.push(take(end + 1 - at).slice(0, -1));
    } else if (type === 'c' && size === 0) {
      const length = toNumber(values.pop());
      if (length === undefined) throw new ScriptError("format 'c0' needs a previous size");
      values.push(take(Number(toUnsignedLong(length))));
    } else if (type === 'c') values.push(bytes);
    else if (type === 'f' || type === 'd') values.push(decodeFloat(inByteOrder(field, bytes), 0, size));
    else if (type !== 'x') values.push(decodeInteger(inByteOrder(field, bytes), 0, size, type >= 'a'));
  }
  return [...values, at + 1];
}

export function structLibrary({ memory }: Runtime): Library {
  return {
    pack(...args) {
      const result = new TextBuilder(memory);
      // The C library has a nil of its own after the arguments, and reports that when it runs out.
      const values = args.length === 0 ? args : [...args, undefined];
      let length = 0;
      let index = 1;
      for (const field of fieldsOf(values)) {
        const padding = '\0'.repeat(paddingBefore(field, length));
        const bytes = padding + (field.type === 'x' ? '\0' : packField(field, values, index++));
        result.add(bytes);
        length += bytes.length;
      }
      return result.finish();
    },
    unpack: (...args) => unpack(args),
    size(...args) {
      let length = 0;
      for (const field of fieldsOf(args, /[a-z\d]/i)) {
        if (field.type === 's') throw new ArgumentError(0, "option 's' has no fixed size");
        if (field.type === 'c' && field.size === 0) throw new ArgumentError(0, "option 'c0' has no fixed size");
        length += paddingBefore(field, length) + field.size;
      }
      return length;
    },
  };
}
