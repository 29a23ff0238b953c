/** XGROUP. */
import type { Int64 } from '@cinnabar/bytes';
import { keyAt, ReplyError, subcommandSyntaxError } from '@cinnabar/kernel';
import { dataCommandGroup, type StreamValue, streamType } from '@cinnabar/keyspace';
import { type Group, type Stream, StreamId, UNKNOWN } from '@cinnabar/structures';
import { signalWaiters } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { announceChange, expectGroupOfSubcommand, findGroup } from './group-access.ts';
import { boundAt, idAt } from './ids.ts';

const command = dataCommandGroup('stream');

const NO_STREAM = new ReplyError(
  'ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
);
const NAME_TAKEN = new ReplyError('BUSYGROUP Consumer Group name already exists');
const BAD_ENTRIES_READ = new ReplyError('ERR value for ENTRIESREAD must be positive or -1');

function parseOptions(call: DataCall, isCreating: boolean): { entriesRead: Int64; makesStream: boolean } {
  const { args } = call;
  let entriesRead: Int64 = UNKNOWN;
  let makesStream = false;
  for (let i = 5; i < args.count; i++) {
    if (isCreating && args.is(i, 'mkstream')) makesStream = true;
    else if (args.is(i, 'entriesread') && i + 1 < args.count) entriesRead = args.int64(++i);
    else throw subcommandSyntaxError(call);
    if (entriesRead < UNKNOWN) throw BAD_ENTRIES_READ;
  }
  return { entriesRead, makesStream };
}

function expectStream({ db, args }: DataCall): StreamValue {
  const value = db.findForWrite(streamType, args.at(2));
  if (value === undefined) throw NO_STREAM;
  return value;
}

function setPosition(call: DataCall, stream: Stream, group: Group, lastId: StreamId, entriesRead: Int64): void {
  group.lastId.copyFrom(lastId);
  group.entriesRead = entriesRead;
  if (entriesRead <= stream.entriesAdded) return;
  group.entriesRead = stream.entriesAdded;
  // Valkey would keep the count as it was given.
  const { args } = call;
  const options = [...(args.is(1, 'create') ? ['MKSTREAM'] : []), 'ENTRIESREAD', group.entriesRead];
  call.propagateAll([...args.slices(0).slice(0, 5), ...options]);
}

const create = command({
  name: 'xgroup|create',
  summary: 'Creates a consumer group, which will deliver the entries after an ID.',
  syntax: 'key group (id | "$") [MKSTREAM] [ENTRIESREAD entries-read:integer]',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'RW insert')],
  memberAt: 3,
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(2);
    const { entriesRead, makesStream } = parseOptions(call, true);
    const value = makesStream ? db.findForWrite(streamType, key) : expectStream(call);
    if (args.count > 8) throw subcommandSyntaxError(call);
    const lastId = args.is(4, '$') ? (value?.stream.lastId ?? new StreamId()) : idAt(args, 4);
    if (findGroup(value, args.at(3)) !== undefined) throw NAME_TAKEN;
    db.keyspace.heap.expectRoom();
    const { stream } = value ?? db.create(streamType, key);
    setPosition(call, stream, stream.addGroup(args.at(3)), lastId, entriesRead);
    if (value === undefined) db.changed(key, 'xgroup-create');
    else announceChange(call, key, 'xgroup-create');
    reply.ok();
  },
});

const setid = command({
  name: 'xgroup|setid',
  summary: 'Sets the ID after which a consumer group will deliver entries.',
  syntax: 'key group (id | "$") [ENTRIESREAD entries-read:integer]',
  arity: -5,
  flags: ['write'],
  keys: [keyAt(2, 'RW update')],
  memberAt: 3,
  run(call) {
    const { args, reply } = call;
    const { entriesRead } = parseOptions(call, false);
    const value = expectStream(call);
    const group = expectGroupOfSubcommand(call, value);
    if (args.count > 7) throw subcommandSyntaxError(call);
    setPosition(call, value.stream, group, args.is(4, '$') ? value.stream.lastId : boundAt(args, 4), entriesRead);
    announceChange(call, args.at(2), 'xgroup-setid');
    reply.ok();
  },
});

const destroy = command({
  name: 'xgroup|destroy',
  summary: 'Removes a consumer group, with its consumers and pending entries.',
  syntax: 'key group',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(2, 'RW delete')],
  memberAt: 3,
  run(call) {
    const { args, reply } = call;
    const value = expectStream(call);
    const group = findGroup(value, args.at(3));
    if (group === undefined) return reply.integer(0);
    value.stream.removeGroup(group);
    announceChange(call, args.at(2), 'xgroup-destroy');
    signalWaiters(call, args.at(2));
    reply.integer(1);
  },
});

const createConsumer = command({
  name: 'xgroup|createconsumer',
  summary: 'Adds a consumer to a group, and tells whether it is new.',
  syntax: 'key group consumer',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'RW insert')],
  memberAt: 3,
  run(call) {
    const { kernel, args, reply } = call;
    const group = expectGroupOfSubcommand(call, expectStream(call));
    if (group.consumers.get(args.at(4)) !== undefined) return reply.integer(0);
    call.db.keyspace.heap.expectRoom();
    group.addConsumer(args.at(4), kernel.nowMs);
    announceChange(call, args.at(2), 'xgroup-createconsumer');
    reply.integer(1);
  },
});

const deleteConsumer = command({
  name: 'xgroup|delconsumer',
  summary: 'Removes a consumer from a group, and counts the pending entries that go with it.',
  syntax: 'key group consumer',
  arity: 5,
  flags: ['write'],
  keys: [keyAt(2, 'RW delete')],
  memberAt: 3,
  run(call) {
    const { args, reply } = call;
    const group = expectGroupOfSubcommand(call, expectStream(call));
    const consumer = group.consumers.get(args.at(4));
    reply.integer(consumer?.pending.size ?? 0);
    if (consumer === undefined) return;
    group.removeConsumer(consumer);
    announceChange(call, args.at(2), 'xgroup-delconsumer');
  },
});

export const groupCommands = [
  command({ name: 'xgroup', summary: 'Manages the consumer groups of a stream.', arity: -2 }),
  create,
  setid,
  destroy,
  createConsumer,
  deleteConsumer,
];
