import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Client, eventually, freePort, launch, temporaryFolder } from '../support/index.ts';

/** Starts Twemproxy in front of the servers, and connects to it. */
async function connectThroughProxy(servers: { port: number }[]) {
  const [port, statisticsPort] = [await freePort(), await freePort()];
  const configuration = join(temporaryFolder(), 'nutcracker.yml');
  const pool = servers.map((server) => `    - 127.0.0.1:${server.port}:1`).join('\n');
  writeFileSync(
    configuration,
    `pool:\n  listen: 127.0.0.1:${port}\n  hash: md5\n  hash_tag: "{}"\n  distribution: ketama\n  redis: true\n  servers:\n${pool}\n`,
  );
  // Debian installs it in /usr/sbin, which only root has on the PATH.
  const proxy = spawn('nutcracker', ['-c', configuration, '-a', '127.0.0.1', '-s', String(statisticsPort)], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: 'ignore',
  });
  onTestFinished(() => void proxy.kill('SIGKILL'));
  const client = await eventually(() => Client.connect({ host: '127.0.0.1', port }));
  onTestFinished(() => client.close());
  return client;
}

test('Twemproxy shards keys over three servers', async () => {
  const servers = await Promise.all([launch(), launch(), launch()]);
  const client = await connectThroughProxy(servers);
  const keys = Array.from({ length: 300 }, (_, i) => `key:${i}`);

  expect(await client.call('MSET', ...keys.flatMap((key) => [key, `of ${key}`]))).toBe('OK');
  expect(await client.call('MGET', ...keys, 'missing')).toEqual([...keys.map((key) => `of ${key}`), null]);
  const sizes = await Promise.all(servers.map(async (server) => (await server.connect()).call('DBSIZE')));
  expect(sizes.reduce((sum, size) => sum + size)).toBe(keys.length);
  expect(Math.min(...sizes)).toBeGreaterThan(0);

  await client.call('SADD', '{user}:a', 'x', 'y');
  await client.call('SADD', '{user}:b', 'y', 'z');
  expect(await client.call('SINTER', '{user}:a', '{user}:b')).toEqual(['y']);
  expect(await client.call('EVAL', 'return redis.call("GET", KEYS[1])', 1, 'key:7')).toBe('of key:7');
  expect(await client.call('DEL', ...keys)).toBe(keys.length);
});
