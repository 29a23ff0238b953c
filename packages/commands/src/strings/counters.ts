/** The INCR family. A counter is stored as its digits, which costs less to rewrite than a second encoding would to read. */
import { INT64_MIN, type Int64, parseInt64 } from '@cinnabar/bytes';
import { keyAt, NOT_AN_INTEGER, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { checkedFloatSum, checkedSum } from '../shared/counters.ts';

const command = dataCommandGroup('string');

const COUNTER = { flags: ['write', 'denyoom', 'fast'], keys: [keyAt(1, 'RW access update')] } as const;
const DECREMENT_OVERFLOWS = new ReplyError('ERR decrement would overflow');

function add({ db, args, reply }: DataCall, increment: Int64): void {
  const key = args.at(1);
  const entry = db.write(key);
  const value = entry === NULL ? 0 : parseInt64(db.strings.bytesOf(entry));
  if (value === undefined) throw NOT_AN_INTEGER;
  const sum = checkedSum(value, increment);
  db.strings.setInteger(key, entry, sum, db.deadlineOf(entry));
  db.changed(key, 'incrby');
  reply.integer(sum);
}

const incr = command({
  ...COUNTER,
  name: 'incr',
  summary: 'Adds one to an integer, which starts at 0.',
  syntax: 'key',
  arity: 2,
  run: (call) => add(call, 1),
});

const decr = command({
  ...COUNTER,
  name: 'decr',
  summary: 'Takes one from an integer, which starts at 0.',
  syntax: 'key',
  arity: 2,
  run: (call) => add(call, -1),
});

const incrby = command({
  ...COUNTER,
  name: 'incrby',
  summary: 'Adds to an integer, which starts at 0.',
  syntax: 'key increment:integer',
  arity: 3,
  run: (call) => add(call, call.args.int64(2)),
});

const decrby = command({
  ...COUNTER,
  name: 'decrby',
  summary: 'Subtracts from an integer, which starts at 0.',
  syntax: 'key decrement:integer',
  arity: 3,
  run(call) {
    const decrement = call.args.int64(2);
    if (decrement === INT64_MIN) throw DECREMENT_OVERFLOWS;
    add(call, -decrement);
  },
});

const incrbyfloat = command({
  ...COUNTER,
  name: 'incrbyfloat',
  summary: 'Adds to a floating-point number, which starts at 0.',
  syntax: 'key increment:double',
  arity: 3,
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const entry = db.write(key);
    const sum = checkedFloatSum(entry === NULL ? undefined : db.strings.bytesOf(entry), args.at(2));
    db.strings.set(key, entry, sum, db.deadlineOf(entry));
    db.changed(key, 'incrbyfloat');
    // Another server might round differently.
    call.propagate('SET', key, sum, 'KEEPTTL');
    reply.bulk(sum);
  },
});

export const counterCommands = [incr, decr, incrby, decrby, incrbyfloat];
