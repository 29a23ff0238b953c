/** Commands on part of a string. */
import type { Slice } from '@cinnabar/bytes';
import { type CommandDeclaration, keyAt, LONGEST_BULK, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';

const command = dataCommandGroup('string');

const TOO_LONG = new ReplyError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
const NEGATIVE_OFFSET = new ReplyError('ERR offset is out of range');

/** Writes `part` into a string of `oldLength` bytes at `offset`, and returns the new length. */
function splice(call: DataCall, entry: Pointer, oldLength: number, offset: number, part: Slice): number {
  const { db, args, kernel, client } = call;
  const end = offset + part.length;
  if (end > (client.isReplaying ? LONGEST_BULK : kernel.clients.longestBulk)) throw TOO_LONG;
  const { view, start, length } = db.strings.resize(args.at(1), entry, Math.max(oldLength, end));
  part.copyTo(view, start + offset);
  return length;
}

const append = command({
  name: 'append',
  summary: 'Adds to the end of a string, which starts empty.',
  syntax: 'key value',
  arity: 3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW insert')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const part = args.at(2);
    const entry = db.write(key);
    const length = entry === NULL ? 0 : db.strings.bytesOf(entry).length;
    if (entry === NULL) db.strings.set(key, NULL, part, undefined);
    else splice(call, entry, length, length, part);
    db.changed(key, 'append');
    reply.integer(length + part.length);
  },
});

const setrange = command({
  name: 'setrange',
  summary: 'Overwrites part of a string, padding it with zero bytes if it is too short.',
  syntax: 'key offset:integer value',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW update')],
  isBrief: true,
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const offset = args.integer(2);
    if (offset < 0) throw NEGATIVE_OFFSET;
    const entry = db.write(key);
    const length = entry === NULL ? 0 : db.strings.bytesOf(entry).length;
    if (args.at(3).length === 0) return reply.integer(length);
    const newLength = splice(call, entry, length, offset, args.at(3));
    db.changed(key, 'setrange');
    reply.integer(newLength);
  },
});

function getRange(name: string): CommandDeclaration {
  return command({
    name,
    summary: 'Returns the bytes of a string between two positions, inclusive. A negative one counts from the end.',
    syntax: 'key start:integer end:integer',
    arity: 4,
    flags: ['readonly'],
    keys: [keyAt(1, 'RO access')],
    isBrief: true,
    run({ db, args, reply }) {
      const from = args.int64(2);
      const to = args.int64(3);
      const value = db.strings.find(args.at(1));
      if (value === undefined || (from < 0 && to < 0 && from > to)) return reply.bulkText('');
      const { view, start, length } = value;
      const first = fromEnd(Number(from), length);
      const last = Math.min(fromEnd(Number(to), length), length - 1);
      if (first > last) return reply.bulkText('');
      reply.bulk(value.set(view, start + first, last - first + 1));
    },
  });
}

export function fromEnd(position: number, length: number): number {
  return position < 0 ? Math.max(0, length + position) : position;
}

export const rangeCommands = [append, setrange, getRange('getrange'), getRange('substr')];
