import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { Loading, Snapshots } from '@cinnabar/persistence';
import { ArrivingBytes } from '@cinnabar/rdb';
import { expect, test } from 'vitest';
import { fillEveryType, randomFrom, startWithFiles } from './files.ts';
import { settle } from './in-process.ts';

const LARGE = 1100;
const SMALL_BLOCKS = { 'list-max-listpack-size': 16, 'stream-node-max-entries': 16 };
const TYPES = ['string', 'list', 'set', 'integers', 'zset', 'hash', 'timed', 'stream'];

function randomWrite(random) {
  const pick = (choices) => choices[random(choices.length)];
  const of = (...types) => pick(['large:', 'large:', 'small:']) + pick(types);
  const plain = () => `key:${random(700)}`;
  const any = () => (random(12) === 0 ? of(...TYPES) : plain());
  const n = random(LARGE + 200);
  const element = `element:${n}`;
  if (random(400) === 0)
    return pick([
      ['FLUSHDB', 'ASYNC'],
      ['LTRIM', 'large:list', 5, 9],
    ]);
  return pick([
    ['SET', any(), n],
    ['SET', plain(), n, 'PX', 1],
    ['APPEND', pick([plain(), of('string')]), 'x'],
    ['SETRANGE', of('string'), 3, n],
    ['DEL', any()],
    ['RENAME', any(), plain()],
    ['COPY', any(), plain(), 'REPLACE'],
    ['MOVE', any(), random(2)],
    ['PEXPIRE', any(), pick([1, 10_000_000])],
    ['SWAPDB', 0, 1],
    ['SELECT', random(2)],
    [pick(['LPUSH', 'RPUSH']), of('list'), element],
    [pick(['LPOP', 'RPOP']), of('list'), random(20)],
    ['LSET', of('list'), n, 'changed'],
    ['LREM', of('list'), 1, element],
    ['LINSERT', of('list'), 'BEFORE', element, 'inserted'],
    [pick(['SADD', 'SREM']), of('set', 'integers'), pick([element, n])],
    ['SPOP', of('set', 'integers'), random(5)],
    ['ZINCRBY', of('zset'), 7, element],
    ['ZREM', of('zset'), element],
    ['ZPOPMIN', of('zset'), 3],
    ['ZREMRANGEBYSCORE', of('zset'), n, n + 9],
    ['HSET', of('hash', 'timed'), n, 'changed'],
    ['HDEL', of('hash', 'timed'), n],
    ['HPEXPIRE', of('hash', 'timed'), pick([1, 10_000_000]), 'FIELDS', 1, n],
    ['XADD', of('stream'), '*', 'field', n],
    ['XDEL', of('stream'), `${n}-1`],
    ['XTRIM', of('stream'), 'MINID', n >> 3],
  ]);
}

async function startFilled() {
  const server = await startWithFiles({ settings: SMALL_BLOCKS });
  for (const db of [1, 0]) {
    server.run('SELECT', db);
    server.run('DEBUG', 'POPULATE', 600);
    fillEveryType(server.run, 'small:', 3);
  }
  fillEveryType(server.run, 'large:', LARGE);
  return server;
}

function startSnapshot({ kernel }, write) {
  const chunks = [];
  const sink = {
    async write(bytes) {
      chunks.push(Buffer.from(bytes));
      await write?.();
    },
  };
  const snapshot = kernel.get(Snapshots).start('save', sink);
  return { snapshot, bytes: () => snapshot.done.then(() => Buffer.concat(chunks)) };
}

async function digestOf(bytes) {
  return (await startWithFiles({ files: { 'dump.rdb': bytes } })).run('DEBUG', 'DIGEST');
}

test.each([1, 2, 3])(
  'a snapshot is the data as of its start, whatever is written meanwhile (seed %i)',
  async (seed) => {
    const random = randomFrom(seed);
    const server = await startFilled();
    const { run, kernel, keyspace } = server;
    const churn = ({ walk }, steps) => {
      for (let step = 0; step < steps && !walk.isOver; step++) {
        for (let i = 0; i < 6; i++) run(...randomWrite(random));
        if (step % 16 === 0) void server.clock.advance(30);
        walk.step(8);
      }
    };
    const abandoned = startSnapshot(server);
    churn(abandoned.snapshot, 5);
    abandoned.snapshot.abort();
    await expect(abandoned.bytes()).rejects.toThrow('cancelled');

    // Then the file has nothing that a load would drop as overdue.
    await server.clock.advance(100);
    await settle();
    const before = run('DEBUG', 'DIGEST');
    const { snapshot, bytes } = startSnapshot(server);
    churn(snapshot, Infinity);
    expect(run('DEBUG', 'DIGEST')).not.toBe(before);
    expect(await digestOf(await bytes())).toBe(before);

    run('FLUSHALL', 'ASYNC');
    await server.until(() => keyspace.reclaimer.isIdle && keyspace.arena.usedBytes === 0);
    expect(kernel.lifecycle.hasStopped).toBe(false);
  },
);

test('a snapshot holds the keys that are evicted while it runs', async () => {
  const server = await startFilled();
  const before = server.run('DEBUG', 'DIGEST');
  const { bytes } = startSnapshot(server);
  server.run('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-random', 'maxmemory', 1);
  server.run('SET', 'key', 'value');
  expect(Number(server.info('evicted_keys'))).toBeGreaterThan(0);
  expect(await digestOf(await bytes())).toBe(before);
});

