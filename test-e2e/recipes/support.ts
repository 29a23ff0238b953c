import { Redis } from 'ioredis';
import { beforeEach, onTestFinished } from 'vitest';
import { launchForFile } from '../support/index.ts';

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** A server for the tests of a file, empty at the start of each, and ways to be its users. */
export async function application() {
  const server = await launchForFile();
  const admin = await server.connect();
  beforeEach(async () => void (await admin.call('FLUSHALL')));

  function connect(): Redis {
    const redis = new Redis({ host: server.host, port: server.port, retryStrategy: () => null });
    onTestFinished(() => redis.disconnect());
    return redis;
  }

  /** Runs `work` on that many connections at once, which all start together. */
  async function together<Result>(count: number, work: (redis: Redis, i: number) => Promise<Result>) {
    const clients = range(count).map(connect);
    await Promise.all(clients.map((redis) => redis.ping()));
    return Promise.all(clients.map(work));
  }

  return { connect, together, blockedCount: async () => Number((await admin.info('clients')).blocked_clients) };
}
