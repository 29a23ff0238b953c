import { expect, onTestFinished, test } from 'vitest';
import { eventually, launch } from '../support/index.ts';
import { DEBUGGABLE, library, replicate } from './support.ts';

const words = (lines) => lines.map((line) => line.split(' '));
const CREATION = words([
  'FT.CREATE 索引 ON JSON STOPWORDS 0 SCHEMA $.t AS t TEXT WEIGHT 2 NOSTEM',
  'FT.ALTER 索引 SCHEMA ADD $.g AS g TAG',
  'JSON.SET json $ {"t":"the","g":"x,y","n":[1.0,9007199254740993]}',
  'BF.INSERT bloom CAPACITY 2 ITEMS a b c',
  'CF.INSERT cuckoo CAPACITY 4 ITEMS a b c d e f',
  'TS.CREATE summary',
  'TS.ADD series 1 0.5 LABELS kind heat',
  'TS.CREATERULE series summary AGGREGATION twa 10',
  'TS.MADD series 12 1 series 25 3.14159265358979',
]);
const CHANGES = words([
  'JSON.ARRAPPEND json $.n 3',
  'BF.ADD bloom d',
  'CF.DEL cuckoo a',
  'TS.ADD series * 7',
  'TS.INCRBY count 1',
  'TS.MADD count * 5',
  'FT.CREATE gone SCHEMA t TEXT',
  'HSET doomed t x',
  'FT.DROPINDEX gone DD',
]);
const QUESTIONS = words([
  'DEBUG DIGEST',
  'FT._LIST',
  'FT.SEARCH 索引 the@g:{x\\,y} WITHSCORES',
  'TS.QUERYINDEX kind=heat',
  'TS.RANGE summary - + LATEST',
]);

const ask = (client) => Promise.all(QUESTIONS.map((question) => client.call(...question)));

test('every type and index survives a sync, the replication stream, the AOF and both kinds of rewrite', async () => {
  const server = await launch({ args: [...DEBUGGABLE, '--appendonly', 'yes'] });
  let client = await server.connect();
  await client.pipeline(CREATION);
  const replica = await replicate(server, { args: DEBUGGABLE });
  await client.pipeline(CHANGES);
  const answers = await ask(client);
  expect(answers.slice(1, 4)).toMatchObject([['索引'], { 0: 1 }, ['series']]);
  await replica.caughtUp();
  expect(await ask(replica.client)).toEqual(answers);

  for (const preamble of [undefined, 'yes', 'no']) {
    if (preamble !== undefined) {
      await client.call('CONFIG', 'SET', 'aof-use-rdb-preamble', preamble);
      await client.call('BGREWRITEAOF');
      await eventually(async () =>
        expect(await client.info('persistence')).toMatchObject({
          aof_rewrite_in_progress: '0',
          aof_rewrite_scheduled: '0',
        }),
      );
    }
    await server.restart();
    client = await server.connect();
    expect(await ask(client)).toEqual(answers);
  }
});

