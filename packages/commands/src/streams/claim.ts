/** XCLAIM and XAUTOCLAIM. */
import type { Int64 } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, streamType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { addWrapping, type EntryEditor, type StreamId } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { countChanges, expectGroup, expectRoomForConsumer, quotedAt, Turn } from './group-access.ts';
import { idAt, parseId, startAt } from './ids.ts';
import { idleMsOf } from './pending.ts';

const command = dataCommandGroup('stream');

const BAD_LEAST_IDLE = new ReplyError('ERR Invalid min-idle-time argument for XCLAIM');
const BAD_IDLE = new ReplyError('ERR Invalid IDLE option argument for XCLAIM');
const BAD_TIME = new ReplyError('ERR Invalid TIME option argument for XCLAIM');
const BAD_RETRY_COUNT = new ReplyError('ERR Invalid RETRYCOUNT option argument for XCLAIM');
const BAD_AUTOMATIC_LEAST_IDLE = new ReplyError('ERR Invalid min-idle-time argument for XAUTOCLAIM');
const BAD_COUNT = new ReplyError('ERR COUNT must be > 0');

const OPTIONS = keywords('force', 'justid', 'idle', 'time', 'retrycount', 'lastid');
const DEFAULT_COUNT = 100;
const GREATEST_COUNT = 2n ** 59n - 1n;
/** XAUTOCLAIM looks at so many pending entries for each one that it may claim. */
const ATTEMPTS_A_CLAIM = 10;

interface Terms {
  leastIdleMs: number;
  deliveryTime: number;
  /** Negative to count on from what it was. */
  deliveryCount: Int64;
  /** Claims even what is not pending. */
  isForced: boolean;
  /** Replies with IDs alone, which does not count as a delivery. */
  isIdOnly: boolean;
  lastId: StreamId | undefined;
}

const enum Outcome {
  Left,
  Claimed,
  /** It was pending, but the stream no longer has it. */
  Dropped,
}

function usualTerms({ kernel }: DataCall, leastIdleMs: number): Terms {
  return {
    leastIdleMs,
    deliveryTime: kernel.nowMs,
    deliveryCount: -1,
    isForced: false,
    isIdOnly: false,
    lastId: undefined,
  };
}

function parseOptions({ kernel, args }: DataCall, first: number, terms: Terms): void {
  for (let i = first; i < args.count; i++) {
    const option = args.lookUp(i, OPTIONS);
    if (option === 'force') terms.isForced = true;
    else if (option === 'justid') terms.isIdOnly = true;
    else if (option === undefined || i + 1 === args.count) {
      throw new ReplyError(`ERR Unrecognized XCLAIM option '${quotedAt(args, i)}'`);
    } else if (option === 'idle') terms.deliveryTime = kernel.nowMs - args.integer(++i, BAD_IDLE);
    else if (option === 'time') terms.deliveryTime = args.integer(++i, BAD_TIME);
    else if (option === 'retrycount') terms.deliveryCount = args.int64(++i, BAD_RETRY_COUNT);
    else terms.lastId = idAt(args, ++i);
  }
  // The client's clock may differ from ours, which is no reason to refuse it.
  if (terms.deliveryTime < 0 || terms.deliveryTime > kernel.nowMs) terms.deliveryTime = kernel.nowMs;
}

/** Once it has claimed an entry, the cursor is on it. */
function claim(call: DataCall, turn: Turn, entries: EntryEditor, id: StreamId, terms: Terms): Outcome {
  const { group, consumer } = turn;
  if (!entries.find(id)) {
    if (!group.acknowledge(id)) return Outcome.Left;
    countChanges(call, 1);
    turn.stateDropped(id.toString());
    return Outcome.Dropped;
  }
  const isPending = group.pending.find(id);
  if (isPending ? terms.leastIdleMs > 0 && idleMsOf(call, group) < terms.leastIdleMs : !terms.isForced)
    return Outcome.Left;
  const counted = addWrapping(isPending ? group.deliveryCount : 1, terms.isIdOnly ? 0 : 1);
  const count = terms.deliveryCount < 0 ? counted : terms.deliveryCount;
  group.deliver(id, consumer, terms.deliveryTime, count);
  consumer.activeTime = call.kernel.nowMs;
  countChanges(call, 1);
  if (call.isPropagating) turn.stateDeliveries([id.toString()], terms.deliveryTime, count);
  return Outcome.Claimed;
}

