/** The commands that read, count, store or remove a range of a sorted set. */
import { type Arguments, keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { NO_PLACE, SortedSetBuilder, sortedSetType } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { storeResult } from '../shared/store.ts';
import { Interval, type RangeKind } from './interval.ts';
import { command, removeRanks, replyRanks, scoresFor } from './shared.ts';

const OPTIONS = keywords('withscores', 'limit', 'rev', 'byscore', 'bylex');
const LIMIT_BY_RANK = new ReplyError(
  'ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX',
);
const SCORES_BY_LEX = new ReplyError('ERR syntax error, WITHSCORES not supported in combination with BYLEX');

const LIMIT_SYNTAX = '[LIMIT offset:integer count:integer]';
const READS_RANGE = { arity: -4, flags: ['readonly'], keys: [keyAt(1, 'RO access')] } as const;
const NO_LIMIT = -1;

/** What the name of an older command says, which ZRANGE takes as options. */
interface Form {
  readonly kind: RangeKind;
  readonly isReversed: boolean;
}

/** The arguments of the ZRANGE family that follow the source key. */
class RangeQuery {
  withScores = false;
  readonly interval: Interval;
  offset = 0;
  most = NO_LIMIT;

  constructor(args: Arguments, first: number, form: Form | undefined, stores: boolean) {
    let kind = form?.kind;
    let isReversed = form?.isReversed;
    for (let i = first + 2; i < args.count; i++) {
      const option = args.lookUp(i, OPTIONS);
      if (option === 'withscores' && !stores) this.withScores = true;
      else if (option === 'limit' && i + 2 < args.count) {
        this.offset = args.integer(++i);
        this.most = args.integer(++i);
      } else if (option === 'rev' && isReversed === undefined) isReversed = true;
      else if (option === 'byscore' && kind === undefined) kind = 'score';
      else if (option === 'bylex' && kind === undefined) kind = 'lex';
      else throw SYNTAX_ERROR;
    }
    kind ??= 'rank';
    if (kind === 'rank' && this.most !== NO_LIMIT) throw LIMIT_BY_RANK;
    if (kind === 'rank') this.offset = 0;
    if (kind === 'lex' && this.withScores) throw SCORES_BY_LEX;
    this.interval = new Interval(args, first, kind, isReversed);
  }
}

function replyRange({ db, args, reply }: DataCall, form: Form | undefined): void {
  const { interval, offset, most, withScores } = new RangeQuery(args, 2, form, false);
  const set = db.find(sortedSetType, args.at(1));
  if (set === undefined) return reply.array(0);
  const { first, count, isReversed } = interval.locateIn(set).limit(offset, most);
  replyRanks(reply, set, first, count, isReversed, scoresFor(reply, withScores));
}

const zrange = command({
  ...READS_RANGE,
  name: 'zrange',
  summary: 'Returns a range of a sorted set, by rank, score or member.',
  syntax: `key start stop [BYSCORE | BYLEX] [REV] ${LIMIT_SYNTAX} [WITHSCORES]`,
  run: (call) => replyRange(call, undefined),
});

const zrangestore = command({
  name: 'zrangestore',
  summary: 'Stores a range of a sorted set, and counts it.',
  syntax: `dst:key src:key min max [BYSCORE | BYLEX] [REV] ${LIMIT_SYNTAX}`,
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW update'), keyAt(2, 'RO access')],
  run(call) {
    const { db, args } = call;
    const { interval, offset, most } = new RangeQuery(args, 3, undefined, true);
    const source = db.find(sortedSetType, args.at(2));
    const result = new SortedSetBuilder(db.keyspace);
    if (source !== undefined) {
      const { members } = source;
      const { first, count } = interval.locateIn(source).limit(offset, most);
      source.seek(first, count);
      for (let place = source.next(); place !== NO_PLACE; place = source.next()) {
        result.add(members.memberAt(place), members.scoreAt(place));
      }
    }
    storeResult(call, args.at(1), result.finish(), 'zrangestore');
  },
});

const ENDS_BY_KIND = {
  rank: { subject: 'ranks', syntax: 'start:integer stop:integer', reversedSyntax: 'start:integer stop:integer' },
  score: { subject: 'scores', syntax: 'min:double max:double', reversedSyntax: 'max:double min:double' },
  lex: { subject: 'members', syntax: 'min max', reversedSyntax: 'max min' },
} as const;

function olderRangeCommand(name: string, options: string, form: Form) {
  const { subject, syntax, reversedSyntax } = ENDS_BY_KIND[form.kind];
  return command({
    ...READS_RANGE,
    name,
    summary: `Returns what lies between two ${subject}, ${form.isReversed ? 'highest' : 'lowest'} first.`,
    syntax: `key ${form.isReversed ? reversedSyntax : syntax} ${options}`,
    run: (call) => replyRange(call, form),
  });
}

function countCommand(name: string, kind: RangeKind) {
  return command({
    name,
    summary: `Counts what lies between two ${ENDS_BY_KIND[kind].subject}.`,
    syntax: `key ${ENDS_BY_KIND[kind].syntax}`,
    arity: 4,
    flags: ['readonly', 'fast'],
    keys: [keyAt(1, 'RO access')],
    run({ db, args, reply }) {
      const interval = new Interval(args, 2, kind);
      const set = db.find(sortedSetType, args.at(1));
      reply.integer(set === undefined ? 0 : interval.locateIn(set).count);
    },
  });
}

function removeCommand(kind: RangeKind) {
  const name = `zremrangeby${kind}` as const;
  return command({
    name,
    summary: `Removes what lies between two ${ENDS_BY_KIND[kind].subject}.`,
    syntax: `key ${ENDS_BY_KIND[kind].syntax}`,
    arity: 4,
    flags: ['write'],
    keys: [keyAt(1, 'RW delete')],
    run({ db, args, reply }) {
      const interval = new Interval(args, 2, kind);
      const key = args.at(1);
      const set = db.findForWrite(sortedSetType, key);
      if (set === undefined) return reply.integer(0);
      const { first, count } = interval.locateIn(set);
      if (count > 0) removeRanks(db, key, set, first, count, name);
      reply.integer(count);
    },
  });
}

export const rangeCommands = [
  zrange,
  zrangestore,
  olderRangeCommand('zrevrange', '[WITHSCORES]', { kind: 'rank', isReversed: true }),
  olderRangeCommand('zrangebyscore', `[WITHSCORES] ${LIMIT_SYNTAX}`, { kind: 'score', isReversed: false }),
  olderRangeCommand('zrevrangebyscore', `[WITHSCORES] ${LIMIT_SYNTAX}`, { kind: 'score', isReversed: true }),
  olderRangeCommand('zrangebylex', LIMIT_SYNTAX, { kind: 'lex', isReversed: false }),
  olderRangeCommand('zrevrangebylex', LIMIT_SYNTAX, { kind: 'lex', isReversed: true }),
  countCommand('zcount', 'score'),
  countCommand('zlexcount', 'lex'),
  removeCommand('rank'),
  removeCommand('score'),
  removeCommand('lex'),
];
