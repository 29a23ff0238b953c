/** Elements by their place in a list. A negative index counts from the tail. */
import { keyAt, ReplyError } from '@cinnabar/kernel';
import { listType } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import { NO_SUCH_KEY } from '../keys/generic.ts';
import { command, removed } from './shared.ts';

const INDEX_OUT_OF_RANGE = new ReplyError('ERR index out of range');

function fromHead(index: number, length: number): number {
  return index < 0 ? length + index : index;
}

/** Where a range starts, from 0 to `length`. */
function rangeStart(start: number, length: number): number {
  return Math.min(Math.max(fromHead(start, length), 0), length);
}

/** How many elements there are from `first` to `stop`, both included. */
function rangeCount(first: number, stop: number, length: number): number {
  return Math.max(Math.min(fromHead(stop, length) + 1, length) - first, 0);
}

const llen = command({
  name: 'llen',
  summary: 'Counts the elements of a list.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, args, reply }) {
    reply.integer(db.find(listType, args.at(1))?.length ?? 0);
  },
});

const lindex = command({
  name: 'lindex',
  summary: 'Returns the element at an index of a list.',
  syntax: 'key index:integer',
  arity: 3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply }) {
    const list = db.find(listType, args.at(1));
    if (list === undefined) return reply.null();
    const { length } = list;
    const index = fromHead(args.integer(2), length);
    if (index < 0 || index >= length) reply.null();
    else list.send(index, 1, reply);
  },
});

const lset = command({
  name: 'lset',
  summary: 'Replaces the element at an index of a list.',
  syntax: 'key index:integer element',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW update')],
  run({ db, args, reply }) {
    const key = args.at(1);
    const list = db.findForWrite(listType, key);
    if (list === undefined) throw NO_SUCH_KEY;
    const { length } = list;
    const index = fromHead(args.integer(2), length);
    // As in Redis, the encoding makes way for the element even if the index is wrong.
    list.expect(1, args.at(3).length);
    if (index < 0 || index >= length) throw INDEX_OUT_OF_RANGE;
    list.set(index, args.at(3));
    db.changed(key, 'lset');
    reply.ok();
  },
});

const lrange = command({
  name: 'lrange',
  summary: 'Returns the elements of a list from one index to another, both included.',
  syntax: 'key start:integer stop:integer',
  arity: 4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply }) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const list = db.find(listType, args.at(1));
    if (list === undefined) return reply.array(0);
    const { length } = list;
    const first = rangeStart(start, length);
    const count = rangeCount(first, stop, length);
    reply.array(count);
    if (count > 0) list.send(first, count, reply);
  },
});

const ltrim = command({
  name: 'ltrim',
  summary: 'Keeps only the elements of a list from one index to another, both included.',
  syntax: 'key start:integer stop:integer',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW delete')],
  run({ db, args, reply }) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const key = args.at(1);
    const list = db.findForWrite(listType, key);
    if (list === undefined) return reply.ok();
    const { length } = list;
    const first = rangeStart(start, length);
    const kept = rangeCount(first, stop, length);
    list.pop(End.Head, first);
    list.pop(End.Tail, length - first - kept);
    removed(db, key, list, 'ltrim', length - kept);
    reply.ok();
  },
});

export const elementCommands = [llen, lindex, lset, lrange, ltrim];