function sendClaimed(reply: Reply, entries: EntryEditor, ids: StreamId[], isIdOnly: boolean): void {
  reply.array(ids.length);
  for (const id of ids) {
    if (isIdOnly) reply.bulk(entries.textOf(id));
    else if (entries.find(id)) entries.send(reply);
  }
}

const xclaim = command({
  name: 'xclaim',
  summary: 'Gives a consumer those of some pending entries that have been idle for long enough.',
  syntax:
    'key group consumer min-idle-time id... [IDLE ms:integer] [TIME unix-time-milliseconds:unix-time] [RETRYCOUNT count:integer] [FORCE] [JUSTID] [LASTID lastid]',
  arity: -6,
  flags: ['write', 'fast'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 2,
  run(call) {
    const { db, args, reply } = call;
    const value = db.findForReadAndWrite(streamType, args.at(1));
    const group = expectGroup(call, value);
    const { entries } = value!;
    const terms = usualTerms(call, args.integer(4, BAD_LEAST_IDLE));
    const ids: StreamId[] = [];
    for (let i = 5; i < args.count; i++) {
      const id = parseId(args.at(i));
      if (id === undefined) break;
      ids.push(id);
    }
    parseOptions(call, 5 + ids.length, terms);
    expectRoomForConsumer(call, group, args.at(3));
    const turn = new Turn(call, args.at(1), group, args.at(3));
    if (terms.lastId !== undefined && terms.lastId.compare(group.lastId) > 0) {
      group.lastId.copyFrom(terms.lastId);
      countChanges(call, 1);
      turn.statePosition();
    }
    const claimed = ids.filter((id) => claim(call, turn, entries, id, terms) === Outcome.Claimed);
    sendClaimed(reply, entries, claimed, terms.isIdOnly);
    turn.end();
  },
});

const xautoclaim = command({
  name: 'xautoclaim',
  summary:
    'Goes through pending entries from an ID on, and gives a consumer those that have been idle for long enough.',
  syntax: 'key group consumer min-idle-time start [COUNT count:integer] [JUSTID]',
  arity: -6,
  flags: ['write', 'fast'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RW delete')],
  memberAt: 2,
  run(call) {
    const { db, args, reply } = call;
    const terms = usualTerms(call, args.integer(4, BAD_AUTOMATIC_LEAST_IDLE));
    const id = startAt(args, 5);
    let most = DEFAULT_COUNT;
    for (let i = 6; i < args.count; i++) {
      if (args.is(i, 'count') && i + 1 < args.count) most = args.integerIn(++i, 1, GREATEST_COUNT, BAD_COUNT);
      else if (args.is(i, 'justid')) terms.isIdOnly = true;
      else throw SYNTAX_ERROR;
    }
    const value = db.findForReadAndWrite(streamType, args.at(1));
    const group = expectGroup(call, value);
    const { entries } = value!;
    expectRoomForConsumer(call, group, args.at(3));
    const turn = new Turn(call, args.at(1), group, args.at(3));
    const claimed: StreamId[] = [];
    const dropped: StreamId[] = [];
    let has = group.pending.ceiling(id);
    for (
      let attempts = most * ATTEMPTS_A_CLAIM;
      has && attempts > 0 && claimed.length + dropped.length < most;
      attempts--
    ) {
      const outcome = claim(call, turn, entries, group.pending.readId(id), terms);
      if (outcome !== Outcome.Left) (outcome === Outcome.Claimed ? claimed : dropped).push(id.clone());
      has = id.increment() && group.pending.ceiling(id);
    }
    reply.array(3);
    reply.bulk(entries.textOf(has ? group.pending.readId(id) : id.set(0, 0)));
    sendClaimed(reply, entries, claimed, terms.isIdOnly);
    sendClaimed(reply, entries, dropped, true);
    turn.end();
  },
});

export const claimCommands = [xclaim, xautoclaim];
