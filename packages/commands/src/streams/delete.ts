/** Removing entries by ID, and acknowledging them. */
import { INT64_MAX } from '@cinnabar/bytes';
import { type Arguments, keyAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, type StreamValue, streamType } from '@cinnabar/keyspace';
import type { Group } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { countChanges, findGroup } from './group-access.ts';
import { idsAt } from './ids.ts';
import { POLICIES, type Policy, Removal } from './removal.ts';

const command = dataCommandGroup('stream');

const BAD_ID_COUNT = new ReplyError('ERR Number of IDs must be a positive integer');
const TOO_FEW_IDS = new ReplyError('ERR The `numids` parameter must match the number of arguments');
const NO_IDS = new ReplyError('ERR IDS option is required');

const SELECTION_SYNTAX = '[KEEPREF | DELREF | ACKED] (IDS numids:integer id...)';

/** What XDELEX and XACKDEL say of each ID. */
const enum Result {
  Missing = -1,
  Deleted = 1,
  Kept = 2,
}

interface Selection {
  readonly policy: Policy;
  readonly firstId: number;
  readonly idCount: number;
}

const xdel = command({
  name: 'xdel',
  summary: 'Removes entries from a stream, and counts them.',
  syntax: 'key id...',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete')],
  run({ db, args, reply }) {
    const entries = db.findForWrite(streamType, args.at(1))?.entries;
    let deleted = 0;
    if (entries !== undefined) for (const id of idsAt(args, 2)) if (entries.remove(id)) deleted++;
    if (deleted > 0) db.changed(args.at(1), 'xdel', deleted);
    reply.integer(deleted);
  },
});

const xack = command({
  name: 'xack',
  summary: 'Takes entries off the pending list of a group, and counts them.',
  syntax: 'key group id...',
  arity: -4,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 2,
  run(call) {
    const { db, args, reply } = call;
    const group = findGroup(db.findForReadAndWrite(streamType, args.at(1)), args.at(2));
    let acknowledged = 0;
    if (group !== undefined) for (const id of idsAt(args, 3)) if (group.acknowledge(id)) acknowledged++;
    countChanges(call, acknowledged);
    reply.integer(acknowledged);
  },
});

function parseSelection(args: Arguments, first: number): Selection {
  let policy: Policy | undefined;
  let firstId = 0;
  let idCount = 0;
  for (let i = first; i < args.count; i++) {
    const named = args.lookUp(i, POLICIES);
    if (named !== undefined && policy === undefined) policy = named;
    else if (args.is(i, 'ids') && i + 1 < args.count) {
      idCount = args.integerIn(i + 1, 1, INT64_MAX, BAD_ID_COUNT);
      firstId = i + 2;
      if (firstId + idCount > args.count) throw TOO_FEW_IDS;
      i = firstId + idCount - 1;
    } else throw SYNTAX_ERROR;
  }
  if (idCount === 0) throw NO_IDS;
  return { policy: policy ?? 'keepref', firstId, idCount };
}

function replyAllMissing({ reply }: DataCall, { idCount }: Selection): void {
  reply.array(idCount);
  for (let i = 0; i < idCount; i++) reply.integer(Result.Missing);
}

/** With a group, only what is pending there counts as present, and it is acknowledged first. */
function deleteSelection(call: DataCall, { entries }: StreamValue, selection: Selection, group?: Group): void {
  const { db, args, reply } = call;
  const ids = idsAt(args, selection.firstId, selection.firstId + selection.idCount);
  const removal = new Removal(call, entries.stream, selection.policy);
  const lengthBefore = entries.stream.length;
  reply.array(ids.length);
  for (const id of ids) {
    if (group !== undefined && !removal.acknowledge(group, id)) reply.integer(Result.Missing);
    else if (!removal.permits(id)) reply.integer(Result.Kept);
    else {
      const wasThere = entries.remove(id);
      if (wasThere) removal.noteDeleted(id);
      reply.integer(wasThere || group !== undefined ? Result.Deleted : Result.Missing);
    }
  }
  countChanges(call, removal.acknowledgedCount);
  if (entries.stream.length < lengthBefore) db.changed(args.at(1), 'xdel', lengthBefore - entries.stream.length);
  removal.propagate();
}

const xdelex = command({
  name: 'xdelex',
  summary: 'Removes entries from a stream, with a say in what becomes of those that groups still refer to.',
  syntax: `key ${SELECTION_SYNTAX}`,
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW delete')],
  run(call) {
    const value = call.db.findForWrite(streamType, call.args.at(1));
    const selection = parseSelection(call.args, 2);
    if (value === undefined) replyAllMissing(call, selection);
    else deleteSelection(call, value, selection);
  },
});

const xackdel = command({
  name: 'xackdel',
  summary: 'Acknowledges entries for a group, then removes them as XDELEX does.',
  syntax: `key group ${SELECTION_SYNTAX}`,
  arity: -6,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW update delete')],
  memberAt: 2,
  run(call) {
    const value = call.db.findForReadAndWrite(streamType, call.args.at(1));
    const selection = parseSelection(call.args, 3);
    const group = findGroup(value, call.args.at(2));
    if (value === undefined || group === undefined) replyAllMissing(call, selection);
    else deleteSelection(call, value, selection, group);
  },
});

export const deleteCommands = [xdel, xack, xdelex, xackdel];
