/** XREAD and XREADGROUP. */
import { type Arguments, type Ending, keyAfter, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup, type StreamValue, streamType, Type } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';
import { addWrapping, type EntryEditor, type Group, StreamId } from '@cinnabar/structures';
import { blockOnKeys } from '../shared/blocking.ts';
import type { DataCall } from '../shared/call.ts';
import { countChanges, expectRoomForConsumer, findGroup, quotedAt, Turn } from './group-access.ts';
import { idAt } from './ids.ts';
import { sendRange } from './range.ts';
import { findReadKeys, parseReadRequest, type ReadRequest } from './read-request.ts';

const command = dataCommandGroup('stream');

const NEW_WITHOUT_GROUP = new ReplyError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);

const COMMON_SYNTAX = '[COUNT count:integer] [BLOCK milliseconds:integer]';
const STREAMS_SYNTAX = '(STREAMS key... id...)';

/** The reply: for each stream that has something to give, its key and its entries. */
class Results {
  private readonly reply: Reply;
  private count = 0;
  private mark = 0;

  constructor(reply: Reply) {
    this.reply = reply;
  }

  /** The caller goes on to write the entries. */
  add(args: Arguments, keyAt: number): void {
    const { reply } = this;
    if (this.count++ === 0) this.mark = reply.begin();
    if (reply.protocol === 2) reply.array(2);
    reply.bulk(args.at(keyAt));
  }

  /** With nothing to give, it waits if it was asked to. */
  end(call: DataCall, { timeoutMs, firstKey, keyCount, groupAt }: ReadRequest, retry: () => Ending): Ending {
    const { reply } = this;
    if (this.count > 0) return reply.end(this.mark, reply.protocol === 2 ? 'array' : 'map', this.count);
    if (timeoutMs === undefined) return reply.nullArray();
    const keysEnd = firstKey + keyCount;
    const timeOut = (sink: Reply): void => sink.nullArray();
    return blockOnKeys(call, {
      firstKey,
      keysEnd,
      type: Type.Stream,
      needsKey: groupAt > 0,
      timeoutMs,
      timeOut,
      retry,
    });
  }
}

/** Goes to the first entry after `id`. */
function seekAfter(entries: EntryEditor, id: StreamId): boolean {
  if (id.compare(entries.stream.lastId) >= 0 || !entries.ceiling(id)) return false;
  return entries.id.compare(id) > 0 || entries.next();
}

/** The ID after which XREAD is to read. */
function positionAt(args: Arguments, index: number, value: StreamValue | undefined): StreamId {
  if (args.is(index, '>')) throw NEW_WITHOUT_GROUP;
  if (args.is(index, '$')) return value?.stream.lastId.clone() ?? new StreamId();
  if (!args.is(index, '+')) return idAt(args, index);
  const entries = value?.entries;
  const id = entries?.last() ? entries.id.clone() : new StreamId();
  id.decrement();
  return id;
}

/** `earlier` has the positions from before the client blocked, which "$" must go on meaning. */
function read(call: DataCall, request: ReadRequest, earlier?: StreamId[]): Ending {
  const { db, args, reply } = call;
  const { firstKey, keyCount } = request;
  const values: (StreamValue | undefined)[] = [];
  const positions: StreamId[] = [];
  for (let i = 0; i < keyCount; i++) {
    const index = firstKey + keyCount + i;
    values.push(db.find(streamType, args.at(firstKey + i)));
    positions.push(earlier !== undefined && args.is(index, '$') ? earlier[i]! : positionAt(args, index, values[i]));
  }
  const results = new Results(reply);
  for (let i = 0; i < keyCount; i++) {
    const entries = values[i]?.entries;
    if (entries === undefined || !seekAfter(entries, positions[i]!)) continue;
    results.add(args, firstKey + i);
    sendRange(reply, entries, entries.id.clone(), entries.stream.lastId, request.most);
  }
  return results.end(call, request, () => read(call, request, positions));
}

const xread = command({
  name: 'xread',
  summary: 'Returns the entries of streams that come after given IDs, and can wait for some.',
  syntax: `${COMMON_SYNTAX} ${STREAMS_SYNTAX}`,
  arity: -4,
  flags: ['readonly', 'blocking'],
  keys: [keyAfter('STREAMS', 1, 'RO access', { last: -1, limit: 2 })],
  findKeys: findReadKeys,
  run: (call) => read(call, parseReadRequest(call, false)),
});

