/** The DEBUG subcommands that work on keys. */
import { INT64_MAX, Slice } from '@cinnabar/bytes';
import { NOT_POSITIVE, subcommandSyntaxError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import { NO_SUCH_KEY } from './generic.ts';

const command = dataCommandGroup('server');

const setActiveExpire = command({
  name: 'debug|set-active-expire',
  summary: 'With 0, has keys expire only when they are looked up.',
  syntax: 'enabled:integer',
  arity: 3,
  run({ db, args, reply }) {
    db.keyspace.expiry.isActive = args.integer(2) !== 0;
    reply.ok();
  },
});

const object = command({
  name: 'debug|object',
  summary: 'Tells how a key is stored, even if it is overdue.',
  syntax: 'key',
  arity: 3,
  run({ db, args, reply }) {
    const { values, access } = db.keyspace;
    const entry = db.keys.table.find(args.at(2));
    if (entry === NULL) throw NO_SUCH_KEY;
    const address = `0x${((entry >>> 0) * 8).toString(16)}`;
    const { encodingName } = values.of(entry);
    const idleSeconds = access.idleSeconds(entry);
    // The second of the last use, on Redis's 24-bit clock.
    const lru = (Math.floor(db.keyspace.kernel.nowMs / 1000) - idleSeconds) % 2 ** 24;
    reply.status(`Value at:${address} refcount:1 encoding:${encodingName} lru:${lru} lru_seconds_idle:${idleSeconds}`);
  },
});

const populate = command({
  name: 'debug|populate',
  summary: 'Creates the strings key:0, key:1 and so on, where they do not exist.',
  syntax: 'count:integer [prefix [size:integer]]',
  arity: -3,
  run(call) {
    const { db, args, reply, kernel } = call;
    if (args.count > 5) throw subcommandSyntaxError(call);
    const count = args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE);
    const prefix = args.count > 3 ? args.text(3) : 'key';
    const size = args.count > 4 ? args.integerIn(4, 0, kernel.clients.longestBulk, NOT_POSITIVE) : 0;
    const padded = Buffer.alloc(size);
    for (let i = 0; i < count; i++) {
      const key = Slice.fromText(`${prefix}:${i}`);
      if (db.write(key) !== NULL) continue;
      padded.write(`value:${i}`, 'latin1');
      db.strings.set(key, NULL, size === 0 ? Slice.fromText(`value:${i}`) : Slice.of(padded), undefined);
      db.keyspace.keyModified.emit(db, key);
    }
    reply.ok();
  },
});

export const debugCommands = [setActiveExpire, object, populate];