test('a damaged value is refused or can be used, values are evicted, and their memory comes back', async () => {
  const server = await launch({ args: DEBUGGABLE });
  const client = await server.connect();
  const usedBytes = async () => Number((await client.info('memory')).used_memory);
  const idleBytes = await usedBytes();
  await client.pipeline([...CREATION, ['DEBUG', 'SET-SKIP-CHECKSUM-VALIDATION', 1]]);
  const uses = {
    json: 'JSON.GET k',
    bloom: 'BF.MADD k x y z',
    cuckoo: 'CF.INSERT k ITEMS x y z',
    series: 'TS.RANGE k - +',
  };
  for (const [key, use] of Object.entries(uses)) {
    const payload = Buffer.from((await client.wire('DUMP', key)).replace(/^.*\r\n|\r\n$/g, ''), 'latin1');
    const damaged = Array.from(payload.keys(), (at) =>
      Buffer.from(payload).fill(payload[at] ^ (1 << (at % 8)), at, at + 1),
    );
    await client.pipeline(
      damaged.flatMap((bytes) => [['RESTORE', 'k', 0, bytes, 'REPLACE'], use.split(' '), ['DUMP', 'k']]),
    );
  }
  expect(server.log).not.toContain('failed in');

  await client.call('CONFIG', 'SET', 'maxmemory', idleBytes + 500_000, 'maxmemory-policy', 'allkeys-lru');
  await client.pipeline(
    Array.from({ length: 300 }, (_, i) => ['JSON.SET', `k${i}`, '$', `{"t":"word ${'x'.repeat(5000)}"}`]),
  );
  await client.call('CONFIG', 'SET', 'maxmemory', 0);
  const kept = (await client.call('KEYS', 'k?*')).length;
  expect(kept).toBeLessThan(150);
  expect(await client.call('FT.SEARCH', '索引', 'word', 'LIMIT', 0, 0)).toEqual([kept]);
  await client.call('FLUSHALL');
  await eventually(async () => expect(await usedBytes()).toBe(idleBytes));
});

test('in a cluster commands are routed by their keys, and values and their indexing move with a slot', async () => {
  const cluster = await (await import(library)).startCluster({ replicas: 0 });
  onTestFinished(() => cluster.close());
  const from = await cluster.masterOf('{k}');
  const to = cluster.nodes.find((node) => node !== from);
  const run = (node, line) => node.call(...line.split(' '));
  const makers = [
    'JSON.SET {k}j $ {"t":"word"}',
    'BF.ADD {k}b x',
    'CF.ADD {k}c x',
    'TS.ADD {k}s 1 2 LABELS a b',
    'TS.CREATE {k}d',
  ];
  for (const line of [...makers, 'TS.CREATERULE {k}s {k}d AGGREGATION sum 10', 'TS.ADD {k}s 2 5'])
    await run(from, line);
  for (const node of [from, to]) await run(node, 'FT.CREATE i ON JSON SCHEMA $.t TEXT');
  expect(await run(from, 'FT.SEARCH i word NOCONTENT')).toEqual([1, '{k}j']);
  await expect(run(to, 'JSON.GET {k}j')).rejects.toThrow('MOVED');

  const slot = await run(from, 'CLUSTER KEYSLOT {k}');
  const [fromId, toId] = await Promise.all([from, to].map((node) => run(node, 'CLUSTER MYID')));
  await run(to, `CLUSTER SETSLOT ${slot} IMPORTING ${fromId}`);
  await run(from, `CLUSTER SETSLOT ${slot} MIGRATING ${toId}`);
  await run(from, `MIGRATE ${to.host} ${to.port}  0 30000 KEYS {k}j {k}b {k}c {k}s {k}d`);
  for (const node of [to, from]) await run(node, `CLUSTER SETSLOT ${slot} NODE ${toId}`);
  const questions = [
    'FT.SEARCH i word NOCONTENT',
    'TS.QUERYINDEX a=b',
    'BF.EXISTS {k}b x',
    'CF.COUNT {k}c x',
    'TS.GET {k}d LATEST',
  ];
  expect(await Promise.all(questions.map((line) => run(to, line)))).toEqual([[1, '{k}j'], ['{k}s'], 1, 1, [0, '5']]);
  expect(await Promise.all(questions.slice(0, 2).map((line) => run(from, line)))).toEqual([[0], []]);
});

test('a snapshot holds values as they were when it began', async () => {
  const server = await launch({ args: [...DEBUGGABLE, '--save', ''] });
  const client = await server.connect();
  await client.pipeline(CREATION);
  const answers = await ask(client);
  await client.call('CONFIG', 'SET', 'rdb-key-save-delay', 20_000);
  await client.pipeline([['BGSAVE'], ['RENAME', 'summary', 'other'], ...CHANGES]);
  await eventually(async () => expect((await client.info('persistence')).rdb_bgsave_in_progress).toBe('0'));
  await server.restart();
  expect(await ask(await server.connect())).toEqual(answers);
});
