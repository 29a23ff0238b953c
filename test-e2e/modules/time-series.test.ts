import { describe, expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';
import { nodeRedis } from './support.ts';

const server = await launchForFile();
const pairs = (samples) => samples.map(({ timestamp, value }) => [timestamp, value]);
const addAll = (ts, key, samples) => ts.mAdd(samples.map(([timestamp, value]) => ({ key, timestamp, value })));

describe.each([2, 3] as const)('over RESP%i', (protocol) => {
  test('a series keeps its settings, its duplicate policy and its retention', async () => {
    const { ts } = await nodeRedis(server, protocol);
    await ts.create('s', { RETENTION: 100, DUPLICATE_POLICY: 'SUM', LABELS: { room: '厨房' } });
    expect(await ts.get('s')).toBeNull();
    expect(
      await addAll(ts, 's', [
        [10, 1],
        [50, 2],
        [50, 0.5],
        [20, 3],
      ]),
    ).toEqual([10, 50, 50, 20]);
    await ts.add('s', 20, 9, { ON_DUPLICATE: 'MAX' });
    await ts.incrBy('s', 2, { TIMESTAMP: 115 });
    await ts.decrBy('s', 1, { TIMESTAMP: 115 });
    expect(pairs(await ts.range('s', '-', '+'))).toEqual([
      [20, 9],
      [50, 2.5],
      [115, 3.5],
    ]);
    await expect(ts.add('s', 14, 1)).rejects.toThrow('older than retention');
    await expect(ts.add('s', 50, 1, { ON_DUPLICATE: 'BLOCK' })).rejects.toThrow('BLOCK');
    await ts.alter('s', { DUPLICATE_POLICY: 'LAST', LABELS: { a: 'b' }, IGNORE: { maxTimeDiff: 5, maxValDiff: 1 } });
    expect([await ts.add('s', 118, 4), await ts.del('s', 0, 49)]).toEqual([115, 1]);
    await ts.add('s', 115, 3.5, { ON_DUPLICATE: 'SUM' });
    expect(await ts.get('s')).toEqual({ timestamp: 115, value: 7 });
    expect(await ts.infoDebug('s')).toMatchObject({
      totalSamples: 2,
      firstTimestamp: 50,
      labels: [{ name: 'a', value: 'b' }],
      chunks: [{ samples: 2 }],
    });
  });

  test('labels find series, and group them', async () => {
    const client = await nodeRedis(server, protocol);
    const { ts } = client;
    await ts.add('a', 1, 1, { LABELS: { kind: 'heat', room: 'x' } });
    await ts.add('b', 1, 2, { LABELS: { kind: 'heat', room: 'x', old: 'yes' } });
    await ts.add('c', 2, 4, { LABELS: { kind: 'damp', room: 'y' } });
    expect(await ts.queryIndex(['kind=(heat,damp)', 'old='])).toEqual(['a', 'c']);
    expect(await ts.mGetSelectedLabels(['room=x', 'old!='], ['old', 'no'])).toEqual({
      b: { labels: { old: 'yes', no: null }, sample: { timestamp: 1, value: 2 } },
    });
    expect(await ts.mRevRange('-', '+', ['room=(x,y)', 'kind!=heat'])).toEqual({ c: [{ timestamp: 2, value: 4 }] });
    expect(await ts.mRangeWithLabelsGroupBy('-', '+', 'kind=heat', { label: 'room', REDUCE: 'SUM' })).toEqual({
      'room=x': { labels: { room: 'x' }, sources: ['a', 'b'], samples: [{ timestamp: 1, value: 3 }] },
    });
    await client.multi().rename('a', 'd').move('b', 1).copy('d', 'e').exec();
    expect(await ts.queryIndex('kind=heat')).toEqual(['d', 'e']);
    await client.swapDb(0, 1);
    expect(await ts.queryIndex('kind=heat')).toEqual(['b']);
    await expect(ts.queryIndex('kind!=heat')).rejects.toThrow('at least one matcher');
  });
});

test.each([
  ['AGGREGATION avg 10', '10 15 20 22 40 40'],
  ['AGGREGATION var.s 10 COUNT 1', '10 13'],
  ['AGGREGATION range 100 BUCKETTIMESTAMP mid', '50 28'],
  ['AGGREGATION count 10 EMPTY ALIGN 5', '5 2 15 2 25 0 35 1'],
  ['AGGREGATION last 10 EMPTY', '10 19 20 22 30 22 40 40'],
  ['AGGREGATION min 10 EMPTY', '10 12 20 22 30 nan 40 40'],
  ['AGGREGATION twa 10 EMPTY', '10 16 20 25 30 35 40 40'],
  ['FILTER_BY_TS 12 19 22 FILTER_BY_VALUE 13 20', '19 19'],
])('TS.RANGE with %s gives %s', async (options, expected) => {
  const client = await nodeRedis(server, 2);
  for (const time of [12, 14, 19, 22, 40]) await client.ts.add('s', time, time);
  expect((await client.sendCommand(['TS.RANGE', 's', '-', '+', ...options.split(' ')])).flat().join(' ')).toBe(
    expected,
  );
});

test.each(['SUM', 'TWA', 'FIRST'])(
  'a rule for %s agrees with a query, through late samples, deletes and renames',
  async (type) => {
    const client = await nodeRedis(server);
    const { ts } = client;
    await Promise.all([
      ts.create('raw', { DUPLICATE_POLICY: 'LAST' }),
      ts.create('summary'),
      ts.createRule('raw', 'summary', type, 10),
    ]);
    await Promise.all([client.rename('raw', 'r'), client.rename('summary', 's')]);
    const changes = [
      [1, 1],
      [5, 2],
      [12, 4],
      [35, 8],
      [7, 3],
      [22, 5],
      [38, 1],
      [35, 2],
      [51, 6],
    ].map(
      ([time, value]) =>
        () =>
          ts.add('r', time, value),
    );
    for (const change of [...changes, () => ts.del('r', 6, 25), () => ts.del('r', 38, 99), () => ts.add('r', 36, 7)]) {
      await change();
      expect(await ts.range('s', '-', '+', { LATEST: true })).toEqual(
        await ts.range('r', '-', '+', { AGGREGATION: { type, timeBucket: 10 } }),
      );
    }
    expect((await ts.info('r')).rules).toEqual([{ key: 's', timeBucket: 10, aggregationType: type }]);
    await expect(ts.createRule('s', 'r', type, 10)).rejects.toThrow('already has');
    await ts.deleteRule('r', 's');
    expect(await ts.get('s', { LATEST: true })).toMatchObject({ timestamp: 0 });
  },
);

test('a TS.DEL that deletes nothing, and so reaches no replica, changes nothing', async () => {
  const client = await nodeRedis(server);
  await client.ts.create('s', { RETENTION: 10 });
  await Promise.all([client.ts.add('s', 1, 1), client.ts.add('s', 100, 1)]);
  const before = await client.sendCommand(['DUMP', 's']);
  expect(await client.ts.del('s', 200, 300)).toBe(0);
  expect(await client.sendCommand(['DUMP', 's'])).toEqual(before);
});

test.each([
  ['TS.ADD s -1 1', 'invalid timestamp'],
  ['TS.ADD s 9 nan', 'invalid value'],
  ['TS.ADD new 1 1 CHUNK_SIZE 7', 'CHUNK_SIZE'],
  ['TS.INCRBY s 1 TIMESTAMP 2', 'equal to or higher'],
  ['TS.RANGE s - + AGGREGATION median 1', "'MEDIAN'"],
  ['TS.RANGE s - + AGGREGATION sum 1 EMPTY', '1000000 buckets'],
  ['TS.MRANGE - + EXCLUDEEMPTY FILTER a=b', "'EXCLUDEEMPTY'"],
])('%s is refused', async (command, error) => {
  const client = await nodeRedis(server);
  await Promise.all([client.ts.add('s', 1, 1), client.ts.add('s', '*', 1)]);
  await expect(client.sendCommand(command.split(' '))).rejects.toThrow(error);
  expect(await client.dbSize()).toBe(1);
});
