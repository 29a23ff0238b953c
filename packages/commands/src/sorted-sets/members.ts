/** The commands that name members, or pick them with no regard to order. */
import { keyAt, SYNTAX_ERROR, wrongArgumentCount } from '@cinnabar/kernel';
import { NO_PLACE, type SortedSet, sortedSetType } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { replyMemberScan } from '../shared/member-scan.ts';
import { picksOf, replyRandomMembers } from '../shared/random-members.ts';
import { SCAN_SYNTAX } from '../shared/scan.ts';
import { command } from './shared.ts';

const READS_MEMBER = { flags: ['readonly', 'fast'], keys: [keyAt(1, 'RO access')], memberAt: 2 } as const;
const READS_IN_NO_ORDER = {
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
} as const;

const zcard = command({
  name: 'zcard',
  summary: 'Counts the members of a sorted set.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run: ({ db, args, reply }) => reply.integer(db.find(sortedSetType, args.at(1))?.size ?? 0),
});

function replyScore({ args, reply }: DataCall, set: SortedSet | undefined, index: number): void {
  const place = set === undefined ? NO_PLACE : set.members.find(args.at(index));
  if (place === NO_PLACE) reply.null();
  else set!.replyValue(reply, place);
}

const zscore = command({
  ...READS_MEMBER,
  name: 'zscore',
  summary: "Returns a member's score.",
  syntax: 'key member',
  arity: 3,
  run: (call) => replyScore(call, call.db.find(sortedSetType, call.args.at(1)), 2),
});

const zmscore = command({
  ...READS_MEMBER,
  name: 'zmscore',
  summary: 'Returns the scores of several members.',
  syntax: 'key member...',
  arity: -3,
  run(call) {
    const { db, args, reply } = call;
    const set = db.find(sortedSetType, args.at(1));
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) replyScore(call, set, i);
  },
});

function rankCommand(name: string, lowestOrHighest: 'lowest' | 'highest') {
  const isReversed = lowestOrHighest === 'highest';
  return command({
    ...READS_MEMBER,
    name,
    summary: `Returns a member's rank, counting from 0 at the ${lowestOrHighest} score.`,
    syntax: 'key member [WITHSCORE]',
    arity: -3,
    run({ db, args, reply }) {
      if (args.count > 4) throw wrongArgumentCount(name);
      const withScore = args.count === 4;
      if (withScore && !args.is(3, 'withscore')) throw SYNTAX_ERROR;
      const members = db.find(sortedSetType, args.at(1))?.members;
      const place = members?.find(args.at(2)) ?? NO_PLACE;
      if (members === undefined || place === NO_PLACE) return withScore ? reply.nullArray() : reply.null();
      const rank = members.rankAt(place);
      if (withScore) reply.array(2);
      reply.integer(isReversed ? members.size - 1 - rank : rank);
      if (withScore) reply.double(members.scoreAt(place));
    },
  });
}

const zrem = command({
  name: 'zrem',
  summary: 'Removes members from a sorted set.',
  syntax: 'key member...',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete')],
  memberAt: 2,
  run({ db, args, reply }) {
    const key = args.at(1);
    const set = db.findForWrite(sortedSetType, key);
    if (set === undefined) return reply.integer(0);
    const { members } = set;
    let removed = 0;
    for (let i = 2; i < args.count; i++) {
      const member = args.at(i);
      const place = members.find(member);
      if (place === NO_PLACE) continue;
      members.delete(place, member);
      removed++;
    }
    const isEmpty = members.size === 0;
    if (isEmpty) db.remove(key, set.ref.entry);
    if (removed > 0) db.changed(key, 'zrem', removed);
    if (isEmpty) db.notify(key, 'del');
    reply.integer(removed);
  },
});

const zrandmember = command({
  ...READS_IN_NO_ORDER,
  name: 'zrandmember',
  summary: 'Returns random members of a sorted set. A negative count allows repeats.',
  syntax: 'key [count:integer [WITHSCORES]]',
  arity: -2,
  run(call) {
    const picks = picksOf(call, 'withscores');
    replyRandomMembers(call, call.db.find(sortedSetType, call.args.at(1)), picks);
  },
});

const zscan = command({
  ...READS_IN_NO_ORDER,
  name: 'zscan',
  summary: 'Returns some members of a sorted set with their scores, and a cursor for more.',
  syntax: `key ${SCAN_SYNTAX}`,
  arity: -3,
  run: (call) => replyMemberScan(call, sortedSetType),
});

export const memberCommands = [
  zcard,
  zscore,
  zmscore,
  rankCommand('zrank', 'lowest'),
  rankCommand('zrevrank', 'highest'),
  zrem,
  zrandmember,
  zscan,
];
