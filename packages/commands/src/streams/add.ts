/** XADD, XTRIM and XSETID. */
import type { Int64, Slice } from '@cinnabar/bytes';
import { type Arguments, keyAt, ReplyError, SYNTAX_ERROR, wrongArgumentCount } from '@cinnabar/kernel';
import { type Database, dataCommandGroup, type StreamValue, streamType } from '@cinnabar/keyspace';
import type { Word } from '@cinnabar/resp';
import { MOST_ENTRY_BYTES, StreamId, textBytesOf } from '@cinnabar/structures';
import { NO_SUCH_KEY } from '../keys/generic.ts';
import type { DataCall } from '../shared/call.ts';
import { announceChange } from './group-access.ts';
import { BAD_ID, idAt, parseId } from './ids.ts';
import { Trimming } from './trimming.ts';

const command = dataCommandGroup('stream');

const ZERO_ID = new ReplyError('ERR The ID specified in XADD must be greater than 0-0');
const EXHAUSTED = new ReplyError('ERR The stream has exhausted the last possible ID, unable to add more items');
const STALE_ID = new ReplyError('ERR The ID specified in XADD is equal or smaller than the target stream top item');
const TOO_LARGE = new ReplyError('ERR Elements are too large to be stored');

const NEGATIVE_ADDED = new ReplyError('ERR entries_added must be positive');
const BELOW_GIVEN_DELETED = new ReplyError(
  'ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id',
);
const BELOW_DELETED = new ReplyError('ERR The ID specified in XSETID is smaller than current max_deleted_entry_id');
const BELOW_TOP = new ReplyError('ERR The ID specified in XSETID is smaller than the target stream top item');
const BELOW_LENGTH = new ReplyError(
  'ERR The entries_added specified in XSETID is smaller than the target stream length',
);

const TRIM_SYNTAX = '(MAXLEN | MINID) ["=" | "~"] threshold [LIMIT count:integer]';
/** "-*" as a big-endian word. */
const ANY_SEQUENCE = 0x2d2a;

/** Which part of a new entry's ID the client has given. */
const enum Given {
  Nothing,
  Milliseconds,
  All,
}

function givenAt(args: Arguments, index: number): Given {
  if (index === args.count || args.is(index, '*')) return Given.Nothing;
  const { view, start, length } = args.at(index);
  return length > 2 && view.getUint16(start + length - 2) === ANY_SEQUENCE ? Given.Milliseconds : Given.All;
}

/** The part that is given, with a sequence number of 0 if that is not. */
function requestedId({ args, kernel }: DataCall, index: number, given: Given): StreamId {
  if (given === Given.Nothing) return new StreamId().set(kernel.nowMs, 0);
  if (given === Given.All) return idAt(args, index);
  const word = args.at(index);
  word.length -= 2;
  // Only a word with no sequence number of its own takes the one that is supplied for a missing one.
  const id = parseId(word, 1);
  if (id === undefined || parseId(word, 0)!.compare(id) === 0) throw BAD_ID;
  id.decrement();
  return id;
}

/** Makes `id` one that may follow `lastId`, if what was given allows. */
function placeAfter(id: StreamId, lastId: StreamId, given: Given): void {
  if (lastId.isGreatest) throw EXHAUSTED;
  if (id.compare(lastId) > 0) return;
  const { ms } = id;
  id.copyFrom(lastId).increment();
  if (given === Given.All || (given === Given.Milliseconds && id.ms !== ms)) throw STALE_ID;
}

function propagateEntry(call: DataCall, id: Slice, firstField: number): void {
  const { args } = call;
  const words: Word[] = ['XADD', args.at(1), id];
  for (let i = firstField; i < args.count; i++) words.push(args.at(i));
  call.propagateAll(words);
}

function createStream(db: Database, key: Slice): StreamValue {
  db.keyspace.heap.expectRoom();
  return db.create(streamType, key);
}

