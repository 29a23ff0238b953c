/** Recipes whose whole point is what happens when clients race. */
import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, launch } from '../support/index.ts';
import { application, range } from './support.ts';

const { connect, together } = await application();
const LONG_MS = 600_000;
const RELEASE = `if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) else return 0 end`;

async function lock(redis, ms = LONG_MS) {
  const token = randomUUID();
  await eventually(async () => (await redis.set('lock', token, 'NX', 'PX', ms)) === 'OK');
  return () => redis.eval(RELEASE, 1, 'lock', token);
}

test('an id generator skips a reserved range, and gives no id twice', async () => {
  const batches = await together(4, async (redis) => {
    await redis.set('ids', 1000, 'NX');
    return Promise.all(range(250).map(() => redis.incr('ids')));
  });
  for (const ids of batches) expect(ids).toEqual(ids.toSorted((a, b) => a - b));
  expect(batches.flat().sort((a, b) => a - b)).toEqual(range(1000).map((i) => 1001 + i));
});

test('an id generator with an AOF gives no id again after a crash', async () => {
  const server = await launch({ args: ['--appendonly', 'yes'] });
  const nextIds = (count) => {
    const redis = new Redis({ port: server.port, host: server.host, retryStrategy: () => null });
    onTestFinished(() => redis.disconnect());
    return Promise.all(range(count).map(() => redis.incr('ids')));
  };
  expect((await nextIds(500)).at(-1)).toBe(500);
  await server.kill();
  await server.restart();
  expect(await nextIds(1)).toEqual([501]);
});

test('a lock makes a read and a write one step', async () => {
  await together(4, async (redis) => {
    for (const _ of range(15)) {
      const release = await lock(redis);
      await redis.set('balance', Number(await redis.get('balance')) + 1);
      expect(await release()).toBe(1);
    }
  });
  expect(await connect().get('balance')).toBe('60');
});

test('the lock of a stalled holder passes on, and that holder cannot release it', async () => {
  const startMs = Date.now();
  const releaseLate = await lock(connect(), 40);
  const release = await lock(connect());
  expect(Date.now() - startMs).toBeGreaterThanOrEqual(40);
  expect([await releaseLate(), await release()]).toEqual([0, 1]);
});

test('a semaphore admits as many as it has places, and never more', async () => {
  async function acquire(redis, name) {
    for (;;) {
      await redis.watch('holders');
      const isFull = (await redis.scard('holders')) >= 3;
      if (await (isFull ? redis.multi() : redis.multi().sadd('holders', name)).exec()) return !isFull;
    }
  }
  const admitted = await together(8, acquire);
  expect(admitted.filter(Boolean)).toHaveLength(3);

  await connect().del('holders');
  let inside = 0;
  await together(8, async (redis, name) => {
    for (const _ of range(5)) {
      await eventually(() => acquire(redis, name));
      expect(++inside).toBeLessThanOrEqual(3);
      await redis.incr('work');
      inside--;
      await redis.srem('holders', name);
    }
  });
  expect(await connect().get('work')).toBe('40');
});

test('a guarded cache asks the database once for a hot key, and once for a missing one', async () => {
  const queries = [];
  async function read(redis, id) {
    const cached = await redis.get(id);
    if (cached !== null) return cached;
    const release = await lock(redis);
    if (!(await redis.exists(id))) {
      queries.push(id);
      await redis.set(id, id === 'hot' ? 'row' : '', 'PX', LONG_MS);
    }
    await release();
    return redis.get(id);
  }
  const stampede = () => together(8, async (redis) => [await read(redis, 'hot'), await read(redis, 'missing')]);
  expect(await stampede()).toEqual(range(8).map(() => ['row', '']));
  expect(queries).toEqual(['hot', 'missing']);

  const redis = connect();
  await redis.pexpire('hot', 1);
  await eventually(async () => (await redis.exists('hot')) === 0);
  await stampede();
  expect(queries).toEqual(['hot', 'missing', 'hot']);
});

test('a Bloom filter before a cache passes every real id, and few others', async () => {
  const redis = connect();
  const ids = (prefix) => range(2000).map((i) => prefix + i);
  await redis.call('BF.RESERVE', 'known', 0.01, 2000);
  await redis.call('BF.MADD', 'known', ...ids('real'));
  const passing = async (prefix) => (await redis.call('BF.MEXISTS', 'known', ...ids(prefix))).filter(Boolean).length;
  expect(await passing('real')).toBe(2000);
  expect(await passing('invented')).toBeLessThan(60);
});

const SLIDING_WINDOW = `
  local time = redis.call('time')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  redis.call('zremrangebyscore', KEYS[1], '-inf', now - ARGV[1])
  if redis.call('zcard', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
  redis.call('zadd', KEYS[1], now, ARGV[3])
  return redis.call('pexpire', KEYS[1], ARGV[1])`;

test.each([
  {
    kind: 'fixed',
    async allows(redis, key, windowMs, limit) {
      const [[, count]] = await redis.multi().incr(key).pexpire(key, windowMs, 'NX').exec();
      return count <= limit;
    },
  },
  {
    kind: 'sliding',
    allows: async (redis, key, windowMs, limit) =>
      (await redis.eval(SLIDING_WINDOW, 1, key, windowMs, limit, randomUUID())) === 1,
  },
])(
  'a rate limit with a $kind window lets exactly its quota through, and more once that has passed',
  async ({ allows }) => {
    const verdicts = await together(5, (redis) => Promise.all(range(20).map(() => allows(redis, 'ann', LONG_MS, 30))));
    expect(verdicts.flat().filter(Boolean)).toHaveLength(30);

    const redis = connect();
    const startMs = Date.now();
    expect(await allows(redis, 'bob', 50, 1)).toBe(true);
    await eventually(() => allows(redis, 'bob', 50, 1));
    expect(Date.now() - startMs).toBeGreaterThanOrEqual(50);
    expect(await allows(redis, 'ann', LONG_MS, 30)).toBe(false);
  },
);
