import { slotOf } from '@cinnabar/bytes';
import { type Arguments, type KeyUse, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { DataCall } from '../shared/call.ts';
import { KeyPattern } from './key-pattern.ts';

const OPTIONS = keywords('asc', 'desc', 'alpha', 'limit', 'store', 'by', 'get');
const ARGUMENT_COUNTS = { asc: 0, desc: 0, alpha: 0, limit: 2, store: 1, by: 1, get: 1 };

export interface SortOptions {
  isDescending: boolean;
  isAlphabetic: boolean;
  /** False after a BY that names no keys. */
  isSorted: boolean;
  offset: number;
  /** Negative for all. */
  count: number;
  by: KeyPattern | undefined;
  readonly gets: KeyPattern[];
  /** The index of STORE's key. */
  targetAt: number | undefined;
}

/** A hash tag with nothing special before its end, which puts all of a pattern's keys in one slot. */
const FIXED_TAG = /^[^*?[\\{]*\{[^*?[\\}]+\}/;

/** The keys that a pattern reads are not among the arguments, where ACL and a cluster would check them. */
function patternAt(call: DataCall, index: number, option: 'BY' | 'GET'): KeyPattern {
  const text = call.args.text(index);
  const pattern = new KeyPattern(text);
  if (option === 'GET' ? text === '#' : !pattern.hasStar) return pattern;
  if (
    call.kernel.mode === 'cluster' &&
    !(FIXED_TAG.test(text) && slotOf(call.args.at(index)) === slotOf(call.args.at(1)))
  ) {
    throw new ReplyError(
      `ERR ${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
    );
  }
  if (!call.kernel.acl.mayReadAllKeys(call)) {
    throw new ReplyError(`ERR ${option} option of SORT denied due to insufficient ACL permissions.`);
  }
  return pattern;
}

export function parseSortOptions(call: DataCall, mayStore: boolean): SortOptions {
  const { args } = call;
  const options: SortOptions = {
    isDescending: false,
    isAlphabetic: false,
    isSorted: true,
    offset: 0,
    count: -1,
    by: undefined,
    gets: [],
    targetAt: undefined,
  };
  for (let i = 2; i < args.count; i++) {
    const option = args.lookUp(i, OPTIONS);
    if (option === undefined || i + ARGUMENT_COUNTS[option] >= args.count) throw SYNTAX_ERROR;
    if (option === 'alpha') options.isAlphabetic = true;
    else if (option === 'asc' || option === 'desc') options.isDescending = option === 'desc';
    else if (option === 'get') options.gets.push(patternAt(call, ++i, 'GET'));
    else if (option === 'by') {
      options.by = patternAt(call, ++i, 'BY');
      options.isSorted &&= options.by.hasStar;
    } else if (option === 'limit') {
      options.offset = args.integer(++i);
      options.count = args.integer(++i);
    } else if (mayStore) options.targetAt = ++i;
    else throw SYNTAX_ERROR;
  }
  return options;
}

/** The source, and the key of the last STORE. Unknown options are passed over, as they are for the handler to refuse. */
export function findSortKeys(args: Arguments): KeyUse[] {
  const uses: KeyUse[] = [{ index: 1, flags: 'RO access' }];
  for (let i = 2; i < args.count - 1; i++) {
    const option = args.lookUp(i, OPTIONS);
    if (option === 'store') uses[1] = { index: i + 1, flags: 'OW update' };
    if (option !== undefined) i += ARGUMENT_COUNTS[option];
  }
  return uses;
}
