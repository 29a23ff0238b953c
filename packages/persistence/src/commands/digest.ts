/** DEBUG DIGEST and DEBUG DIGEST-VALUE. */
import { Slice } from '@cinnabar/bytes';
import { type Database, dataCommandGroup, Type } from '@cinnabar/keyspace';
import { Codecs, Digest } from '@cinnabar/rdb';
import { NULL, type Pointer } from '@cinnabar/structures';

const command = dataCommandGroup('server');

/** Redis numbers the types as we do, but for these two. */
const REDIS_TYPE_NUMBERS: Partial<Record<Type, number>> = { [Type.Module]: 5, [Type.Stream]: 6 };

function bigEndian(number: number): string {
  return String.fromCharCode(number >>> 24, (number >> 16) & 0xff, (number >> 8) & 0xff, number & 0xff);
}

function addValue(db: Database, entry: Pointer, digest: Digest): Digest {
  const value = db.keyspace.values.of(entry);
  digest.mix(bigEndian(REDIS_TYPE_NUMBERS[value.ref.type] ?? value.ref.type));
  db.keyspace.kernel.get(Codecs).of(value).digest(value, digest);
  return db.deadlineOf(entry) === undefined ? digest : digest.xor('!!expire!!');
}

const digestAll = command({
  name: 'debug|digest',
  summary: 'Gives a fingerprint of all the data.',
  arity: 2,
  run({ db: { keyspace }, reply }) {
    const digest = new Digest();
    const key = new Slice();
    for (const db of keyspace.databases) {
      if (db.size === 0) continue;
      digest.mix(bigEndian(db.index));
      db.keys.table.walk((entry) => {
        digest.xor(addValue(db, entry, new Digest().mix(keyspace.keyOf(entry, key))));
      });
    }
    reply.status(digest.toHex());
  },
});

const digestValues = command({
  name: 'debug|digest-value',
  summary: "Gives a fingerprint of each key's value, even if it is overdue.",
  syntax: '[key...]',
  arity: -2,
  run({ db, args, reply }) {
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) {
      const entry = db.keys.table.find(args.at(i));
      reply.status((entry === NULL ? new Digest() : addValue(db, entry, new Digest())).toHex());
    }
  },
});

export const digestCommands = [digestAll, digestValues];
