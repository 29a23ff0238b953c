/** Taking members from either end of a sorted set. Every form enters the effect stream as ZPOPMIN or ZPOPMAX. */
import { INT64_MAX, NameTable, type Slice } from '@cinnabar/bytes';
import { type Arguments, type Ending, keyAt, keysCountedAt, NOT_POSITIVE, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type SortedSet, sortedSetType, Type } from '@cinnabar/keyspace';
import { blockOnKeys, timeoutSecondsAt } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { type MultiPop, parseMultiPop } from '../shared/multi-pop.ts';
import { command, removeRanks, replyRanks, Scores, scoresFor } from './shared.ts';

const LOWEST = { name: 'zpopmin', word: 'lowest' } as const;
const HIGHEST = { name: 'zpopmax', word: 'highest' } as const;
type End = typeof LOWEST | typeof HIGHEST;

const ENDS = new NameTable<End>([
  ['min', LOWEST],
  ['max', HIGHEST],
]);
const MULTI_POP_SYNTAX = 'numkeys:integer key... (MIN | MAX) [COUNT count:integer]';

function endAt(args: Arguments, index: number): End {
  const end = args.lookUp(index, ENDS);
  if (end === undefined) throw SYNTAX_ERROR;
  return end;
}

/** Replies with an array of what it takes, and returns how many that is. */
function pop({ db, reply }: DataCall, key: Slice, set: SortedSet, end: End, most: number, scores: Scores): number {
  const { size } = set;
  const count = Math.min(most, size);
  const first = end === HIGHEST ? size - count : 0;
  replyRanks(reply, set, first, count, end === HIGHEST, scores);
  if (count > 0) removeRanks(db, key, set, first, count, end.name);
  return count;
}

function waitForSets(call: DataCall, firstKey: number, keysEnd: number, timeoutMs: number): Ending {
  return blockOnKeys(call, {
    type: Type.SortedSet,
    firstKey,
    keysEnd,
    timeoutMs,
    timeOut: (reply) => reply.nullArray(),
  });
}

function popCommand(end: End) {
  return command({
    name: end.name,
    summary: `Takes the members with the ${end.word} scores.`,
    syntax: 'key [count:integer]',
    arity: -2,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW access delete')],
    run(call) {
      const { db, args, reply } = call;
      if (args.count > 3) throw SYNTAX_ERROR;
      const hasCount = args.count === 3;
      const most = hasCount ? args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE) : 1;
      const key = args.at(1);
      const set = db.findForWrite(sortedSetType, key);
      if (set === undefined) return reply.array(0);
      pop(call, key, set, end, most, hasCount ? scoresFor(reply, true) : Scores.Flat);
    },
  });
}

function blockingPopCommand(end: End) {
  return command({
    name: `b${end.name}`,
    summary: `Takes the member with the ${end.word} score from the first sorted set that has one, waiting until one does.`,
    syntax: 'key... timeout:double',
    arity: -3,
    flags: ['write', 'blocking', 'fast'],
    keys: [keyAt(1, 'RW access delete', { last: -2 })],
    run(call): Ending {
      const { db, args, reply } = call;
      const keysEnd = args.count - 1;
      const timeoutMs = timeoutSecondsAt(call, keysEnd);
      for (let i = 1; i < keysEnd; i++) {
        const key = args.at(i);
        const set = db.findForWrite(sortedSetType, key);
        if (set === undefined) continue;
        const rank = end === HIGHEST ? set.size - 1 : 0;
        set.seek(rank, 1);
        const place = set.next();
        reply.array(3);
        reply.bulk(key);
        set.replyMember(reply, place);
        set.replyValue(reply, place);
        removeRanks(db, key, set, rank, 1, end.name);
        return call.propagate(end.name.toUpperCase(), key);
      }
      return waitForSets(call, 1, keysEnd, timeoutMs);
    },
  });
}

/** Returns whether any of the keys had a sorted set. */
function popFirst(call: DataCall, { firstKey, keysEnd, side, count }: MultiPop<End>): boolean {
  const { db, args, reply } = call;
  for (let i = firstKey; i < keysEnd; i++) {
    const key = args.at(i);
    const set = db.findForWrite(sortedSetType, key);
    if (set === undefined) continue;
    reply.array(2);
    reply.bulk(key);
    call.propagate(side.name.toUpperCase(), key, pop(call, key, set, side, count, Scores.Paired));
    return true;
  }
  return false;
}

const zmpop = command({
  name: 'zmpop',
  summary: 'Takes members from one end of the first sorted set that has any.',
  syntax: MULTI_POP_SYNTAX,
  arity: -4,
  flags: ['write'],
  keys: [keysCountedAt(1, 'RW access delete')],
  run(call) {
    if (!popFirst(call, parseMultiPop(call.args, 1, endAt))) call.reply.nullArray();
  },
});

const bzmpop = command({
  name: 'bzmpop',
  summary: 'Takes members from one end of the first sorted set that has any, waiting until one does.',
  syntax: `timeout:double ${MULTI_POP_SYNTAX}`,
  arity: -5,
  flags: ['write', 'blocking'],
  keys: [keysCountedAt(2, 'RW access delete')],
  run(call): Ending {
    const request = parseMultiPop(call.args, 2, endAt);
    const timeoutMs = timeoutSecondsAt(call, 1);
    if (!popFirst(call, request)) return waitForSets(call, request.firstKey, request.keysEnd, timeoutMs);
  },
});

export const popCommands = [
  ...[LOWEST, HIGHEST].flatMap((end) => [popCommand(end), blockingPopCommand(end)]),
  zmpop,
  bzmpop,
];
