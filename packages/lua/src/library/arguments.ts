/** How native functions read their arguments. Indexes count from 0. */
import { ArgumentError } from '../errors.ts';
import { toLong, toNumber, toText } from '../numbers.ts';
import { LuaTable } from '../table.ts';
import { type LuaFunction, type LuaValue, typeName } from '../values.ts';

export type Arguments = readonly LuaValue[];

/** The most values that Lua lets a native function hold, its arguments included. */
export const MAX_NATIVE_VALUES = 8000;

function wrongType(args: Arguments, index: number, expected: string): never {
  const got = index < args.length ? typeName(args[index]) : 'no value';
  throw new ArgumentError(index, `${expected} expected, got ${got}`);
}

export function anyAt(args: Arguments, index: number): LuaValue {
  if (index >= args.length) throw new ArgumentError(index, 'value expected');
  return args[index];
}

export function numberAt(args: Arguments, index: number): number {
  return toNumber(args[index]) ?? wrongType(args, index, 'number');
}

export function stringAt(args: Arguments, index: number, fallback?: string): string {
  const value = args[index];
  return (value === undefined ? fallback : toText(value)) ?? wrongType(args, index, 'string');
}

/** As C's `long`. */
export function longAt(args: Arguments, index: number, fallback?: number): number {
  return fallback !== undefined && args[index] === undefined ? fallback : toLong(numberAt(args, index));
}

/** As C's `int`, which keeps the low 32 bits. */
export function intAt(args: Arguments, index: number, fallback?: number): number {
  return longAt(args, index, fallback) | 0;
}

export function tableAt(args: Arguments, index: number): LuaTable {
  const value = args[index];
  return value instanceof LuaTable ? value : wrongType(args, index, 'table');
}

export function functionAt(args: Arguments, index: number): LuaFunction {
  const value = args[index];
  return typeof value === 'function' ? value : wrongType(args, index, 'function');
}

export function optionAt<T extends string>(args: Arguments, index: number, options: readonly T[], fallback?: T): T {
  const name = stringAt(args, index, fallback);
  if (!options.includes(name as T)) throw new ArgumentError(index, `invalid option '${name}'`);
  return name as T;
}
