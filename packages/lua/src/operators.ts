/**
 * What compiled code calls for Lua's operators: the common cases of indexing, and the uncommon cases of the rest.
 * A result of null means that a metamethod was suspended.
 */
import { LuaError, READ_ONLY_MESSAGE, ScriptError } from './errors.ts';
import { LONGEST_LAZY_STRING, SLOT_BYTES } from './memory.ts';
import { formatNumber, toNumber, toText } from './numbers.ts';
import type { Runtime } from './runtime.ts';
import type { Naming, Site } from './site.ts';
import { hashString, LuaTable } from './table.ts';
import { first, isTruthy, type LuaFunction, type LuaValue, type Results, typeName } from './values.ts';

const MAX_METATABLE_CHAIN = 100;
/** Twice what `unpack` can give. Arguments live on the JavaScript stack. */
const MAX_ARGUMENTS = 16_000;
const INDEX_HASH = hashString('__index');

export const ARITHMETIC = {
  __add: (a: number, b: number) => a + b,
  __sub: (a: number, b: number) => a - b,
  __mul: (a: number, b: number) => a * b,
  __div: (a: number, b: number) => a / b,
  __mod: modulo,
  __pow: power,
  __unm: (a: number) => -a,
};

export function modulo(a: number, b: number): number {
  // The integer form gives the same, and by a constant it needs no division.
  return (a | 0) === a && (b | 0) === b && a >= 0 && b > 0 ? (a | 0) % (b | 0) : a - Math.floor(a / b) * b;
}

/** C's `pow`, which differs from JavaScript's when the base is 1 or -1. */
export function power(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY) ? 1 : base ** exponent;
}

export function metatableOf(runtime: Runtime, value: LuaValue): LuaTable | undefined {
  if (value instanceof LuaTable) return value.metatable;
  return typeof value === 'string' ? runtime.stringMetatable : undefined;
}

/** Strings have only `__index`, which is dealt with apart. */
export function metamethod(value: LuaValue, event: string): LuaValue {
  return value instanceof LuaTable ? value.metatable?.get(event) : undefined;
}

function fail(site: Site | undefined, message: string): LuaError {
  return new ScriptError(message).placeAt(site);
}

function typeError(site: Site | undefined, action: string, value: LuaValue, naming: Naming | undefined): LuaError {
  const type = `a ${typeName(value)} value`;
  return fail(site, `attempt to ${action} ${naming ? `${naming.kind} '${naming.name}' (${type})` : type}`);
}

/** What to call in place of a value that is not a function. */
export function callable(value: LuaValue, site: Site | undefined, naming?: Naming): LuaFunction {
  if (typeof value === 'function') return value;
  const handler = metamethod(value, '__call');
  if (typeof handler !== 'function') throw typeError(site, 'call', value, naming);
  return (...args) => handler(value, ...args);
}

/** Checks a list of values that is about to be spread into a call, and takes its room on the stack and the heap. */
export function spreadable(values: readonly LuaValue[], site: Site): readonly LuaValue[] {
  if (values.length > MAX_ARGUMENTS) throw fail(site, 'stack overflow');
  const { runtime } = site.chunk;
  runtime.room -= values.length >> 6;
  runtime.memory.reserve(values.length * SLOT_BYTES);
  return values;
}

function invoke<T>(
  runtime: Runtime,
  site: Site | undefined,
  convert: (results: Results) => T,
  handler: LuaValue,
  ...args: LuaValue[]
): T | null {
  const { room, site: outerSite } = runtime;
  runtime.room = room - 2;
  runtime.site = site;
  const outcome = callable(handler, site)(...args);
  runtime.room = room;
  runtime.site = outerSite;
  return outcome === null ? runtime.hold(convert as (results: Results) => Results) : convert(outcome);
}

const truthOf = (results: Results): boolean => isTruthy(first(results));
const falsityOf = (results: Results): boolean => !truthOf(results);

