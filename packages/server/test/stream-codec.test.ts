import { Slice } from '@cinnabar/bytes';
import { finish, streamType } from '@cinnabar/keyspace';
import { Codecs, RdbWriter, sealPayload } from '@cinnabar/rdb';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

/** Redis 8.8's DUMP of three entries, one added with IDMP, and a group with 2-1 pending and 1-1 given back by XNACK. */
const FROM_REDIS = Buffer.from(
  'GwEQAAAAAAAAAAEAAAAAAAAAAT8/AAAAFgADAQABAQGBYQIAAQIBAAEAAQEBBAEAAQEBAAEBAYFiAoF4AgYBAgH0i+4p1qIBAAAJ3/8CAwEEAf8DgQAAAaLWKe6MAAEBAAADAQFnAgECAgAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAAEAAAAAAAAAAgAAAAAAAAABjO4p1qIBAAABAQFjjO4p1qIBAACM7inWogEAAAEAAAAAAAAAAgAAAAAAAAABAQAAAAAAAAABAAAAAAAAAAFAZEBkAQFwAQFpgQAAAaLWKe6MAAEADgBXkEuz7PDtlg==',
  'base64',
);
const FOOTER_BYTES = 10;

const start = () => startInProcess({ settings: { 'enable-debug-command': 'yes', 'stream-node-max-entries': 10 } });

function restore(key, body) {
  const writer = new RdbWriter();
  writer.raw(Slice.of(body));
  return ['RESTORE', key, 0, sealPayload(writer, 11), 'REPLACE'];
}

test("Redis 8.8's layout loads, with Redis's digest, and what XNACK gave back can be claimed", async () => {
  const client = (await start()).connect();
  expect(await client.send(['RESTORE', 's', 0, Slice.of(FROM_REDIS)], 'DEBUG DIGEST-VALUE s')).toBe(
    '+OK *1 +ff0bfe008ae44c0bd97bb45aec33b3cfaabaa799',
  );
  expect(await client.send('XAUTOCLAIM s g bob 1000000000000 0 JUSTID')).toBe('*3 $3 0-0 *1 $3 1-1 *0');
});

const id = (ms) => ms.toString(16).padStart(16, '0') + '00'.repeat(8);
const BLOCKS = `01 10${id(1)} 1c 1c0000000a00 0101 0001 0101 816102 0001 0201 0001 0001 0101 0401 ff`;
const PENDING = `01 ${id(1)} 0500000000000000 02 01 0163 0700000000000000 01 ${id(1)}`;

test.each([
  ['first', `0f ${BLOCKS} 01 0100 01 0167 0100 ${PENDING}`],
  ['second', `13 ${BLOCKS} 01 0100 0100 0000 01 01 0167 0100 01 ${PENDING}`],
])('the %s layout loads, and what it lacks is worked out', async (_name, hex) => {
  const client = (await start()).connect();
  await client.send(restore('s', Buffer.from(hex.replaceAll(' ', ''), 'hex')));
  const description = await client.send('XINFO STREAM s FULL');
  expect(description).toContain('entries-added :1 $23 recorded-first-entry-id $3 1-0');
  expect(description).toContain('entries-read :1 $3 lag :0 $9 pel-count :1 $7 pending *1 *4 $3 1-0 $1 c :5 :2');
  expect(description).toContain('seen-time :7 $11 active-time :7');
});

test('a damaged payload is refused, or gives a stream that works; and nothing leaks', async () => {
  const { connect, keyspace } = await start();
  const client = connect();
  const body = FROM_REDIS.subarray(0, -FOOTER_BYTES);
  await client.send('SET s text', 'DEL s');
  const before = keyspace.arena.usedBytes;
  const damage = fc.array(fc.tuple(fc.integer({ min: 1, max: body.length - 1 }), fc.oneof(fc.nat(4), fc.nat(255))), {
    minLength: 1,
    maxLength: 2,
  });
  await fc.assert(
    fc.asyncProperty(damage, async (changes) => {
      const damaged = Buffer.from(body);
      for (const [at, byte] of changes) damaged[at] = byte;
      const replies = await client.send(
        restore('s', damaged),
        ...[
          'XINFO STREAM s FULL',
          'XREVRANGE s + -',
          'XADD s * a 4',
          'XAUTOCLAIM s g bob 0 0',
          'XTRIM s MAXLEN 1 DELREF',
        ],
        ...['DUMP s', 'DEL s', 'PING'],
      );
      expect(replies).toMatch(/^(\+OK|-ERR Bad data format) .*\+PONG$/s);
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(keyspace.arena.usedBytes).toBe(before);
});

test('a stream that changes while it is being saved is saved as it was', async () => {
  const { connect, keyspace, kernel } = await start();
  const client = connect();
  await client.send('SET s text', 'DEL s');
  const before = keyspace.arena.usedBytes;
  const change = fc
    .tuple(fc.nat(1), fc.integer({ min: 1, max: 305 }))
    .chain(([group, n]) =>
      fc.constantFrom(
        'XADD s * f w',
        `XDEL s ${n}`,
        `XTRIM s MINID ${n >> 2} DELREF`,
        `XACK s g${group} ${n}`,
        `XCLAIM s g${group} other 0 ${n} FORCE`,
        `XREADGROUP GROUP g${group} c COUNT 30 STREAMS s >`,
        `XREADGROUP GROUP g${group} c COUNT 3 STREAMS s ${n}`,
        `XGROUP DELCONSUMER s g${group} c`,
        n % 4 === 0 ? `XGROUP DESTROY s g${group}` : `XGROUP SETID s g${group} ${n}`,
        n % 9 === 0 ? 'DEL s' : 'XSETID s 305',
      ),
    );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(4), change), { minLength: 12, maxLength: 20 }), async (steps) => {
      await client.send(
        ...Array.from({ length: 305 }, (_, i) => `XADD s ${i + 1} f ${i}`),
        ...['g0', 'g1'].flatMap((group) => [
          `XGROUP CREATE s ${group} 0`,
          `XREADGROUP GROUP ${group} c COUNT 250 STREAMS s >`,
        ]),
      );
      const original = await client.send('DUMP s');
      const value = keyspace.databases[0].find(streamType, Slice.fromText('s'));
      const codec = kernel.get(Codecs).of(value);
      const writer = new RdbWriter();
      writer.byte(codec.rdbTypeOf(value));
      keyspace.unfinishedValues.add(value.ref.type, value.ref.payload, codec.save(value, writer));
      for (const [stepCount, command] of steps) {
        await client.send(command);
        for (let i = 0; i < stepCount; i++) keyspace.unfinishedValues.oldest?.step();
      }
      finish(keyspace.unfinishedValues.oldest);
      await client.send(restore('s', writer.written.asBuffer()));
      expect(await client.send('DUMP s')).toBe(original);
      await client.send('DEL s');
    }),
    { seed: 1, numRuns: 15 },
  );
  await keyspace.reclaimer.caughtUp();
  expect(keyspace.arena.usedBytes).toBe(before);
});