test('eviction during a snapshot takes no more large values than it must', async () => {
  const server = await startWithFiles();
  server.run('SADD', 'set:0', ...Array.from({ length: 2000 }, (_, i) => `member:${i}`));
  for (let i = 1; i < 30; i++) server.run('COPY', 'set:0', `set:${i}`);
  const before = server.run('DEBUG', 'DIGEST');
  const limit = Math.round(server.keyspace.usedBytes - server.keyspace.arena.usedBytes / 10);
  const { bytes } = startSnapshot(server);
  server.run(
    'CONFIG',
    'SET',
    'maxmemory-eviction-tenacity',
    100,
    'maxmemory-policy',
    'allkeys-lru',
    'maxmemory',
    limit,
  );
  expect(server.run('DBSIZE')).toBeGreaterThan(20);
  expect(await digestOf(await bytes())).toBe(before);
});

test('a database that is flushed during a snapshot makes room for writes', async () => {
  const server = await startFilled();
  const before = server.run('DEBUG', 'DIGEST');
  const limit = Math.round(server.keyspace.usedBytes - server.keyspace.arena.usedBytes / 4);
  const { bytes } = startSnapshot(server);
  server.run('FLUSHDB', 'ASYNC');
  server.run('CONFIG', 'SET', 'maxmemory-eviction-tenacity', 100, 'maxmemory', limit);
  expect(server.run('SET', 'key', 'value')).toBe('OK');
  expect(await digestOf(await bytes())).toBe(before);
});

test('what writes displace waits on disk for a stalled sink, and leaves no file', async () => {
  const server = await startWithFiles({
    settings: { rdbcompression: false },
    fileSystem: { ...(await import('node:fs')) },
  });
  server.run('DEBUG', 'POPULATE', 150, 'key', 100_000);
  const before = server.run('DEBUG', 'DIGEST');
  let release = () => {};
  const stalled = new Promise((resolve) => (release = resolve));
  const { snapshot, bytes } = startSnapshot(server, () => stalled);
  for (let i = 0; i < 150; i++) server.run('SET', `key:${i}`, 'changed');
  expect(snapshot.bufferedBytes).toBeLessThan(9 * 2 ** 20);
  expect(readdirSync(server.dir)).toEqual([]);
  release();
  expect(await digestOf(await bytes())).toBe(before);
});

test('a load from a stream replaces the data only if it arrives whole', async () => {
  const origin = await startFilled();
  const bytes = await startSnapshot(origin).bytes();
  const { run, kernel } = await startWithFiles();
  const load = async (length) => {
    const source = new ArrivingBytes();
    const loading = kernel.get(Loading);
    const end = loading.begin();
    const loaded = loading.run(loading.snapshot(source)).finally(end);
    expect(run('GET', 'old').message).toContain('LOADING');
    for (let at = 0; at < length; at += 5000) {
      source.push(bytes.subarray(at, Math.min(at + 5000, length)));
      if (at + 5000 < length) await settle();
    }
    source.end();
    return loaded;
  };
  run('SET', 'old', 'value');
  await expect(load(bytes.length - 1)).rejects.toThrow('ends too soon');
  expect(run('KEYS', '*')).toEqual(['old']);
  await load(bytes.length);
  expect(run('DEBUG', 'DIGEST')).toBe(origin.run('DEBUG', 'DIGEST'));
});

test('a large collection is loaded from a stream as its elements arrive', async () => {
  const origin = await startWithFiles({ settings: { rdbcompression: false } });
  origin.run('SADD', 'set', ...Array.from({ length: 3000 }, (_, i) => `${i}`.padStart(100, 'm')));
  const bytes = await startSnapshot(origin).bytes();
  const { run, kernel, keyspace } = await startWithFiles();
  const source = new ArrivingBytes();
  const loading = kernel.get(Loading);
  const loaded = loading.run(loading.snapshot(source)).finally(loading.begin());
  source.push(bytes.subarray(0, bytes.length >> 1));
  await expect.poll(() => source.isAwaited && source.availableBytes === 0).toBe(true);
  expect(keyspace.arena.usedBytes).toBeGreaterThan(1000 * 100);
  source.push(bytes.subarray(bytes.length >> 1));
  source.end();
  await loaded;
  expect(run('DEBUG', 'DIGEST')).toBe(origin.run('DEBUG', 'DIGEST'));
});

test('a save removes the drafts that killed servers left long ago, and no other file', async () => {
  const names = ['temp-1-0123abcd.rdb', 'temp-2-0123abcd.rdb', 'temp-3.rdb'];
  const files = Object.fromEntries(names.map((name) => [name, 'x']));
  const { run, dir } = await startWithFiles({ files, fileSystem: { ...(await import('node:fs')) } });
  for (const name of [names[0], names[2]]) utimesSync(`${dir}/${name}`, 1e9, 1e9);
  run('SAVE');
  expect(readdirSync(dir).sort()).toEqual(['dump.rdb', names[1], names[2]]);
});

test.each(['12345', 'compressible'.repeat(9)])(
  'the key %s outlasts the reading of a value of many blocks',
  async (key) => {
    const { run, dir } = await startWithFiles({ settings: SMALL_BLOCKS });
    fillEveryType(run, '', 100);
    for (const [db, type] of TYPES.entries()) run('COPY', type, key, 'DB', db + 1);
    run('SAVE');
    expect(await digestOf(readFileSync(`${dir}/dump.rdb`))).toBe(run('DEBUG', 'DIGEST'));
  },
);

test('a file that has a key twice is refused', async () => {
  const file = Buffer.from(`REDIS0004${'\0\x01k\x01v'.repeat(2)}\xff`, 'latin1');
  await expect(digestOf(file)).rejects.toThrow('the key "k" comes twice in database 0');
});
