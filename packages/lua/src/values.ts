/** How Lua's values look in JavaScript: nil is `undefined`, and a string holds one byte in each character. */
import type { LuaTable } from './table.ts';

/** A value that is equal only to itself. */
interface Identified {
  /** Stands in for the pointer that Lua prints and hashes. Chosen when first needed. */
  address?: number | undefined;
}

export interface LuaObject extends Identified {
  readonly type: 'table' | 'thread' | 'userdata';
}

export interface LuaFunction extends Identified {
  (...args: LuaValue[]): Outcome;
}

export type LuaValue = undefined | boolean | number | string | LuaFunction | LuaTable | LuaObject;

/** What a function returns: one value as itself, or any number of them as an array that nobody may change. */
export type Results = LuaValue | readonly LuaValue[];

/** The results of a call, or null if it was suspended; see runtime.ts. */
export type Outcome = Results | null;

export const NO_VALUES: readonly LuaValue[] = [];

/** The only userdata that a script can meet. */
export const JSON_NULL: LuaObject = { type: 'userdata', address: 0 };

export const isList = Array.isArray as (results: Outcome) => results is readonly LuaValue[];

export function first(results: Results): LuaValue {
  return isList(results) ? results[0] : results;
}

export function listOf(results: Results): readonly LuaValue[] {
  return isList(results) ? results : [results];
}

export function isTruthy(value: LuaValue): boolean {
  return value !== undefined && value !== false;
}

export function typeName(value: LuaValue): string {
  if (typeof value === 'object') return value.type;
  return value === undefined ? 'nil' : typeof value;
}

export function addressOf(value: Identified): number {
  value.address ??= 2 ** 47 + Math.floor(Math.random() * 2 ** 47);
  return value.address;
}

/** The part of `text` that C would see. */
export function upToNul(text: string): string {
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}
