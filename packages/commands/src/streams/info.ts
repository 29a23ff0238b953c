/** XINFO. */
import type { Int64, Slice } from '@cinnabar/bytes';
import { keyAt, subcommandSyntaxError } from '@cinnabar/kernel';
import { dataCommandGroup, type StreamValue, streamType } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { type Consumer, type EntryEditor, type Group, type IdTree, StreamId, UNKNOWN } from '@cinnabar/structures';
import { NO_SUCH_KEY } from '../keys/generic.ts';
import type { DataCall } from '../shared/call.ts';
import { expectGroupOfSubcommand } from './group-access.ts';
import { sendRange } from './range.ts';

const command = dataCommandGroup('stream');

const DEFAULT_COUNT = 10;

/** Writes the named parts of a description. Whoever starts one says how many it has. */
class Report {
  private readonly reply: Reply;
  private readonly entries: EntryEditor;

  constructor(reply: Reply, entries: EntryEditor) {
    this.reply = reply;
    this.entries = entries;
  }

  briefStream(): void {
    const { entries } = this;
    this.startStream(3);
    this.number('groups', entries.stream.groups.size);
    this.entry('first-entry', entries.first());
    this.entry('last-entry', entries.last());
  }

  /** Each list has `most` items at most. */
  fullStream(most: number): void {
    const { reply, entries } = this;
    const { firstId, lastId, groups } = entries.stream;
    this.startStream(2);
    reply.bulkText('entries');
    sendRange(reply, entries, firstId, lastId, most);
    this.startList('groups', groups.size);
    for (const group of groups.sortedByName()) this.fullGroup(group, most);
  }

  briefGroup(group: Group): void {
    this.startNamed(group.name, 5);
    this.number('consumers', group.consumers.size);
    this.number('pending', group.pending.size);
    this.position(group);
  }

  briefConsumer({ name, pending, seenTime, activeTime }: Consumer, nowMs: number): void {
    this.startNamed(name, 3);
    this.number('pending', pending.size);
    this.number('idle', Math.max(0, nowMs - seenTime));
    this.number('inactive', activeTime === UNKNOWN ? UNKNOWN : nowMs - activeTime);
  }

  private fullGroup(group: Group, most: number): void {
    this.startNamed(group.name, 6);
    this.position(group);
    this.pending(group, group.pending, most);
    this.startList('consumers', group.consumers.size);
    for (const { name, seenTime, activeTime, pending } of group.consumers.sortedByName()) {
      this.startNamed(name, 4);
      this.number('seen-time', seenTime);
      this.number('active-time', activeTime);
      this.pending(group, pending, most);
    }
  }

  private startStream(moreParts: number): void {
    const { stream } = this.entries;
    this.reply.map(7 + moreParts);
    this.number('length', stream.length);
    this.number('radix-tree-keys', stream.blocks.size);
    this.number('radix-tree-nodes', stream.blocks.nodeCount);
    this.id('last-generated-id', stream.lastId);
    this.id('max-deleted-entry-id', stream.maxDeletedId);
    this.number('entries-added', stream.entriesAdded);
    this.id('recorded-first-entry-id', stream.firstId);
  }

  private startNamed(name: Slice, moreParts: number): void {
    this.reply.map(1 + moreParts);
    this.reply.bulkText('name');
    this.reply.bulk(name);
  }

  private startList(label: string, length: number): void {
    this.reply.bulkText(label);
    this.reply.array(length);
  }

  /** Three parts. */
  private position(group: Group): void {
    this.id('last-delivered-id', group.lastId);
    this.number('entries-read', group.entriesRead === UNKNOWN ? undefined : group.entriesRead);
    this.number('lag', this.entries.stream.lagOf(group));
  }

  /** Two parts. `pending` is the group's own tree, or a consumer's. */
  private pending(group: Group, pending: IdTree, most: number): void {
    const { reply } = this;
    const id = new StreamId();
    const count = Math.min(pending.size, most);
    const namesOwners = pending === group.pending;
    this.number('pel-count', pending.size);
    this.startList('pending', count);
    pending.first();
    for (let i = 0; i < count; i++, pending.next()) {
      group.pending.find(pending.readId(id));
      reply.array(namesOwners ? 4 : 3);
      reply.bulk(this.entries.textOf(id));
      if (namesOwners) reply.bulk(group.owner.name);
      reply.integer(group.deliveryTime);
      reply.integer(group.deliveryCount);
    }
  }

  private number(label: string, value: Int64 | undefined): void {
    this.reply.bulkText(label);
    if (value === undefined) this.reply.null();
    else this.reply.integer(value);
  }

  private id(label: string, id: StreamId): void {
    this.reply.bulkText(label);
    this.reply.bulk(this.entries.textOf(id));
  }

  /** The one that the cursor is on. */
  private entry(label: string, isThere: boolean): void {
    this.reply.bulkText(label);
    if (isThere) this.entries.send(this.reply);
    else this.reply.null();
  }
}

function expectStream({ db, args }: DataCall): StreamValue {
  const value = db.find(streamType, args.at(2));
  if (value === undefined) throw NO_SUCH_KEY;
  return value;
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
    const report = new Report(reply, entries);
    if (isFull) report.fullStream(most);
    else report.briefStream();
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
    const { entries } = expectStream(call);
    const report = new Report(call.reply, entries);
    call.reply.array(entries.stream.groups.size);
    for (const group of entries.stream.groups.sortedByName()) report.briefGroup(group);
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
  memberAt: 3,
  run(call) {
    const value = expectStream(call);
    const { consumers } = expectGroupOfSubcommand(call, value);
    const report = new Report(call.reply, value.entries);
    call.reply.array(consumers.size);
    for (const consumer of consumers.sortedByName()) report.briefConsumer(consumer, call.kernel.nowMs);
  },
});

export const infoCommands = [
  command({ name: 'xinfo', summary: 'Describes streams, their groups and their consumers.', arity: -2 }),
  stream,
  groups,
  consumers,
];
