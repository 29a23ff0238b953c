import type { Runtime } from '../runtime.ts';
import { LuaTable } from '../table.ts';
import type { LuaFunction, LuaValue } from '../values.ts';

/** A library's functions and constants. A function must be marked with `suspending` if it can return null. */
export type Library = Readonly<Record<string, LuaFunction | LuaValue>>;

/** Marks a native function that calls Lua code or pauses. Calls to the others compile to less. */
export function suspending(runtime: Runtime, fn: LuaFunction): LuaFunction {
  runtime.natives.set(fn, true);
  return fn;
}

export function tableOfLibrary(runtime: Runtime, library: Library): LuaTable {
  return addLibrary(runtime, LuaTable.sized(0, Object.keys(library).length), library);
}

export function addLibrary(runtime: Runtime, table: LuaTable, library: Library): LuaTable {
  for (const [name, member] of Object.entries(library)) {
    if (typeof member === 'function' && !runtime.natives.has(member)) runtime.natives.set(member, false);
    table.set(name, member);
  }
  return table;
}
