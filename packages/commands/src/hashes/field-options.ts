/** Reading the arguments of the commands that take `FIELDS numfields field...`. Redis words their errors three ways. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import { INT32_MAX } from '@cinnabar/config';
import { type Arguments, type Call, keywords, ReplyError, wrongArgumentCount } from '@cinnabar/kernel';
import { LATEST_FIELD_DEADLINE, NO_DEADLINE } from '@cinnabar/keyspace';
import { invalidExpireTime, TIME_UNITS, type TimeUnit, toDeadline } from '../shared/deadlines.ts';
import { wordsAt } from './lookup.ts';

const NEGATIVE_TIME = new ReplyError('ERR invalid expire time, must be >= 0');
const MISSING_TIME = new ReplyError('ERR missing expire time');
const FIELDS_MISPLACED = new ReplyError('ERR Mandatory argument FIELDS is missing or not at the right position');
const FIELDS_MISSING = new ReplyError('ERR missing FIELDS argument');
const FIELDS_REPEATED = new ReplyError('ERR FIELDS keyword specified multiple times');
const FIELDS_EMPTY = new ReplyError('ERR FIELDS requires at least numfields and one field argument');
const COUNT_NOT_POSITIVE = new ReplyError('ERR Number of fields must be a positive integer');
const COUNT_NOT_ABOVE_ZERO = new ReplyError('ERR Parameter `numFields` should be greater than 0');
const COUNT_INVALID = new ReplyError('ERR invalid number of fields');
const COUNT_MISMATCH = new ReplyError('ERR The `numfields` parameter must match the number of arguments');
const TOO_FEW_FIELDS = new ReplyError('ERR wrong number of arguments');
const SEVERAL_CONDITIONS = new ReplyError('ERR Multiple condition flags specified');
const SEVERAL_EXISTENCE_TESTS = new ReplyError('ERR Only one of FXX or FNX arguments can be specified');

const CONDITIONS = keywords('nx', 'xx', 'gt', 'lt');
const GET_OPTIONS = keywords('ex', 'px', 'exat', 'pxat', 'persist');
const SET_OPTIONS = keywords('ex', 'px', 'exat', 'pxat', 'keepttl', 'fnx', 'fxx');

export const FIELDS_SYNTAX = '(FIELDS numfields:integer field...)';

export type Condition = 'nx' | 'xx' | 'gt' | 'lt';

function unknownArgument(args: Arguments, index: number): ReplyError {
  return new ReplyError(`ERR unknown argument: ${args.excerpt(index)}`);
}

export function fieldDeadlineAt(call: Call, index: number, unit: TimeUnit): number {
  const amount = call.args.int64(index);
  if (amount < 0) throw NEGATIVE_TIME;
  const deadline = toDeadline(call, amount, unit);
  // A Valkey master allows later ones.
  if (deadline > LATEST_FIELD_DEADLINE && !call.client.isReplaying) throw invalidExpireTime(call);
  // The epoch itself would read as no deadline.
  return Math.max(Math.min(Number(deadline), LATEST_FIELD_DEADLINE), NO_DEADLINE + 1);
}

/** For a command that has nothing but the fields after its key. */
export function onlyFields(args: Arguments): Slice[] {
  if (!args.is(2, 'fields')) throw FIELDS_MISPLACED;
  if (args.integerIn(3, 1, INT64_MAX, COUNT_NOT_POSITIVE) !== args.count - 4) throw COUNT_MISMATCH;
  return wordsAt(args, 4, args.count);
}

/** The words that follow the keyword at `index` and its count, `width` to each field. */
function countedWords(args: Arguments, index: number, width: number, badCount: ReplyError): Slice[] {
  const end = index + 2 + width * args.integerIn(index + 1, 1, INT32_MAX, badCount);
  if (end > args.count) throw TOO_FEW_FIELDS;
  return wordsAt(args, index + 2, end);
}

/** What follows the time of HEXPIRE and its kin, in any order. */
export function expireOptions(args: Arguments): { fields: Slice[]; condition: Condition | undefined } {
  let fields: Slice[] | undefined;
  let condition: Condition | undefined;
  let hasConflict = false;
  for (let i = 3; i < args.count; i++) {
    const option = args.lookUp(i, CONDITIONS);
    if (option !== undefined) {
      hasConflict ||= condition !== undefined && condition !== option;
      condition = option;
      continue;
    }
    if (!args.is(i, 'fields')) throw unknownArgument(args, i);
    if (fields !== undefined) throw FIELDS_REPEATED;
    if (i + 2 >= args.count) throw FIELDS_EMPTY;
    fields = countedWords(args, i, 1, COUNT_NOT_ABOVE_ZERO);
    i += 1 + fields.length;
  }
  if (fields === undefined) throw FIELDS_MISSING;
  if (hasConflict) throw SEVERAL_CONDITIONS;
  return { fields, condition };
}

interface AccessOptions {
  /** The fields; for HSETEX, each is followed by its value. */
  words: Slice[];
  /** A deadline, or the option that takes the place of one. */
  expiry: number | 'persist' | 'keepttl' | undefined;
  existence: 'fnx' | 'fxx' | undefined;
}

/** What follows the key of HGETEX or HSETEX, in any order. */
export function accessOptions(call: Call, access: 'get' | 'set'): AccessOptions {
  const { args } = call;
  const isSet = access === 'set';
  const options: AccessOptions = { words: [], expiry: undefined, existence: undefined };
  for (let i = 2; i < args.count; i++) {
    const option = isSet ? args.lookUp(i, SET_OPTIONS) : args.lookUp(i, GET_OPTIONS);
    if (option === undefined) {
      if (!args.is(i, 'fields')) throw unknownArgument(args, i);
      if (options.words.length > 0) throw FIELDS_REPEATED;
      if (i + 1 === args.count) throw wrongArgumentCount(call.command.name);
      options.words = countedWords(args, i, isSet ? 2 : 1, COUNT_INVALID);
      i += 1 + options.words.length;
    } else if (option === 'fnx' || option === 'fxx') {
      if (options.existence !== undefined) throw SEVERAL_EXISTENCE_TESTS;
      options.existence = option;
    } else if (options.expiry !== undefined) {
      const last = isSet ? 'KEEPTTL' : 'PERSIST';
      throw new ReplyError(`ERR Only one of EX, PX, EXAT, PXAT or ${last} arguments can be specified`);
    } else if (option === 'persist' || option === 'keepttl') options.expiry = option;
    else if (++i === args.count) throw MISSING_TIME;
    else options.expiry = fieldDeadlineAt(call, i, TIME_UNITS[option]);
  }
  if (options.words.length === 0) throw FIELDS_MISSING;
  return options;
}
