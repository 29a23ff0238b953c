/** Libraries that do their work in Lua. */
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { Cluster, Redis } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import Redlock from 'redlock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchCluster } from './support/cluster.ts';
import { eventually, launchForFile } from './support/index.ts';

const { port } = await launchForFile();
const connection = { host: '127.0.0.1', port };

function closing(resource) {
  onTestFinished(() => ('close' in resource ? resource.close() : resource.disconnect()));
  return resource;
}

async function clusterOptions() {
  const [{ server }] = await launchCluster(3, 0, ['--cluster-node-timeout', 15_000]);
  // The hash tag keeps the keys of a queue, and of a flow, in one slot.
  return { connection: closing(new Cluster([{ host: server.host, port: server.port }])), prefix: '{jobs}' };
}

describe.each([
  ['a server', () => ({ connection })],
  ['a cluster', clusterOptions],
])('on %s', (_, connect) => {
  test('BullMQ runs jobs by priority, and delayed ones last', async () => {
    const options = await connect();
    const queue = closing(new Queue('order', options));
    await queue.add('delayed', {}, { delay: 50, priority: 9 });
    for (const priority of [3, 1, 2]) await queue.add(`priority ${priority}`, {}, { priority });
    const names = [];
    closing(new Worker('order', async ({ name }) => void names.push(name), options));
    await eventually(() => expect(names).toEqual(['priority 1', 'priority 2', 'priority 3', 'delayed']));
  });

  test('BullMQ retries a job, and reports its result', async () => {
    const options = await connect();
    const queue = closing(new Queue('retry', options));
    const events = closing(new QueueEvents('retry', { ...options, lastEventId: '0' }));
    const work = async ({ attemptsMade, data }) =>
      attemptsMade < 2 ? Promise.reject(new Error('not yet')) : data.text;
    closing(new Worker('retry', work, options));
    const job = await queue.add(
      'flaky',
      { text: 'déjà/vu' },
      { attempts: 3, backoff: { type: 'exponential', delay: 5 } },
    );
    expect(await job.waitUntilFinished(events)).toBe('déjà/vu');
    expect((await queue.getJob(job.id)).attemptsMade).toBe(3);
  });

  test('BullMQ runs a parent after its children', async () => {
    const options = await connect();
    const children = [1, 2, 3].map((value) => ({ name: 'part', queueName: 'flow', data: { value } }));
    const { job } = await closing(new FlowProducer(options)).add({ name: 'sum', queueName: 'flow', children });
    const work = async (each) =>
      each.data.value ?? Object.values(await each.getChildrenValues()).reduce((a, b) => a + b);
    closing(new Worker('flow', work, options));
    const queue = closing(new Queue('flow', options));
    await eventually(async () => expect((await queue.getJob(job.id)).returnvalue).toBe(6));
  });
});

test('Redlock lets one holder in at a time', async () => {
  const redlock = new Redlock([closing(new Redis(connection))], { retryCount: 0 });
  const lock = await (await redlock.acquire(['door'], 60_000)).extend(60_000);
  await expect(redlock.acquire(['door'], 60_000)).rejects.toThrow('quorum');
  await lock.release();
  expect((await redlock.acquire(['door'], 60_000)).resources).toEqual(['door']);
});

test('rate-limiter-flexible admits exactly its quota', async () => {
  const limiter = new RateLimiterRedis({ storeClient: closing(new Redis(connection)), points: 5, duration: 60 });
  const outcomes = await Promise.allSettled(Array.from({ length: 20 }, () => limiter.consume('user')));
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(5);
  expect((await limiter.get('user')).consumedPoints).toBe(20);
});
