/** XPENDING. */
import { keyAt, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, streamType } from '@cinnabar/keyspace';
import { type Group, StreamId } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { expectGroup } from './group-access.ts';
import { endAt, startAt } from './ids.ts';

const command = dataCommandGroup('stream');

/** For the current record of the group's pending entries. It is negative if the clock has gone back. */
export function idleMsOf({ kernel }: DataCall, group: Group): number {
  return kernel.nowMs - Number(group.deliveryTime);
}

function summarise(call: DataCall): void {
  const { db, args, reply } = call;
  const value = db.find(streamType, args.at(1));
  const { pending, consumers } = expectGroup(call, value);
  reply.array(4);
  reply.integer(pending.size);
  if (pending.size === 0) {
    reply.null();
    reply.null();
    return reply.nullArray();
  }
  const { entries } = value!;
  const id = new StreamId();
  pending.first();
  reply.bulk(entries.textOf(pending.readId(id)));
  pending.last();
  reply.bulk(entries.textOf(pending.readId(id)));
  const owners = consumers.sortedByName().filter((consumer) => consumer.pending.size > 0);
  reply.array(owners.length);
  for (const owner of owners) {
    reply.array(2);
    reply.bulk(owner.name);
    reply.bulkInteger(owner.pending.size);
  }
}

function list(call: DataCall): void {
  const { db, args, reply } = call;
  const hasIdle = args.is(3, 'idle');
  const leastIdleMs = hasIdle ? args.integer(4) : 0;
  const first = hasIdle ? 5 : 3;
  if (first + 3 > args.count) throw SYNTAX_ERROR;
  const most = args.integer(first + 2);
  const id = startAt(args, first);
  const end = endAt(args, first + 1);
  const value = db.find(streamType, args.at(1));
  const group = expectGroup(call, value);
  const { entries } = value!;
  const pending = (first + 3 < args.count ? group.consumers.get(args.at(first + 3)) : group)?.pending;
  if (pending === undefined) return reply.array(0);
  const mark = reply.begin();
  let count = 0;
  for (
    let has = pending.ceiling(id);
    has && count < most && pending.readId(id).compare(end) <= 0;
    has = pending.next()
  ) {
    if (pending !== group.pending) group.pending.find(id);
    const idleMs = idleMsOf(call, group);
    if (leastIdleMs !== 0 && idleMs < leastIdleMs) continue;
    count++;
    reply.array(4);
    reply.bulk(entries.textOf(id));
    reply.bulk(group.owner.name);
    reply.integer(Math.max(idleMs, 0));
    reply.integer(group.deliveryCount);
  }
  reply.end(mark, 'array', count);
}

export const xpending = command({
  name: 'xpending',
  summary: 'Sums up or lists the entries that a group has delivered and not had acknowledged.',
  syntax: 'key group [[IDLE min-idle-time:integer] start end count:integer [consumer]]',
  arity: -3,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RO access')],
  memberAt: 2,
  run(call) {
    const { count } = call.args;
    if (count === 3) summarise(call);
    else if (count < 6 || count > 9) throw SYNTAX_ERROR;
    else list(call);
  },
});
