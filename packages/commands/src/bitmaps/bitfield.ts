/** BITFIELD and BITFIELD_RO. */
import { type Int64, Slice } from '@cinnabar/bytes';
import { type Arguments, type KeyUse, keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { byteOfBit } from './bits.ts';
import { Field, type Overflow } from './field.ts';
import { bitOffsetAt, integerAfterPrefix, lengthOf } from './offsets.ts';

const command = dataCommandGroup('bitmap');

const BAD_TYPE = new ReplyError(
  'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
);
const BAD_OVERFLOW = new ReplyError('ERR Invalid OVERFLOW type specified');
const READS_ONLY = new ReplyError('ERR BITFIELD_RO only supports the GET subcommand');

const VERBS = keywords('get', 'set', 'incrby', 'overflow');
const OVERFLOWS = keywords('wrap', 'sat', 'fail');
/** The verb included. */
const WORD_COUNTS = { get: 3, set: 4, incrby: 4, overflow: 2 };
const SIGNED = 0x69;
const UNSIGNED = 0x75;

interface Step {
  readonly verb: 'get' | 'set' | 'incrby';
  readonly field: Field;
  readonly operand: Int64;
  readonly overflow: Overflow;
}

function fieldAt(call: DataCall, index: number): Field {
  const type = call.args.at(index);
  const sign = type.length > 0 ? type.byteAt(0) : 0;
  const width = sign === SIGNED || sign === UNSIGNED ? integerAfterPrefix(type) : undefined;
  if (typeof width !== 'number' || width < 1 || width > (sign === SIGNED ? 64 : 63)) throw BAD_TYPE;
  return new Field(sign === SIGNED, width, bitOffsetAt(call, index + 1, width));
}

function parseSteps(call: DataCall): Step[] {
  const { args } = call;
  const steps: Step[] = [];
  let overflow: Overflow = 'wrap';
  for (let i = 2; i < args.count; ) {
    const verb = args.lookUp(i, VERBS);
    if (verb === undefined || i + WORD_COUNTS[verb] > args.count) throw SYNTAX_ERROR;
    if (verb === 'overflow') {
      const named = args.lookUp(i + 1, OVERFLOWS);
      if (named === undefined) throw BAD_OVERFLOW;
      overflow = named;
    } else steps.push({ verb, field: fieldAt(call, i + 1), operand: verb === 'get' ? 0 : args.int64(i + 3), overflow });
    i += WORD_COUNTS[verb];
  }
  return steps;
}

/** How long the string must be for what the steps write: 0 if they only read. */
function writtenLength(steps: Step[]): number {
  let length = 0;
  for (const { verb, field } of steps) {
    if (verb !== 'get') length = Math.max(length, byteOfBit(field.offset + field.width - 1) + 1);
  }
  return length;
}

/** Returns how many fields changed. */
function runSteps({ reply }: DataCall, steps: Step[], bytes: Slice): number {
  let changes = 0;
  reply.array(steps.length);
  for (const { verb, field, operand, overflow } of steps) {
    const old = field.read(bytes);
    let value: Int64 | undefined = old;
    if (verb === 'set') value = field.assigned(operand, overflow);
    else if (verb === 'incrby') value = field.incremented(old, operand, overflow);
    if (value === undefined) reply.null();
    else reply.integer(verb === 'set' ? old : value);
    if (value === undefined || value === old) continue;
    field.write(bytes, value);
    changes++;
  }
  return changes;
}

function read(call: DataCall, steps: Step[]): void {
  runSteps(call, steps, call.db.strings.find(call.args.at(1)) ?? new Slice());
}

function findKeys(args: Arguments): KeyUse[] {
  let i = 2;
  while (i < args.count) {
    const verb = args.lookUp(i, VERBS);
    if (verb !== 'get' && verb !== 'overflow') break;
    i += WORD_COUNTS[verb];
  }
  return [{ index: 1, flags: i === args.count ? 'RO access' : 'RW access update' }];
}

const bitfield = command({
  name: 'bitfield',
  summary: 'Reads, sets and increments integers of any width at any bit offset of a string.',
  syntax:
    'key [GET encoding offset:integer | [OVERFLOW (WRAP | SAT | FAIL)] (SET encoding offset:integer value:integer | INCRBY encoding offset:integer increment:integer)]...',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW access update variable_flags')],
  findKeys,
  isBrief: true,
  run(call) {
    const { db, args } = call;
    const steps = parseSteps(call);
    const length = writtenLength(steps);
    if (length === 0) return read(call, steps);
    const key = args.at(1);
    const entry = db.write(key);
    const oldLength = lengthOf(db, entry);
    const changes = runSteps(call, steps, db.strings.resize(key, entry, Math.max(oldLength, length)));
    if (changes > 0 || length > oldLength) db.changed(key, 'setbit', Math.max(changes, 1));
  },
});

const bitfieldReadOnly = command({
  name: 'bitfield_ro',
  summary: 'Reads integers of any width at any bit offset of a string.',
  syntax: 'key [GET encoding offset:integer]...',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO access')],
  run(call) {
    const steps = parseSteps(call);
    if (writtenLength(steps) > 0) throw READS_ONLY;
    read(call, steps);
  },
});

export const bitfieldCommands = [bitfield, bitfieldReadOnly];
