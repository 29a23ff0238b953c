/** Queues as applications build them, with several consumers competing. */
import { expect, test } from 'vitest';
import { eventually } from '../support/index.ts';
import { application, range } from './support.ts';

const { connect, together, blockedCount } = await application();
const jobs = range(200).map((i) => `job:${i}`);

test('a reliable queue completes each job once, though a worker dies holding one', async () => {
  const redis = connect();
  const doomed = connect();
  const held = doomed.brpoplpush('pending', 'working:doomed', 0);
  await redis.lpush('pending', ...jobs);
  expect(await held).toBe(jobs[0]);
  doomed.disconnect();

  const done = [];
  const working = together(4, async (worker, i) => {
    const take = () => worker.blmove('pending', `working:${i}`, 'RIGHT', 'LEFT', 0);
    for (let job = await take(); job !== 'stop'; job = await take()) {
      done.push(job);
      expect(await worker.lrem(`working:${i}`, 1, job)).toBe(1);
    }
  });
  await eventually(async () => (await blockedCount()) === 4);
  expect(done.toSorted()).toEqual(jobs.slice(1).sort());

  expect(await redis.rpoplpush('working:doomed', 'pending')).toBe(jobs[0]);
  await redis.lpush('pending', ...range(4).map(() => 'stop'));
  await working;
  expect(done.toSorted()).toEqual(jobs.toSorted());
  expect(await redis.exists('pending', 'working:doomed')).toBe(0);
});

test('waiting consumers are served in turn, and one that has gone takes nothing', async () => {
  const consumers = range(4).map(connect);
  const taken = [];
  for (const consumer of consumers) {
    taken.push(consumer.brpop('queue', 0).catch(() => 'gone'));
    await eventually(async () => (await blockedCount()) === taken.length);
  }
  consumers[1].disconnect();
  await eventually(async () => (await blockedCount()) === 3);
  await connect().lpush('queue', 'a', 'b', 'c');
  expect(await Promise.all(taken)).toEqual([['queue', 'a'], 'gone', ['queue', 'b'], ['queue', 'c']]);
});

test('a circular list gives every item as often as any other', async () => {
  const sites = ['a', 'b', 'c', 'd', 'e'];
  await connect().rpush('sites', ...sites);
  const visits = await together(4, (redis) => Promise.all(range(25).map(() => redis.rpoplpush('sites', 'sites'))));
  expect(visits.flat().sort()).toEqual(sites.flatMap((site) => range(20).map(() => site)));
});

test('a priority queue of lists serves higher levels first, and each level in order', async () => {
  const redis = connect();
  const levels = ['high', 'middle', 'low'];
  const next = () => redis.brpop(...levels, 0);
  const first = next();
  await eventually(async () => (await blockedCount()) === 1);
  const producer = connect();
  await producer.lpush('low', 'l1', 'l2');
  expect(await first).toEqual(['low', 'l1']);
  await producer.multi().lpush('middle', 'm1', 'm2').lpush('high', 'h1', 'h2').exec();
  const rest = await Promise.all(range(5).map(next));
  expect(rest.map(([, job]) => job)).toEqual(['h1', 'h2', 'm1', 'm2', 'l2']);
});

test('a priority queue in a sorted set follows a change of priority, and gives no job twice', async () => {
  const redis = connect();
  await redis.zadd('queue', ...jobs.flatMap((job, i) => [i, job]));
  await redis.zincrby('queue', 1000, jobs[3]);
  expect(await redis.bzpopmax('queue', 0)).toEqual(['queue', jobs[3], '1003']);
  const shares = await together(4, async (worker) => {
    const priorities = [];
    const take = () => worker.zpopmax('queue');
    for (let job = await take(); job.length > 0; job = await take()) priorities.push(Number(job[1]));
    return priorities;
  });
  for (const share of shares) expect(share).toEqual(share.toSorted((a, b) => b - a));
  expect(shares.flat().sort((a, b) => a - b)).toEqual(range(jobs.length).filter((i) => i !== 3));
});

test('a delay queue runs each task once, and none early', async () => {
  const redis = connect();
  const startMs = Date.now();
  const dueMs = new Map(jobs.slice(0, 60).map((job, i) => [job, startMs + 2 * i]));
  await redis.zadd('tasks', startMs + 3_600_000, 'tomorrow', ...[...dueMs].flatMap(([job, ms]) => [ms, job]));
  const ran = [];
  await together(4, (poller) =>
    eventually(async () => {
      const nowMs = Date.now();
      for (const job of await poller.zrangebyscore('tasks', '-inf', nowMs, 'LIMIT', 0, 20)) {
        // Several pollers see it, and it belongs to the one that removes it.
        if ((await poller.zrem('tasks', job)) === 1) ran.push({ job, isEarly: nowMs < dueMs.get(job) });
      }
      return ran.length >= dueMs.size;
    }),
  );
  expect(ran.map(({ job }) => job).sort()).toEqual([...dueMs.keys()].sort());
  expect(ran.filter(({ isEarly }) => isEarly)).toEqual([]);
  expect(await redis.zrange('tasks', 0, '-1')).toEqual(['tomorrow']);
});

test('a delay queue of expiring keys announces each task, unread, and not a cancelled one', async () => {
  const [redis, listener] = [connect(), connect()];
  const announced = [];
  await redis.config('SET', 'notify-keyspace-events', 'Ex');
  await listener
    .on('message', (_, key) => announced.push({ key, atMs: Date.now() }))
    .subscribe('__keyevent@0__:expired');
  const dueMs = Date.now() + 50;
  await redis.multi().set('cancelled', '', 'PX', 20).del('cancelled').exec();
  for (const key of ['first', 'second']) await redis.set(key, '', 'PX', 50);
  await eventually(() => expect(announced.map(({ key }) => key).sort()).toEqual(['first', 'second']));
  for (const { atMs } of announced) expect(atMs).toBeGreaterThanOrEqual(dueMs);
});
