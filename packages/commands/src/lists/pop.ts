/** Taking elements from the ends of a list, or of the first of several that has any. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import {
  type Blocked,
  type CommandDeclaration,
  type Ending,
  keyAt,
  keysCountedAt,
  NOT_POSITIVE,
  wrongArgumentCount,
} from '@cinnabar/kernel';
import { type List, listType, Type } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import { blockOnKeys, timeoutSecondsAt } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { type MultiPop, parseMultiPop } from '../shared/multi-pop.ts';
import { command, endAt, popEvent, removed } from './shared.ts';

function popCommandName(end: End): string {
  return end === End.Head ? 'LPOP' : 'RPOP';
}

/** Replies with an array of up to `most` elements, and returns how many. */
function popMany({ db, reply }: DataCall, key: Slice, list: List, end: End, most: number): number {
  const count = Math.min(most, list.length);
  reply.array(count);
  if (count === 0) return 0;
  list.pop(end, count, reply);
  removed(db, key, list, popEvent(end), count);
  return count;
}

function popOne({ db, reply }: DataCall, key: Slice, list: List, end: End): void {
  list.pop(end, 1, reply);
  removed(db, key, list, popEvent(end), 1);
}

function pop(name: string, summary: string, end: End): CommandDeclaration {
  return command({
    name,
    summary,
    syntax: 'key [count:integer]',
    arity: -2,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW access delete')],
    run(call) {
      const { db, args, reply } = call;
      if (args.count > 3) throw wrongArgumentCount(name);
      const hasCount = args.count === 3;
      const count = hasCount ? args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE) : 1;
      const key = args.at(1);
      const list = db.findForWrite(listType, key);
      if (list === undefined) return hasCount ? reply.nullArray() : reply.null();
      if (hasCount) popMany(call, key, list, end, count);
      else popOne(call, key, list, end);
    },
  });
}

export function waitForLists(call: DataCall, firstKey: number, keysEnd: number, timeoutMs: number): Blocked {
  return blockOnKeys(call, { firstKey, keysEnd, timeoutMs, type: Type.List, timeOut: (reply) => reply.nullArray() });
}

function blockingPop(name: string, summary: string, end: End): CommandDeclaration {
  return command({
    name,
    summary,
    syntax: 'key... timeout:double',
    arity: -3,
    flags: ['write', 'blocking'],
    keys: [keyAt(1, 'RW access delete', { last: -2 })],
    isBrief: true,
    run(call): Ending {
      const { db, args, reply } = call;
      const keysEnd = args.count - 1;
      const timeoutMs = timeoutSecondsAt(call, keysEnd);
      for (let i = 1; i < keysEnd; i++) {
        const key = args.at(i);
        const list = db.findForWrite(listType, key);
        if (list === undefined) continue;
        reply.array(2);
        reply.bulk(key);
        call.propagate(popCommandName(end), key);
        return popOne(call, key, list, end);
      }
      return waitForLists(call, 1, keysEnd, timeoutMs);
    },
  });
}

/** Returns whether any of the keys had a list. */
function popFirst(call: DataCall, { firstKey, keysEnd, side, count }: MultiPop<End>): boolean {
  const { db, args, reply } = call;
  for (let i = firstKey; i < keysEnd; i++) {
    const key = args.at(i);
    const list = db.findForWrite(listType, key);
    if (list === undefined) continue;
    reply.array(2);
    reply.bulk(key);
    call.propagate(popCommandName(side), key, popMany(call, key, list, side, count));
    return true;
  }
  return false;
}

const lmpop = command({
  name: 'lmpop',
  summary: 'Takes elements from one end of the first list that has any.',
  syntax: 'numkeys:integer key... (LEFT | RIGHT) [COUNT count:integer]',
  arity: -4,
  flags: ['write'],
  keys: [keysCountedAt(1, 'RW access delete')],
  run(call) {
    if (!popFirst(call, parseMultiPop(call.args, 1, endAt))) call.reply.nullArray();
  },
});

const blmpop = command({
  name: 'blmpop',
  summary: 'Takes elements from one end of the first list that has any, waiting until one does.',
  syntax: 'timeout:double numkeys:integer key... (LEFT | RIGHT) [COUNT count:integer]',
  arity: -5,
  flags: ['write', 'blocking'],
  keys: [keysCountedAt(2, 'RW access delete')],
  run(call): Ending {
    const request = parseMultiPop(call.args, 2, endAt);
    const timeoutMs = timeoutSecondsAt(call, 1);
    if (!popFirst(call, request)) return waitForLists(call, request.firstKey, request.keysEnd, timeoutMs);
  },
});

export const popCommands = [
  pop('lpop', 'Takes elements from the head of a list.', End.Head),
  pop('rpop', 'Takes elements from the tail of a list.', End.Tail),
  blockingPop('blpop', 'Takes the head of the first list that has one, waiting until one does.', End.Head),
  blockingPop('brpop', 'Takes the tail of the first list that has one, waiting until one does.', End.Tail),
  lmpop,
  blmpop,
];
