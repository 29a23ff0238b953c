/** Taking members from either end of a sorted set. Every form enters the effect stream as ZPOPMIN or ZPOPMAX. */
import { INT64_MAX, NameTable, type Slice } from '@cinnabar/bytes';
import { type Arguments, type Ending, keyAt, NOT_POSITIVE, SYNTAX_ERROR } from '@cinnabar/kernel';
import { Scores, type SortedSet, sortedSetType, Type } from '@cinnabar/keyspace';
import { blockOnKeys, timeoutSecondsAt } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { multiPopCommands } from '../shared/multi-pop.ts';
import { command, removeRanks, replyRanks, scoresFor } from './shared.ts';

const LOWEST = { name: 'zpopmin', word: 'lowest' } as const;
const HIGHEST = { name: 'zpopmax', word: 'highest' } as const;
type End = typeof LOWEST | typeof HIGHEST;

const ENDS = new NameTable<End>([
  ['min', LOWEST],
  ['max', HIGHEST],
]);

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
        reply.array(3);
        reply.bulk(key);
        set.members.send(reply, rank, 1, 1, Scores.Flat);
        removeRanks(db, key, set, rank, 1, end.name);
        return call.propagate(end.name.toUpperCase(), key);
      }
      return blockOnKeys(call, {
        type: Type.SortedSet,
        firstKey: 1,
        keysEnd,
        timeoutMs,
        timeOut: (late) => late.nullArray(),
      });
    },
  });
}

export const popCommands = [
  ...[LOWEST, HIGHEST].flatMap((end) => [popCommand(end), blockingPopCommand(end)]),
  ...multiPopCommands(command, {
    name: 'zmpop',
    summary: 'Takes members from one end of the first sorted set that has any',
    sidesSyntax: 'MIN | MAX',
    type: sortedSetType,
    sideAt: endAt,
    pop(call, key, set, end, most) {
      call.propagate(end.name.toUpperCase(), key, pop(call, key, set, end, most, Scores.Paired));
    },
  }),
];
