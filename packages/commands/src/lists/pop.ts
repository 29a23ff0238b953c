/** Taking elements from the ends of a list, or of the first of several that has any. */
import { INT64_MAX, type Slice } from '@cinnabar/bytes';
import {
  type Blocked,
  type CommandDeclaration,
  type Ending,
  keyAt,
  NOT_POSITIVE,
  wrongArgumentCount,
} from '@cinnabar/kernel';
import { type List, listType, Type } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';
import { blockOnKeys, timeoutSecondsAt } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { multiPopCommands } from '../shared/multi-pop.ts';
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

export const popCommands = [
  pop('lpop', 'Takes elements from the head of a list.', End.Head),
  pop('rpop', 'Takes elements from the tail of a list.', End.Tail),
  blockingPop('blpop', 'Takes the head of the first list that has one, waiting until one does.', End.Head),
  blockingPop('brpop', 'Takes the tail of the first list that has one, waiting until one does.', End.Tail),
  ...multiPopCommands(command, {
    name: 'lmpop',
    summary: 'Takes elements from one end of the first list that has any',
    sidesSyntax: 'LEFT | RIGHT',
    type: listType,
    sideAt: endAt,
    pop: (call, key, list, end, most) => call.propagate(popCommandName(end), key, popMany(call, key, list, end, most)),
  }),
];
