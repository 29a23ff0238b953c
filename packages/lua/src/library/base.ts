/** The global functions. */
import { usedHeapBytes } from '@cinnabar/structures';
import { compile } from '../compiler/compile.ts';
import { ArgumentError, LuaError, ScriptError } from '../errors.ts';
import { toNumber, toText, trimmed } from '../numbers.ts';
import { callable, metamethod, metatableOf, writable } from '../operators.ts';
import type { Runtime, Steps } from '../runtime.ts';
import { LuaTable } from '../table.ts';
import {
  addressOf,
  first,
  isList,
  isTruthy,
  type LuaFunction,
  type LuaValue,
  NO_VALUES,
  type Outcome,
  type Results,
  typeName,
  upToNul,
} from '../values.ts';
import {
  type Arguments,
  anyAt,
  functionAt,
  intAt,
  MAX_NATIVE_VALUES,
  optionAt,
  stringAt,
  tableAt,
} from './arguments.ts';
import { type Library, suspending } from './natives.ts';
import { TextBuilder } from './text-builder.ts';

const COLLECTOR_OPTIONS = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'] as const;
const MAX_UNSIGNED_LONG = 2n ** 64n - 1n;

/** What `tostring` gives for a value that has no `__tostring`. */
export function displayText(value: LuaValue): string {
  if (typeof value !== 'object' && typeof value !== 'function') return toText(value) ?? `${value ?? 'nil'}`;
  const address = addressOf(value);
  return `${typeName(value)}: ${address === 0 ? '(nil)' : `0x${address.toString(16)}`}`;
}

/** Calls `fn`. `failure` makes the results out of an error. */
export function protectedCall(
  runtime: Runtime,
  fn: LuaValue,
  args: Arguments,
  failure: (error: LuaError) => Outcome,
): Outcome {
  const { room, site } = runtime;
  let outcome: Outcome;
  try {
    outcome = runtime.call(callable(fn, undefined), ...args);
  } catch (thrown) {
    const error = runtime.caught(thrown);
    runtime.room = room;
    runtime.site = site;
    return failure(error);
  }
  return outcome === null ? runtime.hold(success, failure) : success(outcome);
}

export function success(results: Results): Results {
  return isList(results) ? [true, ...results] : [true, results];
}

/** C's `strtoul`, over the whole of `text`. */
function parseInBase(text: string, base: number): number | undefined {
  const [, sign, digits] = (base === 16 ? /^([+-]?)(?:0x)?(\w+)$/i : /^([+-]?)(\w+)$/).exec(trimmed(text)) ?? [];
  if (digits === undefined) return undefined;
  let value = 0n;
  for (const character of digits) {
    const digit = Number.parseInt(character, base);
    if (Number.isNaN(digit)) return undefined;
    if (value <= MAX_UNSIGNED_LONG) value = value * BigInt(base) + BigInt(digit);
  }
  if (value > MAX_UNSIGNED_LONG) return Number(MAX_UNSIGNED_LONG);
  return Number(BigInt.asUintN(64, sign === '-' ? -value : value));
}

function next(...args: Arguments): Results {
  const table = tableAt(args, 0);
  const key = args[1];
  const position = key === undefined ? 0 : table.positionOf(key);
  if (position === undefined) throw new LuaError("invalid key to 'next'");
  const following = table.advance(position);
  return following === 0 ? undefined : [table.keyAt(following), table.valueAt(following)];
}

function nextItem(...args: Arguments): Results {
  const index = intAt(args, 1) + 1;
  const value = tableAt(args, 0).get(index);
  return value === undefined ? NO_VALUES : [index, value];
}

function loadSource(runtime: Runtime, source: string, name: string): Results {
  runtime.fuel -= 1000 + source.length;
  try {
    return compile(runtime, source, name, { changingGlobals: undefined, isExposed: true, isStepped: false });
  } catch (thrown) {
    return [undefined, runtime.caught(thrown).value];
  }
}

function* loadPieces(runtime: Runtime, reader: LuaFunction, name: string): Steps {
  const source = new TextBuilder(runtime.memory);
  for (;;) {
    const outcome = protectedCall(runtime, reader, NO_VALUES, ({ value }) => [false, value]);
    const [isRead, piece] = (outcome === null ? yield : outcome) as Arguments;
    if (!isRead) return [undefined, piece];
    if (piece === undefined || piece === '') return loadSource(runtime, source.finish(), name);
    const text = toText(piece);
    if (text === undefined) throw new ScriptError('reader function must return a string');
    source.add(text);
  }
}

