/** From Lua source to a function that can be called. */
import { LuaError } from '../errors.ts';
import { SLOT_BYTES } from '../memory.ts';
import {
  arithmetic,
  callable,
  concat,
  equals,
  forBound,
  getField,
  getIndex,
  join,
  lengthOf,
  lessOrEqual,
  lessThan,
  modulo,
  power,
  setField,
  setIndex,
  spreadable,
} from '../operators.ts';
import type { Runtime } from '../runtime.ts';
import type { Chunk, Resumer } from '../site.ts';
import { LuaTable } from '../table.ts';
import { first, isList, type LuaFunction, type LuaValue, listOf, NO_VALUES, upToNul } from '../values.ts';
import { compileMain } from './functions.ts';
import { CompileError } from './lexer.ts';
import { parse } from './parser.ts';
import { type CompileOptions, Unit } from './unit.ts';

/** Globals are read-only and scripts share nothing, so one that names none of these can never have a metamethod. */
const WAYS_TO_METAMETHODS = ['setmetatable', '_G', 'load', 'loadstring'];

/** The sizes of the buffers in which Lua builds a chunk's label, for errors while running and while compiling. */
const RUNTIME_LABEL_SIZE = 60;
const COMPILE_LABEL_SIZE = 80;

/** About the memory that compiling takes. */
const BYTES_PER_SOURCE_BYTE = 8;
const BYTES_PER_TOKEN = 300;

/** All that generated code can reach, besides the runtime, its constants and its sites. */
const SUPPORT = {
  LuaTable,
  NO_VALUES,
  arithmetic,
  callable,
  concat,
  equals,
  first,
  forBound,
  getField,
  getIndex,
  isList,
  join,
  lengthOf,
  lessOrEqual,
  lessThan,
  listOf,
  modulo,
  power,
  setField,
  setIndex,
  spreadable,
  argTable(values: LuaValue[]): LuaTable {
    const table = LuaTable.sized(values.length, 1);
    table.setItems(0, values);
    table.set('n', values.length);
    return table;
  },
  buildRecord(size: number, keys: string[], values: LuaValue[]): LuaTable {
    const table = LuaTable.sized(0, size);
    for (let i = 0; i < keys.length; i++) table.set(keys[i], values[i]);
    return table;
  },
  /** Items that end with a call or `...` may be thousands, at the fuel of one. */
  counted(runtime: Runtime, items: LuaValue[]): LuaValue[] {
    runtime.memory.reserve(items.length * SLOT_BYTES);
    return items;
  },
};

/** Throws a `LuaError` with Lua's message if the source does not compile. */
export function compile(runtime: Runtime, source: string, name: string, options: CompileOptions): LuaFunction {
  runtime.memory.reserve(source.length * BYTES_PER_SOURCE_BYTE);
  let resumers: Record<number, Resumer> | undefined;
  const chunk: Chunk = {
    runtime,
    name,
    label: labelOf(name, RUNTIME_LABEL_SIZE),
    resumerOf(functionId) {
      resumers ??= build(chunk, source, options, true).resumers;
      return resumers[functionId]!;
    },
  };
  try {
    return build(chunk, source, options, false).main;
  } catch (thrown) {
    const error = thrown instanceof RangeError ? new CompileError(1, 'chunk has too many syntax levels') : thrown;
    if (!(error instanceof CompileError)) throw error;
    throw new LuaError(`${labelOf(name, COMPILE_LABEL_SIZE)}:${error.line}: ${error.message}`);
  }
}

function build(chunk: Chunk, source: string, options: CompileOptions, wantsResumers: boolean) {
  const { main, globalNames, tokenCount } = parse(source, chunk.runtime.memory);
  if (!wantsResumers) chunk.runtime.memory.reserve(tokenCount * BYTES_PER_TOKEN);
  const hasMetamethods =
    options.isExposed || options.isStepped || WAYS_TO_METAMETHODS.some((name) => globalNames.has(name));
  const unit = new Unit(chunk, options, hasMetamethods, wantsResumers);
  compileMain(unit, main);
  const code = `'use strict';const {${Object.keys(SUPPORT)}}=support${unit.constants.map((_, i) => `,k${i}=K[${i}]`).join('')};
${unit.declarations.join('\n')}
return {main:f${main.id},resumers:{${unit.resumers}}}`;
  const instantiate = new Function('support', 'rt', 'K', 'S', code);
  return instantiate(SUPPORT, chunk.runtime, unit.constants, unit.sites) as {
    main: LuaFunction;
    resumers: Record<number, Resumer>;
  };
}

/** "=text" and "@file" stand for themselves; any other name is taken to be the source. */
function labelOf(chunkName: string, size: number): string {
  const name = upToNul(chunkName);
  if (name.startsWith('=')) return name.slice(1, size);
  if (name.startsWith('@')) return name.length > size - 7 ? `...${name.slice(8 - size)}` : name.slice(1);
  const shown = name.slice(0, size - 17).split(/[\r\n]/, 1)[0]!;
  return `[string "${shown}${shown.length < name.length ? '...' : ''}"]`;
}
