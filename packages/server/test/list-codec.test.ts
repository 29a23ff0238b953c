import { Slice } from '@cinnabar/bytes';
import { finish, Type } from '@cinnabar/keyspace';
import { Codecs, RdbWriter, sealPayload } from '@cinnabar/rdb';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

const ZIPLIST = '10 10000000 0d000000 0200 000161 03f2 ff';
/** Each is [a, 1]. */
const LAYOUTS = [
  ['linked list', '01 02 0161 c001'],
  ['ziplist', `0a ${ZIPLIST}`],
  ['ziplists', `0e 02 0b 0b000000 0a000000 0000 ff ${ZIPLIST}`],
  ['listpacks', '12 02 01 0161 02 09 09000000 0100 0101 ff'],
  ['uncounted listpack', '12 01 02 0c 0c000000 ffff 816102 0101 ff'],
].map(([name, hex]) => [name, Buffer.from(hex.replaceAll(' ', ''), 'hex')]);

function payloadOf(bytes) {
  const writer = new RdbWriter();
  writer.raw(Slice.of(bytes));
  return sealPayload(writer, 11);
}

async function startWithLongList(compressDepth) {
  const settings = { 'list-max-listpack-size': 8, 'list-compress-depth': compressDepth };
  const { connect, keyspace } = await startInProcess({ settings });
  const client = connect();
  await client.send(['RPUSH', 'l', ...Array.from({ length: 4000 }, (_, i) => `${'x'.repeat(30)}${i % 50}`)]);
  return { client, keyspace, listOf: () => keyspace.values.of(keyspace.databases[0].peek(Slice.fromText('l'))) };
}

test.each(LAYOUTS)('a list loads from the %s layout', async (_name, bytes) => {
  const client = (await startInProcess()).connect();
  expect(await client.send(['RESTORE', 'l', 0, payloadOf(bytes)], 'LRANGE l 0 -1')).toBe('+OK *2 $1 a $1 1');
});

test('a damaged list is refused or usable, and leaks nothing', async () => {
  const { connect, keyspace } = await startInProcess();
  const client = connect();
  await client.send('SET other v');
  const before = keyspace.arena.usedBytes;
  const property = fc.asyncProperty(
    fc.constantFrom(...LAYOUTS),
    fc.nat(),
    fc.nat(255),
    async ([, bytes], place, byte) => {
      const damaged = Buffer.from(bytes);
      damaged[1 + (place % (bytes.length - 1))] = byte;
      const replies = await client.send(['RESTORE', 'l', 0, payloadOf(damaged)], 'LPUSH l x', 'RPOP l 9', 'EXISTS l');
      expect(replies).toMatch(/^(\+OK|-ERR).* \$1 x :0$/s);
      expect(keyspace.arena.usedBytes).toBe(before);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([0, 2])('a long list that changes while it is saved comes out as it was, at depth %i', async (depth) => {
  const { client, keyspace, listOf } = await startWithLongList(depth);
  const elements = await client.send('LRANGE l 0 -1');
  const [list, writer] = [listOf(), new RdbWriter()];
  const codec = new Codecs(keyspace).of(list);
  writer.byte(codec.rdbTypeOf(list));
  keyspace.unfinishedValues.add(Type.List, list.ref.payload, codec.save(list, writer));
  const held = (i) => `${'x'.repeat(30)}${i}`;
  const changes = [
    'RPOP l 20',
    'LSET l 900 y',
    `LINSERT l AFTER ${held(44)} z`,
    `LREM l -30 ${held(7)}`,
    'LTRIM l 200 -200',
  ];
  for (const change of [...changes, ['LPUSH', 'l', ...new Array(5000).fill('w')], 'LTRIM l -1 -1']) {
    keyspace.unfinishedValues.oldest.step();
    await client.send(change);
  }
  finish(keyspace.unfinishedValues.oldest);
  expect(await client.send(['RESTORE', 'copy', 0, sealPayload(writer, 11)], 'LRANGE copy 0 -1')).toBe(
    `+OK ${elements}`,
  );
});

test('compaction moves the blocks of a list, and keeps its elements', async () => {
  const { client, keyspace, listOf } = await startWithLongList(0);
  const push = (key) => ['RPUSH', key, ...new Array(8).fill('y'.repeat(200))];
  await client.send(...Array.from({ length: 600 }, (_, i) => push(i % 4 ? 'gaps' : 'l')), 'DEL gaps');
  await keyspace.reclaimer.caughtUp();
  const places = () => Array.from({ length: 650 }, (_, i) => listOf().blocks.open().pointerAt(i));
  const [before, elements] = [places(), await client.send('LRANGE l 0 -1')];
  keyspace.compactor.start();
  while (keyspace.compactor.isRunning) await settle();
  expect(places()).not.toEqual(before);
  expect(await client.send('LRANGE l 0 -1')).toBe(elements);
});
