import { keyAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { databaseAt, refuseInCluster } from './databases.ts';

const command = dataCommandGroup('generic');

export const NO_SUCH_KEY = new ReplyError('ERR no such key');
const SAME_OBJECT = new ReplyError('ERR source and destination objects are the same');

const COUNTS_KEYS = { syntax: 'key...', arity: -2, tips: ['request_policy:multi_shard', 'response_policy:agg_sum'] };

function deleteKeys({ db, args, reply }: DataCall): void {
  let count = 0;
  for (let i = 1; i < args.count; i++) {
    const key = args.at(i);
    const entry = db.write(key);
    if (entry === NULL) continue;
    db.delete(key, entry);
    count++;
  }
  reply.integer(count);
}

const del = command({
  ...COUNTS_KEYS,
  name: 'del',
  summary: 'Deletes keys. The memory of a large value is freed in the background.',
  flags: ['write'],
  keys: [keyAt(1, 'RM delete', { last: -1 })],
  isBrief: true,
  run: deleteKeys,
});

const unlink = command({
  ...COUNTS_KEYS,
  name: 'unlink',
  summary: 'Deletes keys, just as DEL does.',
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RM delete', { last: -1 })],
  run: deleteKeys,
});

const exists = command({
  ...COUNTS_KEYS,
  name: 'exists',
  summary: 'Counts how many of the keys exist.',
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', { last: -1 })],
  run({ db, args, reply }) {
    let count = 0;
    for (let i = 1; i < args.count; i++) if (db.inspect(args.at(i)) !== NULL) count++;
    reply.integer(count);
  },
});

const touch = command({
  ...COUNTS_KEYS,
  name: 'touch',
  summary: 'Marks keys as just used, and counts those that exist.',
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', { last: -1 })],
  run({ db, args, reply }) {
    let count = 0;
    for (let i = 1; i < args.count; i++) {
      const entry = db.inspect(args.at(i));
      if (entry === NULL) continue;
      db.keyspace.access.use(entry);
      count++;
    }
    reply.integer(count);
  },
});

const type = command({
  name: 'type',
  summary: "Names the type of a key's value.",
  syntax: 'key',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, args, reply }) {
    const entry = db.inspect(args.at(1));
    reply.status(entry === NULL ? 'none' : db.keyspace.values.typeNameOf(entry));
  },
});

/** Returns whether the value moved. */
function renameKey({ db, args }: DataCall, mayReplace: boolean): boolean {
  const key = args.at(1);
  const newKey = args.at(2);
  const entry = db.write(key);
  if (entry === NULL) throw NO_SUCH_KEY;
  if (key.equals(newKey)) return false;
  const replaced = db.write(newKey);
  if (replaced !== NULL && !mayReplace) return false;
  const formerType = db.vacate(newKey, replaced);
  const moved = db.move(key, entry, db, newKey);
  db.changed(key, 'rename_from');
  db.changed(newKey, 'rename_to', 0);
  db.notifyReplaced(newKey, formerType, db.typeOf(moved));
  return true;
}

const rename = command({
  name: 'rename',
  summary: 'Renames a key, replacing any that has the new name.',
  syntax: 'key newkey:key',
  arity: 3,
  flags: ['write'],
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'OW update')],
  isBrief: true,
  run(call) {
    renameKey(call, true);
    call.reply.ok();
  },
});

const renamenx = command({
  name: 'renamenx',
  summary: 'Renames a key if none has the new name.',
  syntax: 'key newkey:key',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'OW insert')],
  run: (call) => call.reply.integer(renameKey(call, false) ? 1 : 0),
});

const move = command({
  name: 'move',
  summary: 'Moves a key to another database, if that does not have it.',
  syntax: 'key db:integer',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access update')],
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    refuseInCluster(call);
    const target = databaseAt(call, 2);
    if (target === db) throw SAME_OBJECT;
    const entry = db.write(key);
    if (entry === NULL || target.write(key) !== NULL) return reply.integer(0);
    db.move(key, entry, target, key);
    db.changed(key, 'move_from');
    target.changed(key, 'move_to', 0);
    reply.integer(1);
  },
});

const copy = command({
  name: 'copy',
  summary: "Copies a key's value and expiry to another key.",
  syntax: 'source:key destination:key [DB destination-db:integer] [REPLACE]',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO access'), keyAt(2, 'OW update')],
  run(call) {
    const { db, args, reply } = call;
    let target = db;
    let mayReplace = false;
    for (let i = 3; i < args.count; i++) {
      if (args.is(i, 'replace')) mayReplace = true;
      else if (args.is(i, 'db') && i + 1 < args.count) target = databaseAt(call, ++i);
      else throw SYNTAX_ERROR;
    }
    const newKey = args.at(2);
    if (target === db && args.at(1).equals(newKey)) throw SAME_OBJECT;
    const entry = db.read(args.at(1));
    if (entry === NULL) return reply.integer(0);
    const replaced = target.write(newKey);
    if (replaced !== NULL && !mayReplace) return reply.integer(0);
    const formerType = target.typeOf(replaced);
    const copied = db.copy(entry, target, newKey, replaced);
    target.changed(newKey, 'copy_to');
    target.notifyReplaced(newKey, formerType, target.typeOf(copied));
    reply.integer(1);
  },
});

export const genericCommands = [del, unlink, exists, touch, type, rename, renamenx, move, copy];
