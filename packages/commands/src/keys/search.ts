/** Commands that find keys. */
import { Glob, Slice } from '@cinnabar/bytes';
import { type Database, dataCommandGroup } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { beginScanReply, cursorAt, SCAN_SYNTAX, scanOptionsAt } from '../shared/scan.ts';

const command = dataCommandGroup('generic');

/** Where overdue keys cannot be removed, all keys may be overdue, and RANDOMKEY has to settle for one. */
const MOST_RANDOM_TRIES = 100;
/** A slot's index costs several times as much for each key as a walk over the table, and lists them on the V8 heap. */
const LARGEST_LISTED_SHARE = 1 / 8;
const MOST_LISTED_KEYS = 2 ** 20;
/** The index has no cursor, so SCAN gives a slot of up to so many keys at once, whatever its COUNT. */
const MOST_SCANNED_AT_ONCE = 1024;

/** In a cluster, the entries of the one slot that a pattern can match, if that has few keys and no more than `most`. */
function entriesOfOnlySlot(db: Database, glob: Glob | undefined, most: number): Pointer[] | undefined {
  const { slots } = db.keys;
  const slot = slots && glob?.onlySlot;
  if (slots === undefined || slot === undefined) return undefined;
  const count = slots.count(slot);
  const isFew = count <= Math.min(most, MOST_LISTED_KEYS, db.size * LARGEST_LISTED_SHARE);
  return isFew ? slots.entries(slot, count) : undefined;
}

/** Whether an entry from a walk over the table has not expired. If it has, it may be removed. */
function isAlive({ db, kernel, parent }: DataCall, entry: Pointer): boolean {
  if (!db.isOverdue(entry) || db.peek(db.keyspace.copyKeyOf(entry)) !== NULL) return true;
  // The keys may be of different slots, so their DELs must not share a transaction.
  if (parent === undefined) kernel.effects.endUnit();
  return false;
}

const keys = command({
  name: 'keys',
  summary: 'Returns every key that matches a pattern. Other clients wait while it runs; SCAN does not hold them up.',
  syntax: 'pattern:pattern',
  arity: 2,
  flags: ['readonly'],
  categories: ['keyspace', 'dangerous'],
  tips: ['request_policy:all_shards', 'nondeterministic_output_order'],
  run({ db, args, reply }) {
    const glob = new Glob(args.at(1));
    const key = new Slice();
    const mark = reply.begin();
    let count = 0;
    const consider = (entry: Pointer): void => {
      db.keyspace.keyOf(entry, key);
      if (!(glob.matchesEverything || glob.matches(key)) || db.isOverdue(entry)) return;
      reply.bulk(key);
      count++;
    };
    const ofSlot = entriesOfOnlySlot(db, glob, Infinity);
    if (ofSlot === undefined) db.keys.table.walk(consider);
    else ofSlot.forEach(consider);
    reply.end(mark, 'array', count);
  },
});

const scan = command({
  name: 'scan',
  summary: 'Returns some keys and a cursor for more. A key that exists throughout a scan is returned exactly once.',
  syntax: `${SCAN_SYNTAX} [TYPE type]`,
  arity: -2,
  flags: ['readonly'],
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run(call) {
    const { db, reply } = call;
    const { keyspace } = db;
    const cursor = cursorAt(call, 1);
    const { count: wanted, glob, typeName } = scanOptionsAt(call, 2, 'type');
    const ofSlot = cursor === 0 ? entriesOfOnlySlot(db, glob, Math.max(wanted, MOST_SCANNED_AT_ONCE)) : undefined;
    const entries = ofSlot ?? [];
    const nextCursor = ofSlot === undefined ? db.keys.table.scan(cursor, wanted, entries) : 0;
    keyspace.arena.touch(entries);
    const key = new Slice();
    let count = 0;
    for (const entry of entries) {
      const isWanted =
        (glob === undefined || glob.matches(keyspace.keyOf(entry, key))) &&
        isAlive(call, entry) &&
        (typeName === undefined || keyspace.values.typeNameOf(entry).toLowerCase() === typeName);
      if (isWanted) entries[count++] = entry;
    }
    const mark = beginScanReply(reply, nextCursor);
    for (let i = 0; i < count; i++) reply.bulk(keyspace.keyOf(entries[i]!, key));
    reply.end(mark, 'array', count);
  },
});

const randomkey = command({
  name: 'randomkey',
  summary: 'Returns a key at random.',
  arity: 1,
  flags: ['readonly'],
  tips: ['request_policy:all_shards', 'response_policy:special', 'nondeterministic_output'],
  run(call) {
    const { db, reply } = call;
    const { keyspace } = db;
    for (let tries = 1; db.size > 0; tries++) {
      const entry = db.keys.table.sample();
      const givesUp = tries >= MOST_RANDOM_TRIES && !keyspace.expiry.mayRemove;
      if (givesUp || isAlive(call, entry)) return reply.bulk(keyspace.keyOf(entry, new Slice()));
    }
    reply.null();
  },
});

export const searchCommands = [keys, scan, randomkey];