export function getField(object: LuaValue, key: string, hash: number, site: Site): LuaValue | null {
  if (object instanceof LuaTable) {
    const value = object.getField(key, hash);
    if (value !== undefined || object.metatable === undefined) return value;
  }
  return getInheritedField(object, key, hash, site);
}

function getInheritedField(object: LuaValue, key: string, hash: number, site: Site): LuaValue | null {
  const { runtime } = site.chunk;
  if (typeof object === 'string') return runtime.stringMethods.getField(key, hash);
  const parent = object instanceof LuaTable ? object.metatable?.getField('__index', INDEX_HASH) : undefined;
  return (parent instanceof LuaTable ? parent.getField(key, hash) : undefined) ?? index(runtime, object, key, site);
}

export function getIndex(object: LuaValue, key: LuaValue, site: Site): LuaValue | null {
  if (object instanceof LuaTable) {
    const value = object.get(key);
    if (value !== undefined || object.metatable === undefined) return value;
  }
  return index(site.chunk.runtime, object, key, site);
}

/** `object[key]` in full. */
export function index(runtime: Runtime, object: LuaValue, key: LuaValue, site: Site | undefined): LuaValue | null {
  let current = object;
  for (let step = 0; step < MAX_METATABLE_CHAIN; step++) {
    const value = current instanceof LuaTable ? current.get(key) : undefined;
    if (value !== undefined) return value;
    const handler = metatableOf(runtime, current)?.getField('__index', INDEX_HASH);
    if (typeof handler === 'function') return invoke(runtime, site, first, handler, current, key);
    if (handler === undefined) {
      if (current instanceof LuaTable) return undefined;
      throw typeError(site, 'index', current, step === 0 ? site?.left : undefined);
    }
    current = handler;
  }
  throw fail(site, 'loop in gettable');
}

function isPlainTable(value: LuaValue): value is LuaTable {
  return value instanceof LuaTable && value.metatable === undefined && value.isFrozen === false;
}

export function setField(object: LuaValue, key: string, hash: number, value: LuaValue, site: Site): unknown {
  return isPlainTable(object) ? object.setField(key, hash, value) : assign(object, key, value, site);
}

export function setIndex(object: LuaValue, key: LuaValue, value: LuaValue, site: Site): unknown {
  // biome-ignore lint/suspicious/noSelfCompare: the cheapest test for NaN on a value of any type.
  return isPlainTable(object) && key !== undefined && key === key
    ? object.set(key, value)
    : assign(object, key, value, site);
}

function assign(object: LuaValue, key: LuaValue, value: LuaValue, site: Site): unknown {
  const { runtime } = site.chunk;
  runtime.site = site;
  let current = object;
  for (let step = 0; step < MAX_METATABLE_CHAIN; step++) {
    if (!(current instanceof LuaTable)) throw typeError(site, 'index', current, step === 0 ? site.left : undefined);
    if (current.isFrozen) throw fail(site, READ_ONLY_MESSAGE);
    const handler = current.get(key) === undefined ? metamethod(current, '__newindex') : undefined;
    // Lua makes a place for the key even when a handler takes the value.
    current.set(key, handler === undefined ? value : undefined);
    if (handler === undefined) return undefined;
    if (typeof handler === 'function') return invoke(runtime, site, first, handler, current, key, value);
    current = handler;
  }
  throw fail(site, 'loop in settable');
}

/** The table for native code to change. */
export function writable(table: LuaTable): LuaTable {
  if (table.isFrozen) throw new LuaError(READ_ONLY_MESSAGE);
  return table;
}

export function arithmetic(event: keyof typeof ARITHMETIC, a: LuaValue, b: LuaValue, site: Site): LuaValue | null {
  const left = toNumber(a);
  const right = toNumber(b);
  if (left !== undefined && right !== undefined) return ARITHMETIC[event](left, right);
  const handler = metamethod(a, event) ?? metamethod(b, event);
  if (handler !== undefined) return invoke(site.chunk.runtime, site, first, handler, a, b);
  const action = 'perform arithmetic on';
  throw left === undefined ? typeError(site, action, a, site.left) : typeError(site, action, b, site.right);
}

