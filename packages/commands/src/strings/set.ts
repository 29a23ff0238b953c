/** Commands that replace whole strings. */
import type { Int64, Slice } from '@cinnabar/bytes';
import { INT32_MAX } from '@cinnabar/config';
import {
  type CommandDeclaration,
  keyAt,
  keysCountedAt,
  keywords,
  ReplyError,
  wrongArgumentCount,
} from '@cinnabar/kernel';
import { dataCommandGroup, Type } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import { deleteAsDel } from '../keys/expire.ts';
import type { DataCall } from '../shared/call.ts';
import { EXPIRATION_SYNTAX, positiveDeadlineAt, TIME_UNITS, type TimeUnit } from '../shared/deadlines.ts';
import { replyString } from './get.ts';
import { StringOptions } from './options.ts';

const command = dataCommandGroup('string');

const SET_OPTIONS = keywords('nx', 'xx', 'ifeq', 'ifne', 'get', 'ex', 'px', 'exat', 'pxat', 'keepttl');
const MSETEX_OPTIONS = keywords('nx', 'xx', 'ex', 'px', 'exat', 'pxat', 'keepttl');
const ACROSS_SHARDS = ['request_policy:multi_shard', 'response_policy:all_succeeded'];
const INVALID_KEY_COUNT = new ReplyError('ERR invalid numkeys value');
const MISSING_PAIRS = new ReplyError('ERR wrong number of key-value pairs');

/** Sets a key that will not expire. The request is its own effect. */
function overwrite({ db }: DataCall, key: Slice, entry: Pointer, value: Slice): void {
  db.notifyReplacing(key, entry, Type.String);
  db.strings.set(key, entry, value, undefined);
  db.changed(key, 'set');
}

/** Sets a key, and states the effect without conditions and with an absolute time. */
function assign(
  call: DataCall,
  key: Slice,
  entry: Pointer,
  value: Slice,
  deadline: Int64 | undefined,
  keepsTtl = false,
): void {
  const { db } = call;
  if (deadline !== undefined && db.keyspace.expiry.isImmediate(deadline)) return deleteAsDel(call, key, entry);
  db.notifyReplacing(key, entry, Type.String);
  db.strings.set(key, entry, value, keepsTtl ? db.deadlineOf(entry) : deadline);
  db.changed(key, 'set');
  if (deadline !== undefined) db.notify(key, 'expire');
  if (!call.isPropagating) return;
  if (deadline !== undefined) call.propagate('SET', key, value, 'PXAT', deadline);
  else if (keepsTtl) call.propagate('SET', key, value, 'KEEPTTL');
  else call.propagate('SET', key, value);
}

function isConditionMet({ db, args }: DataCall, options: StringOptions, entry: Pointer): boolean {
  const { condition, comparison, comparedAt } = options;
  if (comparison !== undefined) {
    const isEqual = entry !== NULL && db.strings.bytesOf(entry).equals(args.at(comparedAt));
    if (isEqual !== (comparison === 'ifeq')) return false;
  }
  return condition === undefined || (entry === NULL) === (condition === 'nx');
}

function setWithOptions(call: DataCall): void {
  const { db, args, reply } = call;
  const key = args.at(1);
  const options = StringOptions.parse(args, 3, SET_OPTIONS);
  const deadline = options.deadline(call);
  if (options.repliesOldValue) replyString(reply, db.strings.find(key));
  const entry = db.write(key);
  const isMet = isConditionMet(call, options, entry);
  if (isMet) assign(call, key, entry, args.at(2), deadline, options.expiration === 'keepttl');
  if (options.repliesOldValue) return;
  if (isMet) reply.ok();
  else reply.null();
}

const set = command({
  name: 'set',
  summary: 'Sets a key to a string, whatever it held, optionally on a condition or with an expiry.',
  syntax: `key value [NX | XX | IFEQ ifeq-value | IFNE ifne-value] [GET] [${EXPIRATION_SYNTAX} | KEEPTTL]`,
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW access update variable_flags')],
  isBrief: true,
  findKeys(args) {
    const readsValue = (i: number): boolean => args.is(i, 'get') || args.is(i, 'ifeq') || args.is(i, 'ifne');
    for (let i = 3; i < args.count; i++) if (readsValue(i)) return [{ index: 1, flags: 'RW access update' }];
    return [{ index: 1, flags: 'OW update' }];
  },
  run(call) {
    const { db, args, reply } = call;
    if (args.count > 3) return setWithOptions(call);
    const key = args.at(1);
    overwrite(call, key, db.write(key), args.at(2));
    reply.ok();
  },
});

