/** Commands on the members of one set. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import { keyAt, NOT_POSITIVE, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Database, dataCommandGroup, type KeyEvent, type SetValue, setType } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { replyMemberScan } from '../shared/member-scan.ts';
import { distinctPlaces, picksOf, replyRandomMembers } from '../shared/random-members.ts';
import { SCAN_SYNTAX } from '../shared/scan.ts';

const command = dataCommandGroup('set');

/** Keeps the effects of a large SPOP within what a replica takes in one command. */
const MEMBERS_AN_EFFECT = 1024;

function removed(db: Database, key: Slice, set: SetValue, event: KeyEvent, count = 1): void {
  db.changed(key, event, count);
  if (set.size === 0) db.delete(key, set.ref.entry);
}

const sadd = command({
  name: 'sadd',
  summary: 'Adds members to a set, and counts those that are new.',
  syntax: 'key member...',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW insert')],
  memberAt: 2,
  run({ db, args, reply }) {
    const key = args.at(1);
    const set = db.findOrCreate(setType, key);
    set.prepareFor(args.count - 2, args.at(2));
    let count = 0;
    for (let i = 2; i < args.count; i++) if (set.add(args.at(i))) count++;
    if (count > 0) db.changed(key, 'sadd', count);
    reply.integer(count);
  },
});

const srem = command({
  name: 'srem',
  summary: 'Removes members from a set, and counts those that were there.',
  syntax: 'key member...',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete')],
  memberAt: 2,
  run({ db, args, reply }) {
    const key = args.at(1);
    const set = db.findForWrite(setType, key);
    if (set === undefined) return reply.integer(0);
    let count = 0;
    for (let i = 2; i < args.count; i++) if (set.delete(args.at(i))) count++;
    if (count > 0) removed(db, key, set, 'srem', count);
    reply.integer(count);
  },
});

const smove = command({
  name: 'smove',
  summary: 'Moves a member from one set to another.',
  syntax: 'source:key destination:key member',
  arity: 4,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'RW insert')],
  memberAt: 3,
  run({ db, args, reply }) {
    const key = args.at(1);
    const targetKey = args.at(2);
    const member = args.at(3);
    const entry = db.write(key);
    const targetEntry = db.write(targetKey);
    if (entry === NULL) return reply.integer(0);
    const source = db.valueAs(setType, entry);
    if (entry === targetEntry) return reply.integer(source.has(member) ? 1 : 0);
    const existing = targetEntry === NULL ? undefined : db.valueAs(setType, targetEntry);
    if (!source.delete(member)) return reply.integer(0);
    removed(db, key, source, 'srem');
    if ((existing ?? db.create(setType, targetKey)).add(member)) db.changed(targetKey, 'sadd');
    reply.integer(1);
  },
});

const sismember = command({
  name: 'sismember',
  summary: 'Tells whether a set has a member.',
  syntax: 'key member',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  memberAt: 2,
  run: ({ db, args, reply }) => reply.integer(db.find(setType, args.at(1))?.has(args.at(2)) ? 1 : 0),
});

const smismember = command({
  name: 'smismember',
  summary: 'Tells, for each of several members, whether a set has it.',
  syntax: 'key member...',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO access')],
  memberAt: 2,
  run({ db, args, reply }) {
    const set = db.find(setType, args.at(1));
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.integer(set?.has(args.at(i)) ? 1 : 0);
  },
});

const scard = command({
  name: 'scard',
  summary: 'Counts the members of a set.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run: ({ db, args, reply }) => reply.integer(db.find(setType, args.at(1))?.size ?? 0),
});

const smembers = command({
  name: 'smembers',
  summary: 'Returns every member of a set.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly'],
  tips: ['nondeterministic_output_order'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply }) {
    const set = db.find(setType, args.at(1));
    if (set === undefined) reply.set(0);
    else set.replyMembers(reply);
  },
});

function popOne(call: DataCall, key: Slice): void {
  const { db, reply } = call;
  const set = db.findForWrite(setType, key);
  if (set === undefined) return reply.null();
  const member = set.memberAt(set.randomPlace());
  reply.bulk(member);
  if (call.isPropagating) call.propagate('SREM', key, member);
  set.delete(member);
  removed(db, key, set, 'spop');
}

function popSeveral(call: DataCall, key: Slice, count: number): void {
  const { db, reply } = call;
  const set = db.findForWrite(setType, key);
  if (set === undefined || count === 0) return reply.set(0);
  if (count >= set.size) {
    set.replyMembers(reply);
    db.changed(key, 'spop', set.size);
    db.delete(key, set.ref.entry);
    return call.propagate('DEL', key);
  }
  const places = distinctPlaces(set, count);
  reply.set(count);
  for (const place of places) set.replyMember(reply, place);
  for (let first = 0; first < count && call.isPropagating; first += MEMBERS_AN_EFFECT) {
    const members = places.slice(first, first + MEMBERS_AN_EFFECT).map((place) => set.memberAt(place).clone());
    call.propagate('SREM', key, ...members);
  }
  set.deleteAll(places);
  db.changed(key, 'spop', count);
}

const spop = command({
  name: 'spop',
  summary: 'Removes members of a set at random, and returns them.',
  syntax: 'key [count:integer]',
  arity: -2,
  flags: ['write', 'fast'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RW access delete')],
  run(call) {
    const { args } = call;
    if (args.count > 3) throw SYNTAX_ERROR;
    if (args.count === 2) popOne(call, args.at(1));
    else popSeveral(call, args.at(1), args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE));
  },
});

const srandmember = command({
  name: 'srandmember',
  summary: 'Returns members of a set at random. With a negative count, they may repeat.',
  syntax: 'key [count:integer]',
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  run(call) {
    const picks = picksOf(call);
    replyRandomMembers(call, call.db.find(setType, call.args.at(1)), picks);
  },
});

const sscan = command({
  name: 'sscan',
  summary: 'Returns some members of a set, and a cursor for more.',
  syntax: `key ${SCAN_SYNTAX}`,
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  run: (call) => replyMemberScan(call, setType),
});

export const memberCommands = [sadd, srem, smove, sismember, smismember, scard, smembers, spop, srandmember, sscan];