/** One of the streams that XREADGROUP reads. */
interface Source {
  readonly value: StreamValue;
  readonly group: Group;
  /** Where to go on in the consumer's pending entries, or undefined for entries that the group has not delivered. */
  readonly history: StreamId | undefined;
}

function sourceAt({ db, args }: DataCall, { groupAt, keyCount }: ReadRequest, keyAt: number): Source {
  const value = db.findForReadAndWrite(streamType, args.at(keyAt));
  const group = findGroup(value, args.at(groupAt));
  if (value === undefined || group === undefined) {
    throw new ReplyError(
      `NOGROUP No such key '${quotedAt(args, keyAt)}' or consumer group '${quotedAt(args, groupAt)}' in XREADGROUP with GROUP option`,
    );
  }
  const index = keyAt + keyCount;
  if (args.is(index, '>')) return { value, group, history: undefined };
  if (args.is(index, '$') || args.is(index, '+')) {
    const id = args.text(index);
    throw new ReplyError(
      `ERR The ${id} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${id} ID would just return an empty result set.`,
    );
  }
  const history = idAt(args, index);
  // To Redis the greatest ID is another way to write ">".
  return { value, group, history: history.increment() ? history : undefined };
}

/** Delivers entries from the one that the cursor is on. */
function deliverNew(call: DataCall, request: ReadRequest, entries: EntryEditor, turn: Turn): void {
  const { reply, isPropagating } = call;
  const { nowMs } = call.kernel;
  const { group, consumer } = turn;
  const { stream, id } = entries;
  const delivered: string[] = [];
  const mark = reply.begin();
  let count = 0;
  do {
    entries.send(reply);
    stream.advance(group, id);
    if (request.isAcknowledged) continue;
    group.deliver(id, consumer, nowMs, 1);
    if (isPropagating) delivered.push(id.toString());
  } while (++count < request.most && entries.next());
  reply.end(mark, 'array', count);
  if (!request.isAcknowledged) consumer.activeTime = nowMs;
  countChanges(call, 1);
  turn.stateDeliveries(delivered, nowMs, 1);
  turn.statePosition();
}

/** As in Redis, the new times and counts of delivery are not an effect. */
function deliverAgain({ kernel, reply }: DataCall, most: number, entries: EntryEditor, turn: Turn, id: StreamId): void {
  const { group, consumer } = turn;
  const mark = reply.begin();
  let count = 0;
  for (let has = consumer.pending.ceiling(id); has && count < most; has = consumer.pending.next(), count++) {
    if (entries.find(consumer.pending.readId(id))) {
      entries.send(reply);
      group.pending.find(id);
      group.deliver(id, consumer, kernel.nowMs, addWrapping(group.deliveryCount, 1));
    } else {
      reply.array(2);
      reply.bulk(entries.textOf(id));
      reply.nullArray();
    }
  }
  reply.end(mark, 'array', count);
}

function readForGroup(call: DataCall, request: ReadRequest): Ending {
  const { args } = call;
  const { firstKey, keyCount } = request;
  const sources: Source[] = [];
  for (let i = 0; i < keyCount; i++) sources.push(sourceAt(call, request, firstKey + i));
  for (const { group } of sources) expectRoomForConsumer(call, group, args.at(request.groupAt + 1));
  const results = new Results(call.reply);
  for (let i = 0; i < keyCount; i++) {
    const { value, group, history } = sources[i]!;
    const { entries } = value;
    const turn = new Turn(call, args.at(firstKey + i), group, args.at(request.groupAt + 1));
    if (history !== undefined || seekAfter(entries, group.lastId)) {
      results.add(args, firstKey + i);
      if (history === undefined) deliverNew(call, request, entries, turn);
      else deliverAgain(call, request.most, entries, turn, history);
    }
    turn.end();
  }
  return results.end(call, request, () => readForGroup(call, request));
}

const xreadgroup = command({
  name: 'xreadgroup',
  summary:
    "Gives a consumer entries that its group has not delivered, and can wait for some; or the consumer's pending ones.",
  syntax: `(GROUP group consumer) ${COMMON_SYNTAX} [NOACK] ${STREAMS_SYNTAX}`,
  arity: -7,
  flags: ['write', 'blocking'],
  keys: [keyAfter('STREAMS', 4, 'RO access', { last: -1, limit: 2 })],
  findKeys: findReadKeys,
  run: (call) => readForGroup(call, parseReadRequest(call, true)),
});

export const readCommands = [xread, xreadgroup];
