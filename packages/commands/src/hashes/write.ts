/** Commands that set and delete fields. */
import { parseDouble, parseInt64, type Slice } from '@cinnabar/bytes';
import { keyAt, ReplyError, wrongArgumentCount } from '@cinnabar/kernel';
import { dataCommandGroup, NO_DEADLINE, NO_FIELD } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { checkedFloatSum, checkedSum, longDoubleOf } from '../shared/counters.ts';
import { changed, createHash, deleted, findHashForWrite } from './lookup.ts';

const command = dataCommandGroup('hash');

const NOT_AN_INTEGER_FIELD = new ReplyError('ERR hash value is not an integer');
const NOT_A_FLOAT_FIELD = new ReplyError('ERR hash value is not a float');
const INFINITE_INCREMENT = new ReplyError('ERR value is NaN or Infinity');

const GROWS = { flags: ['write', 'denyoom', 'fast'], memberAt: 2 } as const;
const SETS_PAIRS = { ...GROWS, syntax: 'key (field value)...', arity: -4, keys: [keyAt(1, 'RW update')] };
const COUNTER = { ...GROWS, arity: 4, keys: [keyAt(1, 'RW access update')] };

/** Returns how many of the fields are new. */
function setPairs(call: DataCall): number {
  const { args } = call;
  if ((args.count & 1) === 1) throw wrongArgumentCount(call.command.name);
  const pairs = (args.count >> 1) - 1;
  const hash = findHashForWrite(call, 2) ?? createHash(call);
  hash.prepareFor(pairs);
  let count = 0;
  for (let i = 2; i < args.count; i += 2) if (hash.set(args.at(i), args.at(i + 1))) count++;
  changed(call, hash, 'hset', pairs);
  return count;
}

const hset = command({
  ...SETS_PAIRS,
  name: 'hset',
  summary: 'Sets fields of a hash, which then do not expire, and counts those that are new.',
  run: (call) => call.reply.integer(setPairs(call)),
});

const hmset = command({
  ...SETS_PAIRS,
  name: 'hmset',
  summary: 'Sets fields of a hash, as HSET does.',
  run(call) {
    setPairs(call);
    call.reply.ok();
  },
});

const hsetnx = command({
  ...GROWS,
  name: 'hsetnx',
  summary: 'Sets a field of a hash, if the hash does not have it.',
  syntax: 'key field value',
  arity: 4,
  keys: [keyAt(1, 'RW insert')],
  run(call) {
    const { args, reply } = call;
    const field = args.at(2);
    const hash = findHashForWrite(call, 2) ?? createHash(call);
    if (hash.get(field) !== undefined) return reply.integer(0);
    hash.set(field, args.at(3));
    changed(call, hash, 'hset');
    reply.integer(1);
  },
});

const hincrby = command({
  ...COUNTER,
  name: 'hincrby',
  summary: 'Adds to an integer in a hash, which starts at 0.',
  syntax: 'key field increment:integer',
  run(call) {
    const { args, reply } = call;
    const field = args.at(2);
    const increment = args.int64(3);
    const found = findHashForWrite(call, 2);
    const place = found?.placeOf(field) ?? NO_FIELD;
    const value = place === NO_FIELD ? 0 : parseInt64(found!.valueAt(place));
    if (value === undefined) throw NOT_AN_INTEGER_FIELD;
    const sum = checkedSum(value, increment);
    const hash = found ?? createHash(call);
    hash.setInteger(place, field, sum);
    changed(call, hash, 'hincrby');
    reply.integer(sum);
  },
});

const hincrbyfloat = command({
  ...COUNTER,
  name: 'hincrbyfloat',
  summary: 'Adds to a floating-point number in a hash, which starts at 0.',
  syntax: 'key field increment:double',
  run(call) {
    const { args, reply } = call;
    const key = args.at(1);
    const field = args.at(2);
    const increment = args.at(3);
    const isPlainlyFinite = Number.isFinite(parseDouble(increment));
    if (!isPlainlyFinite && longDoubleOf(increment) === 'infinite') throw INFINITE_INCREMENT;
    const found = findHashForWrite(call, 2);
    const sum = checkedFloatSum(found?.get(field), increment, NOT_A_FLOAT_FIELD);
    const hash = found ?? createHash(call);
    hash.set(field, sum, true);
    changed(call, hash, 'hincrbyfloat');
    reply.bulk(sum);
    if (!call.isPropagating) return;
    // Another server might round differently.
    if (hash.deadlineAt(hash.placeOf(field)) === NO_DEADLINE) call.propagate('HSET', key, field, sum);
    else call.propagate('HSETEX', key, 'KEEPTTL', 'FIELDS', 1, field, sum);
  },
});

const hdel = command({
  name: 'hdel',
  summary: 'Deletes fields of a hash, and counts those that were there.',
  syntax: 'key field...',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete')],
  memberAt: 2,
  run(call) {
    const { args, reply } = call;
    const hash = findHashForWrite(call, 1);
    if (hash === undefined) return reply.integer(0);
    let count = 0;
    const fields: Slice[] | undefined = call.db.keyspace.fieldEvent.isHeard ? [] : undefined;
    for (let i = 2; i < args.count; i++) {
      if (!hash.delete(args.at(i))) continue;
      count++;
      fields?.push(args.at(i));
    }
    if (count > 0) deleted(call, hash, count, fields);
    reply.integer(count);
  },
});

export const writeCommands = [hset, hmset, hsetnx, hincrby, hincrbyfloat, hdel];