const setnx = command({
  name: 'setnx',
  summary: 'Sets a key to a string if it does not exist.',
  syntax: 'key value',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'OW insert')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    if (db.write(key) !== NULL) return reply.integer(0);
    overwrite(call, key, NULL, args.at(2));
    reply.integer(1);
  },
});

function setFor(name: string, unitName: string, unit: TimeUnit): CommandDeclaration {
  return command({
    name,
    summary: `Sets a key to a string that expires in so many ${unitName}.`,
    syntax: `key ${unitName}:integer value`,
    arity: 4,
    flags: ['write', 'denyoom'],
    keys: [keyAt(1, 'OW update')],
    isBrief: true,
    run(call) {
      const { db, args, reply } = call;
      const key = args.at(1);
      const deadline = positiveDeadlineAt(call, 2, unit);
      assign(call, key, db.write(key), args.at(3), deadline);
      reply.ok();
    },
  });
}

const getset = command({
  name: 'getset',
  summary: 'Sets a key to a string and returns the one that it held.',
  syntax: 'key value',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW access update')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    replyString(reply, db.strings.find(key));
    assign(call, key, db.write(key), args.at(2), undefined);
  },
});

function expectPairs({ args, command }: DataCall): void {
  if (args.count % 2 === 0) throw wrongArgumentCount(command.name);
}

function overwriteAll(call: DataCall): void {
  const { db, args } = call;
  for (let i = 1; i < args.count; i += 2) {
    const key = args.at(i);
    overwrite(call, key, db.write(key), args.at(i + 1));
  }
}

/** Whether every key of the pairs from `first` up to `end` exists, or with `exists` false, none does. */
function everyKey({ db, args }: DataCall, first: number, end: number, exists: boolean): boolean {
  for (let i = first; i < end; i += 2) if ((db.write(args.at(i)) !== NULL) !== exists) return false;
  return true;
}

const mset = command({
  name: 'mset',
  summary: 'Sets several keys to strings at once.',
  syntax: '(key value)...',
  arity: -3,
  flags: ['write', 'denyoom'],
  tips: ACROSS_SHARDS,
  keys: [keyAt(1, 'OW update', { last: -1, step: 2 })],
  isBrief: true,
  run(call) {
    expectPairs(call);
    overwriteAll(call);
    call.reply.ok();
  },
});

const msetnx = command({
  name: 'msetnx',
  summary: 'Sets several keys to strings at once, if none of them exists.',
  syntax: '(key value)...',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW insert', { last: -1, step: 2 })],
  isBrief: true,
  run(call) {
    expectPairs(call);
    if (!everyKey(call, 1, call.args.count, false)) return call.reply.integer(0);
    overwriteAll(call);
    call.reply.integer(1);
  },
});

const msetex = command({
  name: 'msetex',
  summary: 'Sets several keys to strings at once, optionally on a condition or with one expiry.',
  syntax: `numkeys:integer (key value)... [NX | XX] [${EXPIRATION_SYNTAX} | KEEPTTL]`,
  arity: -4,
  flags: ['write', 'denyoom'],
  tips: ACROSS_SHARDS,
  keys: [keysCountedAt(1, 'OW update', 2)],
  isBrief: true,
  run(call) {
    const { db, args, reply } = call;
    const end = 2 + 2 * args.integerIn(1, 1, INT32_MAX, INVALID_KEY_COUNT);
    if (end > args.count) throw MISSING_PAIRS;
    const options = StringOptions.parse(args, end, MSETEX_OPTIONS);
    const deadline = options.deadline(call);
    if (options.condition !== undefined && !everyKey(call, 2, end, options.condition === 'xx')) return reply.integer(0);
    for (let i = 2; i < end; i += 2) {
      const key = args.at(i);
      assign(call, key, db.write(key), args.at(i + 1), deadline, options.expiration === 'keepttl');
    }
    reply.integer(1);
  },
});

export const setCommands = [
  set,
  setnx,
  setFor('setex', 'seconds', TIME_UNITS.ex),
  setFor('psetex', 'milliseconds', TIME_UNITS.px),
  getset,
  mset,
  msetnx,
  msetex,
];