function handleError(runtime: Runtime, handler: LuaValue, error: LuaError): Outcome {
  const finish = (results: Results): Results => {
    const [isHandled, value] = results as Arguments;
    return [false, isHandled ? value : 'error in error handling'];
  };
  if (typeof handler !== 'function') return finish(NO_VALUES);
  const outcome = protectedCall(runtime, handler, [error.value], () => NO_VALUES);
  return outcome === null ? runtime.hold(finish) : finish(outcome);
}

export function baseLibrary(runtime: Runtime): Library {
  return {
    _VERSION: 'Lua 5.1',
    next,
    pairs: (...args) => [next, tableAt(args, 0), undefined],
    ipairs: (...args) => [nextItem, tableAt(args, 0), 0],
    type: (...args) => typeName(anyAt(args, 0)),
    rawequal: (...args) => anyAt(args, 0) === anyAt(args, 1),
    rawget: (...args) => tableAt(args, 0).get(anyAt(args, 1)),
    rawset(...args) {
      const [table, key, value] = [tableAt(args, 0), anyAt(args, 1), anyAt(args, 2)];
      writable(table);
      if (key === undefined || Number.isNaN(key))
        throw new LuaError(`table index is ${key === undefined ? 'nil' : 'NaN'}`);
      table.set(key, value);
      return table;
    },
    assert(...args) {
      if (isTruthy(anyAt(args, 0))) return args;
      throw new ScriptError(upToNul(stringAt(args, 1, 'assertion failed!')));
    },
    error: suspending(runtime, (...args) => {
      const level = intAt(args, 1, 1);
      const message = toText(args[0]);
      if (message === undefined || level <= 0) throw new LuaError(args[0]);
      if (level === 1) throw new ScriptError(message);
      return runtime.blame(message, level);
    }),
    pcall: suspending(runtime, (...args) =>
      protectedCall(runtime, anyAt(args, 0), args.slice(1), ({ value }) => [false, value]),
    ),
    xpcall: suspending(runtime, (...args) => {
      const handler = anyAt(args, 1);
      return protectedCall(runtime, args[0], NO_VALUES, (error) => handleError(runtime, handler, error));
    }),
    getmetatable(...args) {
      const metatable = metatableOf(runtime, anyAt(args, 0));
      return metatable?.get('__metatable') ?? metatable;
    },
    setmetatable(...args) {
      const table = tableAt(args, 0);
      const metatable = args[1];
      if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
        throw new ArgumentError(1, 'nil or table expected');
      }
      if (metamethod(table, '__metatable') !== undefined) throw new ScriptError('cannot change a protected metatable');
      writable(table).metatable = metatable;
      return table;
    },
    select(...args) {
      const [selector] = args;
      if (typeof selector === 'string' && selector[0] === '#') return args.length - 1;
      const index = intAt(args, 0);
      const start = index < 0 ? args.length + index : index;
      if (start < 1) throw new ArgumentError(0, 'index out of range');
      return args.slice(start);
    },
    unpack(...args) {
      const table = tableAt(args, 0);
      const from = intAt(args, 1, 1);
      const to = intAt(args, 2, table.length());
      if (to - from + 1 + args.length > MAX_NATIVE_VALUES) throw new ScriptError('too many results to unpack');
      const values = [];
      for (let index = from; index <= to; index++) values.push(table.get(index));
      return values;
    },
    tonumber(...args) {
      const base = args.length === 1 ? 10 : intAt(args, 1, 10);
      if (base === 10) return toNumber(anyAt(args, 0));
      const text = stringAt(args, 0);
      if (base < 2 || base > 36) throw new ArgumentError(1, 'base out of range');
      return parseInBase(text, base);
    },
    tostring: suspending(runtime, (...args) => {
      const value = anyAt(args, 0);
      const handler = metamethod(value, '__tostring');
      if (handler === undefined) return displayText(value);
      const outcome = runtime.call(callable(handler, undefined), value);
      return outcome === null ? runtime.hold(first) : first(outcome);
    }),
    loadstring(...args) {
      const source = stringAt(args, 0);
      return loadSource(runtime, source, stringAt(args, 1, source));
    },
    load: suspending(runtime, (...args) => {
      const name = stringAt(args, 1, '=(load)');
      return runtime.runSteps(loadPieces(runtime, functionAt(args, 0), name));
    }),
    gcinfo: () => Math.floor(usedHeapBytes() / 1024),
    // V8 decides when to collect. The answers are those of a Lua whose collector has its default settings.
    collectgarbage(...args) {
      const option = optionAt(args, 0, COLLECTOR_OPTIONS, 'collect');
      intAt(args, 1, 0);
      if (option === 'count') return usedHeapBytes() / 1024;
      return option === 'step' || (option.startsWith('set') ? 200 : 0);
    },
  };
}
