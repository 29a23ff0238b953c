/** Elements by their contents. */
import { INT64_MAX } from '@cinnabar/bytes';
import { type Arguments, keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { listType } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import { command, removed } from './shared.ts';

const ALL = Number.POSITIVE_INFINITY;
const POSITION_OPTIONS = keywords('rank', 'count', 'maxlen');
const ZERO_RANK = new ReplyError(
  "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list",
);
const NEGATIVE_COUNT = new ReplyError("ERR COUNT can't be negative");
const NEGATIVE_MAXLEN = new ReplyError("ERR MAXLEN can't be negative");

interface PositionOptions {
  rank: number;
  count: number | undefined;
  mostCompared: number;
}

function parsePositionOptions(args: Arguments): PositionOptions {
  const options: PositionOptions = { rank: 1, count: undefined, mostCompared: ALL };
  for (let i = 3; i < args.count; i += 2) {
    const option = i + 1 < args.count ? args.lookUp(i, POSITION_OPTIONS) : undefined;
    if (option === 'rank') options.rank = args.integerIn(i + 1, -INT64_MAX, INT64_MAX);
    else if (option === 'count') options.count = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_COUNT) || ALL;
    else if (option === 'maxlen') options.mostCompared = args.integerIn(i + 1, 0, INT64_MAX, NEGATIVE_MAXLEN) || ALL;
    else throw SYNTAX_ERROR;
    if (options.rank === 0) throw ZERO_RANK;
  }
  return options;
}

const lpos = command({
  name: 'lpos',
  summary: 'Finds the indexes at which a list holds an element.',
  syntax: 'key element [RANK rank:integer] [COUNT num-matches:integer] [MAXLEN len:integer]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply }) {
    const { rank, count, mostCompared } = parsePositionOptions(args);
    const found: number[] = [];
    let matches = 0;
    db.find(listType, args.at(1))?.search(args.at(2), rank > 0 ? End.Head : End.Tail, mostCompared, (index) => {
      if (++matches >= Math.abs(rank)) found.push(index);
      return found.length < (count ?? 1);
    });
    if (count !== undefined) reply.array(found.length);
    else if (found.length === 0) reply.null();
    for (const index of found) reply.integer(index);
  },
});

const linsert = command({
  name: 'linsert',
  summary: 'Adds an element before or after the first that equals a pivot.',
  syntax: 'key (BEFORE | AFTER) pivot element',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW insert')],
  run({ db, args, reply }) {
    const isAfter = args.is(2, 'after');
    if (!isAfter && !args.is(2, 'before')) throw SYNTAX_ERROR;
    const key = args.at(1);
    const list = db.findForWrite(listType, key);
    if (list === undefined) return reply.integer(0);
    // As in Redis, the encoding makes way for the element even if there is no pivot.
    list.expect(1, args.at(4).length);
    let pivot = -1;
    list.search(args.at(3), End.Head, ALL, (index) => {
      pivot = index;
      return false;
    });
    if (pivot === -1) return reply.integer(-1);
    list.insert(pivot, isAfter, args.at(4));
    db.changed(key, 'linsert');
    reply.integer(list.length);
  },
});

const lrem = command({
  name: 'lrem',
  summary: 'Removes the first so many copies of an element from a list: the last if negative, and all if 0.',
  syntax: 'key count:integer element',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW delete')],
  run({ db, args, reply }) {
    const most = args.integerIn(2, -INT64_MAX, INT64_MAX);
    const key = args.at(1);
    const list = db.findForWrite(listType, key);
    if (list === undefined) return reply.integer(0);
    const count = list.remove(args.at(3), most < 0 ? End.Tail : End.Head, Math.abs(most) || ALL);
    if (count > 0) removed(db, key, list, 'lrem', count);
    reply.integer(count);
  },
});

export const searchCommands = [lpos, linsert, lrem];
