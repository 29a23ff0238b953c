import { RESP_TYPES } from 'redis';
import { describe, expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';
import { nodeRedis } from './support.ts';

const server = await launchForFile();
const items = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const shareOf = (answers) => answers.filter(Boolean).length / answers.length;

describe.each([2, 3] as const)('over RESP%i', (protocol) => {
  test('a Bloom filter adds, finds, grows and fills', async () => {
    const { bf } = await nodeRedis(server, protocol);
    expect([await bf.exists('f', 'a'), await bf.add('f', 'a'), await bf.add('f', 'a')]).toEqual([false, true, false]);
    expect(await bf.mAdd('f', ['a', 'b'])).toEqual([false, true]);
    expect(await bf.mExists('f', ['b', 'c'])).toEqual([true, false]);
    expect([await bf.card('f'), await bf.card('missing')]).toEqual([2, 0]);
    await bf.insert('g', items('i', 7), { CAPACITY: 2, ERROR: 0.0001, EXPANSION: 3 });
    expect(await bf.info('g')).toMatchObject({
      Capacity: 8,
      'Number of filters': 2,
      'Number of items inserted': 7,
      'Expansion rate': 3,
    });
    await bf.reserve('fixed', 0.001, 1, { NONSCALING: true });
    await bf.add('fixed', 'a');
    await expect(bf.add('fixed', 'b')).rejects.toThrow('filter is full');
    await expect(bf.reserve('f', 0.1, 5)).rejects.toThrow('item exists');
    await expect(bf.insert('missing', 'a', { NOCREATE: true })).rejects.toThrow('not found');
  });

  test('a cuckoo filter counts and deletes', async () => {
    const { cf } = await nodeRedis(server, protocol);
    expect([await cf.add('f', 'a'), await cf.add('f', 'a'), await cf.addNX('f', 'a')]).toEqual([true, true, false]);
    expect([await cf.count('f', 'a'), await cf.del('f', 'a'), await cf.count('f', 'a')]).toEqual([2, true, 1]);
    expect(await cf.insert('f', ['b'])).toEqual([true]);
    expect(await cf.insertNX('f', ['b', 'c'])).toEqual([0, 1]);
    expect([await cf.exists('f', 'c'), await cf.del('f', 'z')]).toEqual([true, false]);
    expect(await cf.info('f')).toMatchObject({
      'Number of buckets': 512,
      'Number of items inserted': 3,
      'Number of items deleted': 1,
    });
  });
});

test.each([
  { name: 'that is full', rate: 0.01, capacity: 20_000, options: { NONSCALING: true } },
  { name: 'that has grown', rate: 0.02, capacity: 200, options: {} },
])('a Bloom filter $name loses nothing and keeps its error rate', async ({ rate, capacity, options }) => {
  const { bf } = await nodeRedis(server);
  await bf.reserve('f', rate, capacity, options);
  await bf.mAdd('f', items('in:', 20_000));
  expect(shareOf(await bf.mExists('f', items('in:', 20_000)))).toBe(1);
  expect(shareOf(await bf.mExists('f', items('out:', 60_000)))).toBeLessThanOrEqual(rate);
  const textbookBytes = (-capacity * Math.log(rate)) / Math.LN2 ** 2 / 8;
  if (options.NONSCALING) expect((await bf.info('f')).Size).toBeLessThan(1.03 * textbookBytes);
});

test.each([0, 1, 2])(
  'a cuckoo filter of expansion %i loses nothing to growth, deletes or being full',
  async (EXPANSION) => {
    const client = await nodeRedis(server);
    await client.cf.reserve('f', 256, { EXPANSION, BUCKETSIZE: 4 });
    const answers = await client.sendCommand(['CF.INSERT', 'f', 'ITEMS', ...items('i', 2000)]);
    const added = items('i', 2000).filter((_, i) => answers[i] === true);
    expect(added.length).toBeGreaterThanOrEqual(EXPANSION === 0 ? 240 : 2000);
    await Promise.all(added.filter((_, i) => i % 2).map((item) => client.cf.del('f', item)));
    expect(
      shareOf(
        await client.cf.mExists(
          'f',
          added.filter((_, i) => i % 2 === 0),
        ),
      ),
    ).toBe(1);
  },
);

test.each(['bf', 'cf'])('%s.scanDump and loadChunk copy a filter', async (kind) => {
  const client = (await nodeRedis(server)).withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  const filters = client[kind];
  await filters.insert('f', items('i', 3000));
  for (
    let part = await filters.scanDump('f', 0);
    part.iterator !== 0;
    part = await filters.scanDump('f', part.iterator)
  ) {
    await filters.loadChunk('copy', part.iterator, part.chunk);
  }
  expect(await client.dump('copy')).toEqual(await client.dump('f'));
  await expect(filters.loadChunk('forged', 1, '2 0.01 1 1 1e15 0')).rejects.toThrow('bad data');
  await expect(filters.loadChunk('copy', 1e9, 'x')).rejects.toThrow('bad data');
});

test.each([
  ['BF.RESERVE f 1 10', 'error rate'],
  ['BF.RESERVE f 0.1 99999999999', 'capacity'],
  ['BF.RESERVE f 1e-200 1000000000', 'too large'],
  ['BF.RESERVE f 0.1 10 FAST', "'FAST'"],
  ['BF.INSERT f NOCREATE NONSCALING', 'ITEMS'],
  ['CF.RESERVE f 3', 'Capacity'],
  ['CF.RESERVE f 1073741824', 'too large'],
])('%s is refused, and creates nothing', async (command, error) => {
  const client = await nodeRedis(server);
  await expect(client.sendCommand(command.split(' '))).rejects.toThrow(error);
  expect(await client.dbSize()).toBe(0);
});
