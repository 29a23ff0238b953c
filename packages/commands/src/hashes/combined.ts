/** Commands that read or set fields and, in the same step, change how long they live. */
import type { Slice } from '@cinnabar/bytes';
import { keyAt } from '@cinnabar/kernel';
import { dataCommandGroup, type HashValue, hashType, NO_DEADLINE } from '@cinnabar/keyspace';
import { EXPIRATION_SYNTAX } from '../shared/deadlines.ts';
import { DeadlineChange } from './expire.ts';
import { accessOptions, FIELDS_SYNTAX, onlyFields } from './field-options.ts';
import { changed, createHash, deleted, withoutOverdue } from './lookup.ts';
import { replyValueOf } from './read.ts';

const command = dataCommandGroup('hash');

const hgetdel = command({
  name: 'hgetdel',
  summary: 'Returns the values of fields of a hash, and deletes the fields.',
  syntax: `key ${FIELDS_SYNTAX}`,
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access delete')],
  memberAt: 4,
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const found = db.findForWrite(hashType, key);
    const fields = onlyFields(args);
    const hash = withoutOverdue(call, found, fields);
    const removed: Slice[] = [];
    reply.array(fields.length);
    for (const field of fields) {
      replyValueOf(reply, hash, field);
      if (hash?.delete(field)) removed.push(field);
    }
    if (hash === undefined || removed.length === 0) return;
    deleted(call, hash, removed.length, removed);
    call.propagateAll(['HDEL', key, ...removed]);
  },
});

const hgetex = command({
  name: 'hgetex',
  summary: 'Returns the values of fields of a hash, and sets or removes their expiry.',
  syntax: `key [${EXPIRATION_SYNTAX} | PERSIST] ${FIELDS_SYNTAX}`,
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW access update')],
  run(call) {
    const { db, args, reply } = call;
    const found = db.findForWrite(hashType, args.at(1));
    const { words: fields, expiry } = accessOptions(call, 'get');
    const hash = withoutOverdue(call, found, fields);
    let change: DeadlineChange | undefined;
    if (hash !== undefined && expiry !== undefined) {
      hash.allowDeadlines();
      change = new DeadlineChange(call, hash, typeof expiry === 'number' ? expiry : NO_DEADLINE);
    }
    reply.array(fields.length);
    for (const field of fields) {
      replyValueOf(reply, hash, field);
      change?.apply(field);
    }
    change?.finish();
  },
});

function passes(existence: 'fnx' | 'fxx' | undefined, hash: HashValue | undefined, fields: Slice[]): boolean {
  return existence === undefined || fields.every((field) => (hash?.get(field) !== undefined) === (existence === 'fxx'));
}

const hsetex = command({
  name: 'hsetex',
  summary: 'Sets fields of a hash, with an expiry. FNX asks that none of them exists, and FXX that all do.',
  syntax: `key [FNX | FXX] [${EXPIRATION_SYNTAX} | KEEPTTL] (FIELDS numfields:integer (field value)...)`,
  arity: -6,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 6,
  run(call) {
    const { db, args, reply } = call;
    const key = args.at(1);
    const { words, expiry, existence } = accessOptions(call, 'set');
    const fields = words.filter((_, i) => i % 2 === 0);
    const found = withoutOverdue(call, db.findForWrite(hashType, key), fields);
    if (!passes(existence, found, fields)) return reply.integer(0);

    const hash = found ?? createHash(call);
    hash.prepareFor(fields.length);
    // A deadline that is about to be replaced is cheaper to keep than to drop.
    for (let i = 0; i < words.length; i += 2) hash.set(words[i]!, words[i + 1]!, expiry !== undefined);
    changed(call, hash, 'hset', fields.length, fields);
    if (call.isPropagating) {
      const head = expiry === 'keepttl' ? ['HSETEX', key, 'KEEPTTL', 'FIELDS', fields.length] : ['HSET', key];
      call.propagateAll([...head, ...words]);
    }
    if (typeof expiry === 'number') {
      hash.allowDeadlines();
      const change = new DeadlineChange(call, hash, expiry);
      for (const field of fields) change.apply(field);
      change.finish();
    }
    reply.integer(1);
  },
});

export const combinedCommands = [hgetdel, hgetex, hsetex];
