/** Setting, reading and removing the deadlines of fields. */
import type { Slice } from '@cinnabar/bytes';
import { type CommandDeclaration, keyAt } from '@cinnabar/kernel';
import { dataCommandGroup, type HashValue, hashType, NO_DEADLINE } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { describeUnit, TIME_UNITS, type TimeUnit } from '../shared/deadlines.ts';
import { type Condition, expireOptions, FIELDS_SYNTAX, fieldDeadlineAt, onlyFields } from './field-options.ts';
import { changed, deleted, withoutOverdue } from './lookup.ts';

const command = dataCommandGroup('hash');

/** What these commands answer for each field. */
const enum Outcome {
  NoField = -2,
  NoDeadline = -1,
  Refused = 0,
  Done = 1,
  Deleted = 2,
}

/** Gives fields one deadline, or takes theirs away, or deletes them if it has passed; then says so once for all. */
export class DeadlineChange {
  private readonly call: DataCall;
  private readonly hash: HashValue;
  private readonly deadline: number;
  private readonly deletes: boolean;
  private readonly fields: Slice[] = [];

  constructor(call: DataCall, hash: HashValue, deadline: number) {
    this.call = call;
    this.hash = hash;
    this.deadline = deadline;
    this.deletes = deadline !== NO_DEADLINE && call.db.keyspace.expiry.isImmediate(deadline);
  }

  apply(field: Slice, condition?: Condition): Outcome {
    const { hash, deadline } = this;
    const place = hash.placeOf(field);
    const current = hash.deadlineAt(place);
    if (current === undefined) return Outcome.NoField;
    if (current === NO_DEADLINE && deadline === NO_DEADLINE) return Outcome.NoDeadline;
    if (!isMet(condition, current, deadline)) return Outcome.Refused;
    this.fields.push(field);
    if (this.deletes) hash.delete(field);
    else hash.setDeadline(place, field, deadline);
    return this.deletes ? Outcome.Deleted : Outcome.Done;
  }

  finish(): void {
    const { call, hash, deadline, fields } = this;
    const key = call.args.at(1);
    const { length } = fields;
    if (length === 0) return;
    if (this.deletes) {
      call.db.keyspace.expiry.fields.expiredCount += length;
      deleted(call, hash, length, fields);
      return call.propagateAll(['HDEL', key, ...fields]);
    }
    changed(call, hash, deadline === NO_DEADLINE ? 'hpersist' : 'hexpire', length, fields);
    if (!call.isPropagating) return;
    const head = deadline === NO_DEADLINE ? ['HPERSIST', key] : ['HPEXPIREAT', key, deadline];
    call.propagateAll([...head, 'FIELDS', length, ...fields]);
  }
}

/** No deadline counts as later than any. */
function isMet(condition: Condition | undefined, current: number, wanted: number): boolean {
  if (condition === undefined) return true;
  if (current === NO_DEADLINE) return condition === 'nx' || condition === 'lt';
  return condition === 'xx' || (condition === 'gt' && wanted > current) || (condition === 'lt' && wanted < current);
}

function changeDeadlines(
  call: DataCall,
  found: HashValue | undefined,
  fields: Slice[],
  deadline: number,
  condition?: Condition,
): void {
  const { reply } = call;
  const hash = withoutOverdue(call, found, fields);
  if (deadline !== NO_DEADLINE) hash?.allowDeadlines();
  const change = hash && new DeadlineChange(call, hash, deadline);
  reply.array(fields.length);
  for (const field of fields) reply.integer(change?.apply(field, condition) ?? Outcome.NoField);
  change?.finish();
}

function expireCommand(name: string, unit: TimeUnit): CommandDeclaration {
  const { unitName, argument } = describeUnit(unit);
  return command({
    name,
    summary: `Has fields of a hash expire ${unit.isRelative ? 'in so many' : 'at a Unix time in'} ${unitName}.`,
    syntax: `key ${argument} [NX | XX | GT | LT] ${FIELDS_SYNTAX}`,
    arity: -6,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW update')],
    memberAt: 5,
    run(call) {
      const hash = call.db.findForWrite(hashType, call.args.at(1));
      const deadline = fieldDeadlineAt(call, 2, unit);
      const { fields, condition } = expireOptions(call.args);
      changeDeadlines(call, hash, fields, deadline, condition);
    },
  });
}

const hpersist = command({
  name: 'hpersist',
  summary: 'Removes the expiry of fields of a hash.',
  syntax: `key ${FIELDS_SYNTAX}`,
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 4,
  run(call) {
    const hash = call.db.findForWrite(hashType, call.args.at(1));
    changeDeadlines(call, hash, onlyFields(call.args), NO_DEADLINE);
  },
});

function ttlCommand(name: string, unit: TimeUnit): CommandDeclaration {
  const what = unit.isRelative
    ? 'how long fields of a hash have left'
    : 'the Unix times at which fields of a hash expire';
  return command({
    name,
    summary: `Returns ${what}, in ${describeUnit(unit).unitName}; -1 if one does not expire, -2 if it is missing.`,
    syntax: `key ${FIELDS_SYNTAX}`,
    arity: -5,
    flags: ['readonly', 'fast'],
    tips: unit.isRelative ? ['nondeterministic_output'] : [],
    keys: [keyAt(1, 'RO access')],
    memberAt: 4,
    run({ db, args, reply, kernel }) {
      const hash = db.find(hashType, args.at(1));
      const fields = onlyFields(args);
      const sinceMs = unit.isRelative ? kernel.nowMs : 0;
      reply.array(fields.length);
      for (const field of fields) {
        const deadline = hash?.deadlineAt(hash.placeOf(field));
        if (deadline === undefined) reply.integer(Outcome.NoField);
        else if (deadline === NO_DEADLINE) reply.integer(Outcome.NoDeadline);
        else reply.integer(Math.ceil((deadline - sinceMs) / unit.milliseconds));
      }
    },
  });
}

export const expireCommands = [
  expireCommand('hexpire', TIME_UNITS.ex),
  expireCommand('hpexpire', TIME_UNITS.px),
  expireCommand('hexpireat', TIME_UNITS.exat),
  expireCommand('hpexpireat', TIME_UNITS.pxat),
  ttlCommand('httl', TIME_UNITS.ex),
  ttlCommand('hpttl', TIME_UNITS.px),
  ttlCommand('hexpiretime', TIME_UNITS.exat),
  ttlCommand('hpexpiretime', TIME_UNITS.pxat),
  hpersist,
];
