/** XINFO. */
import { type Int64, Slice } from '@cinnabar/bytes';
import { keyAt, subcommandSyntaxError } from '@cinnabar/kernel';
import { dataCommandGroup, type StreamValue, streamType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import {
  type Consumer,
  type EntryEditor,
  type Group,
  type IdTree,
  type Stream,
  StreamId,
  sortedByName,
  UNKNOWN,
} from '@cinnabar/structures';
import { NO_SUCH_KEY } from '../keys/generic.ts';
import type { DataCall } from '../shared/call.ts';
import { expectGroupOfSubcommand } from './group-access.ts';
import { sendRange } from './range.ts';

const command = dataCommandGroup('stream');

const DEFAULT_COUNT = 10;

/** A function writes the value itself. */
type Fact = Int64 | Slice | StreamId | undefined | (() => void);
type Facts = Record<string, Fact>;

function sendFact(reply: Reply, fact: Fact): void {
  if (fact === undefined) reply.null();
  else if (typeof fact === 'function') fact();
  else if (fact instanceof Slice) reply.bulk(fact);
  else if (fact instanceof StreamId) reply.bulkText(fact.toString());
  else reply.integer(fact);
}

function sendFacts(reply: Reply, facts: Facts): void {
  const named = Object.entries(facts);
  reply.map(named.length);
  for (const [name, fact] of named) {
    reply.bulkText(name);
    sendFact(reply, fact);
  }
}

function sendEach<Item>(reply: Reply, items: Item[], describe: (item: Item) => Facts): void {
  reply.array(items.length);
  for (const item of items) sendFacts(reply, describe(item));
}

function expectStream({ db, args }: DataCall): StreamValue {
  const value = db.find(streamType, args.at(2));
  if (value === undefined) throw NO_SUCH_KEY;
  return value;
}

function positionOf(stream: Stream, group: Group): Facts {
  return {
    'last-delivered-id': group.lastId,
    'entries-read': group.entriesRead === UNKNOWN ? undefined : group.entriesRead,
    lag: stream.lagOf(group),
  };
}

function countersOf(stream: Stream): Facts {
  return {
    length: stream.length,
    'radix-tree-keys': stream.blocks.size,
    'radix-tree-nodes': stream.blocks.nodeCount,
    'last-generated-id': stream.lastId,
    'max-deleted-entry-id': stream.maxDeletedId,
    'entries-added': stream.entriesAdded,
    'recorded-first-entry-id': stream.firstId,
  };
}

/** `pending` is the group's own tree, or a consumer's. */
function pendingOf(reply: Reply, group: Group, pending: IdTree, most: number): Facts {
  const send = (): void => {
    const id = new StreamId();
    const count = Math.min(pending.size, most);
    reply.array(count);
    pending.first();
    for (let i = 0; i < count; i++, pending.next()) {
      group.pending.find(pending.readId(id));
      const row = [
        id,
        ...(pending === group.pending ? [group.owner.name] : []),
        group.deliveryTime,
        group.deliveryCount,
      ];
      reply.array(row.length);
      for (const fact of row) sendFact(reply, fact);
    }
  };
  return { 'pel-count': pending.size, pending: send };
}

function describeFully(reply: Reply, entries: EntryEditor, most: number): Facts {
  const { stream } = entries;
  const describeConsumer = (group: Group, { name, seenTime, activeTime, pending }: Consumer): Facts => ({
    name,
    'seen-time': seenTime,
    'active-time': activeTime,
    ...pendingOf(reply, group, pending, most),
  });
  const describeGroup = (group: Group): Facts => ({
    name: group.name,
    ...positionOf(stream, group),
    ...pendingOf(reply, group, group.pending, most),
    consumers: () => sendEach(reply, sortedByName(group.consumers), (consumer) => describeConsumer(group, consumer)),
  });
  return {
    entries: () => sendRange(reply, entries, stream.firstId, stream.lastId, most),
    groups: () => sendEach(reply, sortedByName(stream.groups), describeGroup),
  };
}

function describeBriefly(reply: Reply, entries: EntryEditor): Facts {
  return {
    groups: entries.stream.groups?.size ?? 0,
    'first-entry': () => (entries.first() ? entries.send(reply) : reply.null()),
    'last-entry': () => (entries.last() ? entries.send(reply) : reply.null()),
  };
}

const stream = command({
  name: 'xinfo|stream',
  summary: 'Describes a stream, and with FULL its entries, groups and consumers too.',
  syntax: 'key [FULL [COUNT count:integer]]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO access')],
  run(call) {
    const { args, reply } = call;
    const { entries } = expectStream(call);
    const isFull = args.is(3, 'full');
    const hasCount = isFull && args.count === 6 && args.is(4, 'count');
    if (!hasCount && args.count !== (isFull ? 4 : 3)) throw subcommandSyntaxError(call);
    const count = hasCount ? args.integer(5) : DEFAULT_COUNT;
    const most = count < 0 ? DEFAULT_COUNT : count || Infinity;
    const details = isFull ? describeFully(reply, entries, most) : describeBriefly(reply, entries);
    sendFacts(reply, { ...countersOf(entries.stream), ...details });
  },
});

const groups = command({
  name: 'xinfo|groups',
  summary: 'Describes the consumer groups of a stream.',
  syntax: 'key',
  arity: 3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO access')],
  run(call) {
    const value = expectStream(call);
    sendEach(call.reply, sortedByName(value.stream.groups), (group) => ({
      name: group.name,
      consumers: group.consumers.size,
      pending: group.pending.size,
      ...positionOf(value.stream, group),
    }));
  },
});

const consumers = command({
  name: 'xinfo|consumers',
  summary: 'Describes the consumers of a group.',
  syntax: 'key group',
  arity: 4,
  flags: ['readonly'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(2, 'RO access')],
  run(call) {
    const { nowMs } = call.kernel;
    const group = expectGroupOfSubcommand(call, expectStream(call));
    sendEach(call.reply, sortedByName(group.consumers), ({ name, pending, seenTime, activeTime }) => ({
      name,
      pending: pending.size,
      idle: Math.max(0, nowMs - seenTime),
      inactive: activeTime === UNKNOWN ? UNKNOWN : nowMs - activeTime,
    }));
  },
});

export const infoCommands = [
  command({ name: 'xinfo', summary: 'Describes streams, their groups and their consumers.', arity: -2 }),
  stream,
  groups,
  consumers,
];
