import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import type { Implementation } from './executables.ts';
import { eventually, launch } from './index.ts';
import type { ServerProcess } from './server-process.ts';

interface Plan {
  /** The master comes first. */
  readonly servers: readonly Implementation[];
  readonly sentinels: readonly Implementation[];
  readonly serverConfig?: string;
}

async function callOnce(server: ServerProcess, ...words: string[]): Promise<unknown> {
  const client = await server.connect();
  return client.call(...words).finally(() => client.close());
}

/** Starts a master named `m` with its replicas and sentinels, and waits until all have found each other. */
export async function launchWatched({ servers, sentinels, serverConfig = '' }: Plan) {
  const config = `save ""\nrepl-diskless-sync-delay 0\n${serverConfig}\n`;
  const master = await launch({ implementation: servers[0]!, config });
  const replicaConfig = `${config}replicaof 127.0.0.1 ${master.port}\n`;
  const replicas = await Promise.all(
    servers.slice(1).map((implementation) => launch({ implementation, config: replicaConfig })),
  );
  for (const replica of replicas) {
    await eventually(async () => expect(await callOnce(replica, 'INFO')).toContain('master_link_status:up'));
  }
  const lines = [
    `monitor m 127.0.0.1 ${master.port} ${Math.floor(sentinels.length / 2) + 1}`,
    // Redis's sentinel may take a second to dial a new master, and with no more time than that would fail it over too.
    `down-after-milliseconds m ${sentinels.every((each) => each === 'cinnabar') ? 1000 : 2000}`,
    'failover-timeout m 5000',
  ];
  const sentinelConfig = lines.map((line) => `sentinel ${line}\n`).join('');
  const watchers = await Promise.all(
    sentinels.map((implementation) => launch({ implementation, program: 'redis-sentinel', config: sentinelConfig })),
  );
  for (const watcher of watchers) {
    // A busy machine may stall a sentinel, which should not cost the test half a minute.
    await callOnce(watcher, 'SENTINEL', 'DEBUG', 'tilt-period', '1000');
    const counts = `slaves=${replicas.length},sentinels=${watchers.length}`;
    await eventually(async () => expect(await callOnce(watcher, 'INFO', 'sentinel')).toContain(counts));
  }

  const redis = new Redis({
    name: 'm',
    sentinels: watchers.map(({ host, port }) => ({ host, port })),
    maxRetriesPerRequest: null,
  }).on('error', () => {});
  onTestFinished(() => redis.disconnect());

  /** Waits until every sentinel names the same replica as the master, and gives its port. */
  const successor = () =>
    eventually(async () => {
      const named = await Promise.all(
        watchers.map((each) => callOnce(each, 'SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'm')),
      );
      const ports = new Set(named.map((address) => Number((address as string[])[1])));
      return ports.size === 1 && !ports.has(master.port) && [...ports][0]!;
    }, 40_000);

  const expectToFollow = (server: ServerProcess, port: number) =>
    eventually(async () => {
      expect(await callOnce(server, 'INFO')).toContain(`master_port:${port}\r\nmaster_link_status:up`);
    }, 30_000);

  return { master, replicas, sentinels: watchers, redis, successor, expectToFollow };
}