export function lengthOf(value: LuaValue, site: Site): number {
  if (value instanceof LuaTable) return value.length();
  if (typeof value === 'string') return value.length;
  throw typeError(site, 'get length of', value, site.left);
}

/** `a .. b` inside a longer chain of `..`. */
export function join(a: LuaValue, b: LuaValue, site: Site): LuaValue | null {
  const left = typeof a === 'number' ? formatNumber(a) : a;
  const right = typeof b === 'number' ? formatNumber(b) : b;
  return typeof left === 'string' && typeof right === 'string' ? left + right : joinObjects(a, b, site);
}

/** `a .. b` where that completes the chain. */
export function concat(a: LuaValue, b: LuaValue, site: Site): LuaValue | null {
  const result = join(a, b, site);
  return typeof result === 'string' && result.length > LONGEST_LAZY_STRING ? materialize(result, site) : result;
}

function materialize(text: string, site: Site): string {
  const { runtime } = site.chunk;
  runtime.site = site;
  runtime.fuel -= text.length >> 6;
  return runtime.memory.settle(text);
}

function joinObjects(a: LuaValue, b: LuaValue, site: Site): LuaValue | null {
  const handler = metamethod(a, '__concat') ?? metamethod(b, '__concat');
  if (handler !== undefined) return invoke(site.chunk.runtime, site, first, handler, a, b);
  const action = 'concatenate';
  throw toText(a) === undefined ? typeError(site, action, a, site.left) : typeError(site, action, b, site.right);
}

/** Comparisons use a handler only if both sides have the same one. */
function sharedMetamethod(a: LuaValue, b: LuaValue, event: string): LuaValue {
  const handler = metamethod(a, event);
  return handler === metamethod(b, event) ? handler : undefined;
}

export function equals(a: LuaValue, b: LuaValue, site: Site): boolean | null {
  if (a === b) return true;
  const handler = sharedMetamethod(a, b, '__eq');
  return handler !== undefined && invoke(site.chunk.runtime, site, truthOf, handler, a, b);
}

function orderError(a: LuaValue, b: LuaValue, site: Site | undefined): LuaError {
  const [left, right] = [typeName(a), typeName(b)];
  // Lua tells types apart by the third letter of their names, so it takes a thread for a string.
  return fail(site, `attempt to compare ${left[2] === right[2] ? `two ${left} values` : `${left} with ${right}`}`);
}

export function lessThan(runtime: Runtime, a: LuaValue, b: LuaValue, site: Site | undefined): boolean | null {
  if (typeof a === 'number' && typeof b === 'number') return a < b;
  if (typeof a === 'string' && typeof b === 'string') return a < b;
  const handler = sharedMetamethod(a, b, '__lt');
  if (handler === undefined) throw orderError(a, b, site);
  return invoke(runtime, site, truthOf, handler, a, b);
}

/** For operands that are not both numbers. */
export function lessOrEqual(runtime: Runtime, a: LuaValue, b: LuaValue, site: Site): boolean | null {
  if (typeof a === 'string' && typeof b === 'string') return a <= b;
  const handler = sharedMetamethod(a, b, '__le');
  if (handler !== undefined) return invoke(runtime, site, truthOf, handler, a, b);
  const opposite = sharedMetamethod(a, b, '__lt');
  if (opposite === undefined) throw orderError(a, b, site);
  return invoke(runtime, site, falsityOf, opposite, b, a);
}

export function forBound(value: LuaValue, role: string, site: Site): number {
  const bound = toNumber(value);
  if (bound === undefined) throw fail(site, `'for' ${role} must be a number`);
  return bound;
}
