/** Where a command's keys are among its arguments, in the terms of Redis's key specifications. */
import { parseInt64 } from '@cinnabar/bytes';
import type { Arguments } from '../dispatch/arguments.ts';

type Use = 'RO' | 'RW' | 'OW' | 'RM' | 'not_key';

/** How the command uses the key, then any of: access, update, insert, delete, variable_flags, incomplete. */
export type KeyFlags = Use | `${Use} ${string}`;

export interface KeySpec {
  readonly flags: KeyFlags;
  readonly begin:
    | { readonly type: 'index'; readonly index: number }
    | { readonly type: 'keyword'; readonly keyword: string; readonly startfrom: number }
    | { readonly type: 'unknown' };
  readonly find:
    | { readonly type: 'range'; readonly lastkey: number; readonly keystep: number; readonly limit: number }
    | { readonly type: 'keynum'; readonly keynumidx: number; readonly firstkey: number; readonly keystep: number }
    | { readonly type: 'unknown' };
}

export interface KeyUse {
  /** The key's place in the arguments. */
  readonly index: number;
  readonly flags: KeyFlags;
}

interface Extent {
  /** Relative to the first key; a negative one counts from the end of the arguments. */
  readonly last?: number;
  readonly step?: number;
  /** With a `last` of -1, takes only the first half (2) or third (3) of the remaining arguments. */
  readonly limit?: number;
}

function range({ last = 0, step = 1, limit = 0 }: Extent): KeySpec['find'] {
  return { type: 'range', lastkey: last, keystep: step, limit };
}

/** One key at `index`, or with an extent, several from there on. */
export function keyAt(index: number, flags: KeyFlags, extent: Extent = {}): KeySpec {
  return { flags, begin: { type: 'index', index }, find: range(extent) };
}

/** The argument at `index` says how many keys follow it. */
export function keysCountedAt(index: number, flags: KeyFlags, step = 1): KeySpec {
  return { flags, begin: { type: 'index', index }, find: { type: 'keynum', keynumidx: 0, firstkey: 1, keystep: step } };
}

/** Keys after a keyword, which is sought from `startfrom` on, or backwards if that is negative. */
export function keyAfter(keyword: string, startfrom: number, flags: KeyFlags, extent: Extent = {}): KeySpec {
  return { flags, begin: { type: 'keyword', keyword, startfrom }, find: range(extent) };
}

/** Keys that only the declaration's `findKeys` can find. */
export function keysElsewhere(flags: KeyFlags): KeySpec {
  return { flags, begin: { type: 'unknown' }, find: { type: 'unknown' } };
}

const NOT_FOUND = -1;

function beginOf({ begin }: KeySpec, args: Arguments): number {
  if (begin.type !== 'keyword') return begin.type === 'index' ? begin.index : NOT_FOUND;
  const keyword = begin.keyword.toLowerCase();
  const step = Math.sign(begin.startfrom);
  for (let i = step > 0 ? begin.startfrom : args.count + begin.startfrom; i > 0 && i < args.count - 1; i += step) {
    if (args.is(i, keyword)) return i + 1;
  }
  return NOT_FOUND;
}

/** The keys that `specs` describe, or undefined if the arguments do not fit them. */
export function findKeysBySpecs(specs: readonly KeySpec[], args: Arguments): KeyUse[] | undefined {
  const uses: KeyUse[] = [];
  for (const spec of specs) {
    const { find, flags } = spec;
    let first = beginOf(spec, args);
    if (first === NOT_FOUND || find.type === 'unknown') continue;
    let last: number;
    if (find.type === 'keynum') {
      const count = first + find.keynumidx < args.count ? parseInt64(args.at(first + find.keynumidx)) : undefined;
      if (typeof count !== 'number' || count < 0) return undefined;
      first += find.firstkey;
      last = first + (count - 1) * find.keystep;
    } else if (find.lastkey >= 0) last = first + find.lastkey;
    else last = first + Math.floor((args.count - first) / (find.limit || 1)) + find.lastkey;
    if (last >= args.count) return undefined;
    for (let index = first; index <= last; index += find.keystep) uses.push({ index, flags });
  }
  return uses;
}

/** The first, last and step of the keys at fixed places, as COMMAND gives them; zeros if there are none. */
export function fixedKeyRange(specs: readonly KeySpec[]): {
  first: number;
  last: number;
  step: number;
  isAll: boolean;
} {
  const result = { first: 0, last: 0, step: 0, isAll: true };
  for (const { begin, find, flags } of specs) {
    if (flags.includes('incomplete')) result.isAll = false;
    if (begin.type !== 'index' || find.type !== 'range' || (result.first !== 0 && begin.index !== result.last + 1)) {
      result.isAll = false;
      continue;
    }
    result.first ||= begin.index;
    result.last = find.lastkey < 0 ? find.lastkey : begin.index + find.lastkey;
    result.step = find.keystep;
  }
  return result;
}

export function keyCountAt(specs: readonly KeySpec[]): number {
  const begin = specs.find(({ find }) => find.type === 'keynum')?.begin;
  return begin?.type === 'index' ? begin.index : 0;
}
