/** XLEN, XRANGE and XREVRANGE. */
import { type CommandDeclaration, keyAt, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, streamType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import type { EntryEditor, StreamId } from '@cinnabar/structures';
import { endAt, startAt } from './ids.ts';

const command = dataCommandGroup('stream');

/** Replies with at most `most` entries, which is 1 or more, from `from` to `to` inclusive. */
export function sendRange(
  reply: Reply,
  entries: EntryEditor,
  from: StreamId,
  to: StreamId,
  most: number,
  step = 1,
): void {
  const mark = reply.begin();
  let count = 0;
  let has = step > 0 ? entries.ceiling(from) : entries.floor(from);
  while (has && entries.id.compare(to) !== step) {
    entries.send(reply);
    has = ++count < most && (step > 0 ? entries.next() : entries.previous());
  }
  reply.end(mark, 'array', count);
}

function range(name: string, step: 1 | -1, summary: string): CommandDeclaration {
  return command({
    name,
    summary,
    syntax: `key ${step > 0 ? 'start end' : 'end start'} [COUNT count:integer]`,
    arity: -4,
    flags: ['readonly'],
    keys: [keyAt(1, 'RO access')],
    run({ db, args, reply }) {
      const start = startAt(args, step > 0 ? 2 : 3);
      const end = endAt(args, step > 0 ? 3 : 2);
      let most = Infinity;
      for (let i = 4; i < args.count; i += 2) {
        if (!args.is(i, 'count') || i + 1 === args.count) throw SYNTAX_ERROR;
        most = args.integer(i + 1);
      }
      const value = db.find(streamType, args.at(1));
      if (value === undefined) reply.array(0);
      else if (most <= 0) reply.nullArray();
      else sendRange(reply, value.entries, step > 0 ? start : end, step > 0 ? end : start, most, step);
    },
  });
}

const xlen = command({
  name: 'xlen',
  summary: 'Counts the entries of a stream.',
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, args, reply }) {
    reply.integer(db.find(streamType, args.at(1))?.stream.length ?? 0);
  },
});

export const rangeCommands = [
  xlen,
  range('xrange', 1, 'Returns the entries of a stream between two IDs, oldest first.'),
  range('xrevrange', -1, 'Returns the entries of a stream between two IDs, newest first.'),
];
