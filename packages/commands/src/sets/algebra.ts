/** Intersections, unions and differences. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import { type CommandDeclaration, keyAt, keysCountedAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Database, dataCommandGroup, type SetValue, setType } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { storeResult } from '../shared/store.ts';

const command = dataCommandGroup('set');

const NO_KEYS = new ReplyError('ERR numkeys should be greater than 0');
const TOO_MANY_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const NEGATIVE_LIMIT = new ReplyError("ERR LIMIT can't be negative");

/** Undefined for a missing key. Each has a cursor of its own, even if a key is named twice. */
type Operands = (SetValue | undefined)[];
/** Returns true if it wants no more. */
type Visit = (member: Slice) => boolean | void;
/** Visits each member of the result once. */
type Operation = (operands: Operands, visit: Visit, db: Database) => void;

function operandsAt({ db, args }: DataCall, first: number, end = args.count): Operands {
  const operands: Operands = [];
  for (let i = first; i < end; i++) operands.push(db.find(setType, args.at(i)));
  return operands;
}

function smallestFirst(operands: Operands): SetValue[] {
  const sets = operands.filter((set) => set !== undefined);
  // Two is the usual number, and calling `sort` would cost as much as intersecting them, if they are small.
  if (sets.length === 2) return sets[0]!.size <= sets[1]!.size ? sets : [sets[1]!, sets[0]!];
  return sets.length < 2 ? sets : sets.sort((a, b) => a.size - b.size);
}

function areSame(a: SetValue, b: SetValue): boolean {
  return a.ref.entry === b.ref.entry;
}

function allHave(sets: SetValue[], member: Slice): boolean {
  for (let i = 0; i < sets.length; i++) if (!sets[i]!.has(member)) return false;
  return true;
}

function anyHas(sets: SetValue[], member: Slice): boolean {
  for (let i = 0; i < sets.length; i++) if (sets[i]!.has(member)) return true;
  return false;
}

/** Lends `use` an empty set. */
function withScratchSet({ keyspace }: Database, use: (scratch: SetValue) => void): void {
  const scratch = keyspace.values.create(setType);
  use(scratch);
  keyspace.reclaimer.discard(scratch);
}

function visitExcept(set: SetValue, excluded: SetValue[], visit: Visit): void {
  set.some((member) => !anyHas(excluded, member) && visit(member));
}

function intersect(operands: Operands, visit: Visit): void {
  if (operands.includes(undefined)) return;
  const sets = smallestFirst(operands);
  const smallest = sets[0]!;
  const others = sets.filter((set) => !areSame(set, smallest));
  smallest.some((member) => allHave(others, member) && visit(member), others[0]);
}

/** The largest set needs no copy: only what the others add to it has to be remembered. */
function unite(operands: Operands, visit: Visit, db: Database): void {
  const others = smallestFirst(operands);
  const largest = others.pop();
  if (largest === undefined) return;
  largest.forEach(visit);
  if (others.length === 1) return visitExcept(others[0]!, [largest], visit);
  withScratchSet(db, (seen) => {
    for (const set of others) visitExcept(set, [largest], (member) => seen.add(member) && visit(member));
  });
}

function subtract(operands: Operands, visit: Visit, db: Database): void {
  const first = operands[0];
  if (first === undefined) return;
  const others = smallestFirst(operands.slice(1)).reverse();
  if (others.some((set) => areSame(set, first))) return;
  const { size } = first;
  // Asking each of many small sets about every member would take longer than merging them first.
  const small = others.filter((set) => set.size < size / 4);
  if (small.length < 3) return visitExcept(first, others, visit);
  withScratchSet(db, (merged) => {
    for (const set of small) set.forEach((member) => void merged.add(member));
    visitExcept(first, [...others.slice(0, -small.length), merged], visit);
  });
}

function replyingCommand(name: string, what: string, operation: Operation): CommandDeclaration {
  return command({
    name,
    summary: `Returns ${what}.`,
    syntax: 'key...',
    arity: -2,
    flags: ['readonly'],
    tips: ['nondeterministic_output_order'],
    keys: [keyAt(1, 'RO access', { last: -1 })],
    run(call) {
      const { db, reply } = call;
      const operands = operandsAt(call, 1);
      const mark = reply.begin();
      let count = 0;
      const write = (member: Slice): void => {
        reply.bulk(member);
        count++;
      };
      operation(operands, write, db);
      reply.end(mark, 'set', count);
    },
  });
}

function storingCommand(
  name: `s${'inter' | 'union' | 'diff'}store`,
  what: string,
  operation: Operation,
): CommandDeclaration {
  return command({
    name,
    summary: `Stores ${what}, and counts them.`,
    syntax: 'destination:key key...',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: [keyAt(1, 'OW update'), keyAt(2, 'RO access', { last: -1 })],
    run(call) {
      const { db, args } = call;
      const operands = operandsAt(call, 2);
      const result = db.keyspace.values.create(setType);
      result.fill((add) => operation(operands, add, db));
      storeResult(call, args.at(1), result, name);
    },
  });
}

const sintercard = command({
  name: 'sintercard',
  summary: 'Counts the members that all the sets have, up to a limit.',
  syntax: 'numkeys:integer key... [LIMIT limit:integer]',
  arity: -3,
  flags: ['readonly'],
  keys: [keysCountedAt(1, 'RO access')],
  run(call) {
    const { args, reply } = call;
    const keysEnd = 2 + args.integerIn(1, 1, INT64_MAX, NO_KEYS);
    if (keysEnd > args.count) throw TOO_MANY_KEYS;
    let limit = 0;
    for (let i = keysEnd; i < args.count; i += 2) {
      if (!args.is(i, 'limit') || i + 1 === args.count) throw SYNTAX_ERROR;
      limit = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_LIMIT);
    }
    let count = 0;
    intersect(operandsAt(call, 2, keysEnd), () => ++count === limit);
    reply.integer(count);
  },
});

const IN_ALL = 'the members that all the sets have';
const IN_ANY = 'the members that any of the sets has';
const IN_FIRST = 'the members of the first set that no other has';

export const algebraCommands = [
  replyingCommand('sinter', IN_ALL, intersect),
  replyingCommand('sunion', IN_ANY, unite),
  replyingCommand('sdiff', IN_FIRST, subtract),
  storingCommand('sinterstore', IN_ALL, intersect),
  storingCommand('sunionstore', IN_ANY, unite),
  storingCommand('sdiffstore', IN_FIRST, subtract),
  sintercard,
];
