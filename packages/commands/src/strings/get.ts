/** Commands that read whole strings, and those that delete one by its value. */
import type { Slice } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError, wrongArgumentCount } from '@cinnabar/kernel';
import { dataCommandGroup, Type } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { NULL, type Pointer } from '@cinnabar/structures';
import { deleteAsDel, expireAt, persist } from '../keys/expire.ts';
import type { DataCall } from '../shared/call.ts';
import { EXPIRATION_SYNTAX } from '../shared/deadlines.ts';
import { StringOptions } from './options.ts';

const command = dataCommandGroup('string');

const GETEX_OPTIONS = keywords('ex', 'px', 'exat', 'pxat', 'persist');
const NOT_A_STRING = new ReplyError('ERR Key should be of string type if conditions are specified');
const INVALID_CONDITION = new ReplyError('ERR Invalid condition. Use IFEQ or IFNE');

export function replyString(reply: Reply, value: Slice | undefined): void {
  if (value === undefined) reply.null();
  else reply.bulk(value);
}

const get = command({
  name: 'get',
  summary: 'Returns the string that a key holds.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO access')],
  run: ({ db, args, reply }) => replyString(reply, db.strings.find(args.at(1))),
});

const mget = command({
  name: 'mget',
  summary: 'Returns the strings of several keys, with a null for each that holds none.',
  syntax: 'key...',
  arity: -2,
  flags: ['readonly', 'fast'],
  tips: ['request_policy:multi_shard'],
  keys: [keyAt(1, 'RO access', { last: -1 })],
  run({ db, args, reply }) {
    reply.array(args.count - 1);
    for (let i = 1; i < args.count && !reply.isDiscarding; i++) {
      const entry = db.read(args.at(i));
      replyString(reply, entry !== NULL && db.holds(entry, Type.String) ? db.strings.bytesOf(entry) : undefined);
    }
  },
});

const strlen = command({
  name: 'strlen',
  summary: 'Returns the length of a string.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run: ({ db, args, reply }) => reply.integer(db.strings.find(args.at(1))?.length ?? 0),
});

const getex = command({
  name: 'getex',
  summary: 'Returns a string, and sets or removes its expiry.',
  syntax: `key [${EXPIRATION_SYNTAX} | PERSIST]`,
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access update')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const options = StringOptions.parse(args, 2, GETEX_OPTIONS);
    const value = db.strings.find(key);
    if (value === undefined) return reply.null();
    const deadline = options.deadline(call);
    reply.bulk(value);
    if (deadline !== undefined) expireAt(call, key, db.write(key), deadline);
    else if (options.expiration === 'persist') persist(call, key, db.write(key));
  },
});

const getdel = command({
  name: 'getdel',
  summary: 'Returns a string and deletes its key.',
  syntax: 'key',
  arity: 2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access delete')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const value = db.strings.find(key);
    replyString(reply, value);
    if (value !== undefined) deleteAsDel(call, key, db.write(key));
  },
});

function deleteIf(call: DataCall, entry: Pointer, isMet: boolean): void {
  if (isMet) deleteAsDel(call, call.args.at(1), entry);
  call.reply.integer(isMet ? 1 : 0);
}

const delex = command({
  name: 'delex',
  summary: 'Deletes a key, optionally only if its string is, or is not, the one given.',
  syntax: 'key [IFEQ ifeq-value | IFNE ifne-value]',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete variable_flags')],
  findKeys: (args) => [{ index: 1, flags: args.count > 2 ? 'RW delete' : 'RM delete' }],
  run(call) {
    const { db, args } = call;
    if (args.count !== 2 && args.count !== 4) throw wrongArgumentCount('delex');
    const entry = args.count === 2 ? db.write(args.at(1)) : db.readAndWrite(args.at(1));
    if (entry === NULL || args.count === 2) return deleteIf(call, entry, entry !== NULL);
    if (!db.holds(entry, Type.String)) throw NOT_A_STRING;
    const wantsEqual = args.is(2, 'ifeq');
    if (!wantsEqual && !args.is(2, 'ifne')) throw INVALID_CONDITION;
    deleteIf(call, entry, db.strings.bytesOf(entry).equals(args.at(3)) === wantsEqual);
  },
});

const delifeq = command({
  name: 'delifeq',
  summary: 'Deletes a key if its string is the one given.',
  syntax: 'key value',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access delete')],
  run(call) {
    const { db, args } = call;
    const entry = db.write(args.at(1));
    deleteIf(call, entry, entry !== NULL && db.strings.bytesOf(entry).equals(args.at(2)));
  },
});

export const getCommands = [get, mget, strlen, getex, getdel, delex, delifeq];