const xadd = command({
  name: 'xadd',
  summary: 'Appends an entry to a stream, which starts empty, and returns its ID. It can also trim the stream.',
  syntax: `key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [${TRIM_SYNTAX}] ("*" | id) (field value)...`,
  arity: -5,
  flags: ['write', 'denyoom', 'fast'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RW update')],
  run(call) {
    const { db, args, reply } = call;
    const trimming = new Trimming(call).parse(true);
    const given = givenAt(args, trimming.end);
    const id = requestedId(call, trimming.end, given);
    const firstField = trimming.check(true).end + 1;
    if (args.count - firstField < 2 || (args.count - firstField) % 2 === 1) throw wrongArgumentCount('xadd');
    if (given === Given.All && id.isZero) throw ZERO_ID;
    const textBytes = textBytesOf(args, firstField);
    if (textBytes > MOST_ENTRY_BYTES) throw TOO_LARGE;
    const key = args.at(1);
    const value = db.findForWrite(streamType, key) ?? (trimming.mayCreate ? createStream(db, key) : undefined);
    if (value === undefined) return reply.null();
    const { entries } = value;
    placeAfter(id, entries.stream.lastId, given);
    entries.append(id, args, firstField, textBytes, value.limits);
    const text = entries.textOf(id);
    reply.bulk(text);
    db.changed(key, 'xadd');
    const trimmed = trimming.apply(value);
    if (trimmed > 0) db.notify(key, 'xtrim');
    if (!call.isPropagating || (given === Given.All && trimming.isPortable)) return;
    propagateEntry(call, text, firstField);
    if (trimmed > 0) trimming.propagate(value);
  },
});

const xtrim = command({
  name: 'xtrim',
  summary: 'Removes the oldest entries of a stream, and counts them.',
  syntax: `key (${TRIM_SYNTAX} [KEEPREF | DELREF | ACKED])`,
  arity: -4,
  flags: ['write'],
  tips: ['nondeterministic_output'],
  keys: [keyAt(1, 'RW delete')],
  run(call) {
    const { db, args, reply } = call;
    const trimming = new Trimming(call).parse(false).check(false);
    const value = db.findForWrite(streamType, args.at(1));
    const trimmed = value === undefined ? 0 : trimming.apply(value);
    reply.integer(trimmed);
    if (value === undefined || trimmed === 0) return;
    db.changed(args.at(1), 'xtrim', trimmed);
    if (!trimming.isPortable) trimming.propagate(value);
  },
});

const xsetid = command({
  name: 'xsetid',
  summary: 'Sets the last ID of a stream, and the counters from which the lag of its groups is worked out.',
  syntax: 'key last-id [ENTRIESADDED entries-added:integer] [MAXDELETEDID max-deleted-id]',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW update')],
  run(call) {
    const { db, args, reply } = call;
    const lastId = idAt(args, 2);
    let entriesAdded: Int64 | undefined;
    let maxDeletedId = new StreamId();
    for (let i = 3; i < args.count; i += 2) {
      if (i + 1 === args.count) throw SYNTAX_ERROR;
      if (args.is(i, 'entriesadded')) {
        entriesAdded = args.int64(i + 1);
        if (entriesAdded < 0) throw NEGATIVE_ADDED;
      } else if (args.is(i, 'maxdeletedid')) {
        maxDeletedId = idAt(args, i + 1);
        if (lastId.compare(maxDeletedId) < 0) throw BELOW_GIVEN_DELETED;
      } else throw SYNTAX_ERROR;
    }
    const entries = db.findForWrite(streamType, args.at(1))?.entries;
    if (entries === undefined) throw NO_SUCH_KEY;
    const { stream } = entries;
    if (lastId.compare(stream.maxDeletedId) < 0) throw BELOW_DELETED;
    if (entries.last() && lastId.compare(entries.id) < 0) throw BELOW_TOP;
    if (entriesAdded !== undefined && entriesAdded < stream.length) throw BELOW_LENGTH;
    entries.setLastId(lastId);
    stream.entriesAdded = entriesAdded ?? stream.entriesAdded;
    if (!maxDeletedId.isZero) stream.maxDeletedId.copyFrom(maxDeletedId);
    announceChange(call, args.at(1), 'xsetid');
    reply.ok();
  },
});

export const addCommands = [xadd, xtrim, xsetid];
