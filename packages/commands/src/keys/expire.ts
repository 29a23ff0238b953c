/** Setting, reading and removing deadlines. */
import { type Int64, NameTable, type Slice } from '@cinnabar/bytes';
import { type Arguments, type CommandDeclaration, keyAt, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { describeUnit, TIME_UNITS, type TimeUnit, toDeadline } from '../shared/deadlines.ts';

const command = dataCommandGroup('generic');

const enum Condition {
  WithoutDeadline = 1,
  WithDeadline = 2,
  Later = 4,
  Sooner = 8,
}
const CONDITIONS = new NameTable([
  ['nx', Condition.WithoutDeadline],
  ['xx', Condition.WithDeadline],
  ['gt', Condition.Later],
  ['lt', Condition.Sooner],
]);
const NX_CONFLICT = new ReplyError('ERR NX and XX, GT or LT options at the same time are not compatible');
const GT_LT_CONFLICT = new ReplyError('ERR GT and LT options at the same time are not compatible');

/** Deletes the key, if it exists, for a command whose effect is then a plain DEL. */
export function deleteAsDel(call: DataCall, key: Slice, entry: Pointer): void {
  if (entry === NULL) return;
  call.db.delete(key, entry);
  call.propagate('DEL', key);
}

/** Gives the key a deadline, or deletes it if that has passed. */
export function expireAt(call: DataCall, key: Slice, entry: Pointer, deadline: Int64): void {
  const { db } = call;
  if (db.keyspace.expiry.isImmediate(deadline)) return deleteAsDel(call, key, entry);
  db.setDeadline(key, entry, deadline);
  db.changed(key, 'expire');
  if (call.isPropagating) call.propagate('PEXPIREAT', key, deadline);
}

/** Returns whether the key had a deadline to remove. */
export function persist(call: DataCall, key: Slice, entry: Pointer): boolean {
  const { db } = call;
  if (db.deadlineOf(entry) === undefined) return false;
  db.setDeadline(key, entry, undefined);
  db.changed(key, 'persist');
  call.propagate('PERSIST', key);
  return true;
}

function parseConditions(args: Arguments): number {
  let conditions = 0;
  for (let i = 3; i < args.count; i++) {
    const condition = args.lookUp(i, CONDITIONS);
    if (condition === undefined) throw new ReplyError(`ERR Unsupported option ${args.excerpt(i)}`);
    conditions |= condition;
  }
  if (conditions & Condition.WithoutDeadline && conditions !== Condition.WithoutDeadline) throw NX_CONFLICT;
  if (conditions & Condition.Later && conditions & Condition.Sooner) throw GT_LT_CONFLICT;
  return conditions;
}

/** No deadline counts as later than any. */
function conditionsMet(current: Int64 | undefined, wanted: Int64): number {
  if (current === undefined) return Condition.WithoutDeadline | Condition.Sooner;
  return Condition.WithDeadline | (wanted > current ? Condition.Later : 0) | (wanted < current ? Condition.Sooner : 0);
}

function expireCommand(name: string, unit: TimeUnit): CommandDeclaration {
  const { unitName, argument } = describeUnit(unit);
  return command({
    name,
    summary: `Has a key expire ${unit.isRelative ? 'in so many' : 'at a Unix time in'} ${unitName}.`,
    syntax: `key ${argument} [NX | XX | GT | LT]`,
    arity: -3,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW update')],
    run(call) {
      const { db, args, reply } = call;
      const key = args.at(1);
      const conditions = parseConditions(args);
      const deadline = toDeadline(call, args.int64(2), unit);
      const entry = db.write(key);
      if (entry === NULL || (conditions & ~conditionsMet(db.deadlineOf(entry), deadline)) !== 0)
        return reply.integer(0);
      expireAt(call, key, entry, deadline);
      reply.integer(1);
    },
  });
}

/** What is left of `deadline` after `sinceMs`, rounded to the nearest unit. */
function timeUntil(deadline: Int64, sinceMs: number, { milliseconds }: TimeUnit): Int64 {
  if (typeof deadline === 'number') return Math.round(Math.max(0, deadline - sinceMs) / milliseconds);
  return (deadline - BigInt(sinceMs) + BigInt(milliseconds >> 1)) / BigInt(milliseconds);
}

function ttlCommand(name: string, unit: TimeUnit): CommandDeclaration {
  const what = unit.isRelative ? 'how long a key has left' : 'the Unix time at which a key expires';
  return command({
    name,
    summary: `Returns ${what}, in ${describeUnit(unit).unitName}; -1 if it does not expire, -2 if it is missing.`,
    syntax: 'key',
    arity: 2,
    flags: ['readonly', 'fast'],
    tips: unit.isRelative ? ['nondeterministic_output'] : [],
    keys: [keyAt(1, 'RO access')],
    run({ db, args, reply, kernel }) {
      const entry = db.inspect(args.at(1));
      const deadline = db.deadlineOf(entry);
      if (deadline === undefined) return reply.integer(entry === NULL ? -2 : -1);
      reply.integer(timeUntil(deadline, unit.isRelative ? kernel.nowMs : 0, unit));
    },
  });
}

const persistCommand = command({
  name: 'persist',
  summary: "Removes a key's expiry.",
  syntax: 'key',
  arity: 2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW update')],
  run(call) {
    const key = call.args.at(1);
    call.reply.integer(persist(call, key, call.db.write(key)) ? 1 : 0);
  },
});

export const expireCommands = [
  expireCommand('expire', TIME_UNITS.ex),
  expireCommand('pexpire', TIME_UNITS.px),
  expireCommand('expireat', TIME_UNITS.exat),
  expireCommand('pexpireat', TIME_UNITS.pxat),
  ttlCommand('ttl', TIME_UNITS.ex),
  ttlCommand('pttl', TIME_UNITS.px),
  ttlCommand('expiretime', TIME_UNITS.exat),
  ttlCommand('pexpiretime', TIME_UNITS.pxat),
  persistCommand,
];
