/** How the hash commands get at a hash, and what they do when they have changed it. */
import type { Slice } from '@cinnabar/bytes';
import type { Arguments } from '@cinnabar/kernel';
import { type HashValue, hashType, type KeyEvent } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';

/** The arguments from `first` up to `end`, `step` apart. Each has a slice of its own. */
export function wordsAt(args: Arguments, first: number, end: number, step = 1): Slice[] {
  // Nearly always there is one, and pushing to an empty array would make room for seventeen.
  const words = first < end ? [args.at(first)] : [];
  for (let i = first + step; i < end; i += step) words.push(args.at(i));
  return words;
}

/** Removes those of `fields` that are overdue, where that is ours to do. Undefined if the key has gone with them. */
export function withoutOverdue(call: DataCall, hash: HashValue | undefined, fields: Slice[]): HashValue | undefined {
  if (hash === undefined || !hash.hasOverdue) return hash;
  const { db, args, command } = call;
  const { expiry } = db.keyspace;
  if (!expiry.mayRemove && !command.has('write')) return hash;
  return expiry.fields.expireNamed(db, args.at(1), hash, fields) ? hash : undefined;
}

/** For a command that reads the fields named after its key. */
export function findHash(call: DataCall): HashValue | undefined {
  const { db, args } = call;
  const hash = db.find(hashType, args.at(1));
  return hash?.hasOverdue ? withoutOverdue(call, hash, wordsAt(args, 2, args.count)) : hash;
}

/** For a command that changes the fields named after its key, `step` apart. */
export function findHashForWrite(call: DataCall, step: number): HashValue | undefined {
  const { db, args } = call;
  const hash = db.findForWrite(hashType, args.at(1));
  return hash?.hasOverdue ? withoutOverdue(call, hash, wordsAt(args, 2, args.count, step)) : hash;
}

export function createHash({ db, args }: DataCall): HashValue {
  return db.create(hashType, args.at(1));
}

/** Ends a change that has removed no field. Unless `fields` are given, they are those of the pairs after the key. */
export function changed({ db, args }: DataCall, hash: HashValue, event: KeyEvent, count = 1, fields?: Slice[]): void {
  const key = args.at(1);
  hash.updateTimer(db, key);
  db.changed(key, event, count);
  const { fieldEvent } = db.keyspace;
  if (fieldEvent.isHeard) fieldEvent.emit(db, key, { event, fields: fields ?? wordsAt(args, 2, args.count, 2) });
}

export function deleted(call: DataCall, hash: HashValue, count: number, fields: Slice[] | undefined): void {
  changed(call, hash, 'hdel', count, fields);
  if (hash.size === 0) call.db.delete(call.args.at(1), hash.ref.entry);
}
