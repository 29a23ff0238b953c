import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, launchForFile } from './support/index.ts';

const server = await launchForFile();
const { host, port } = server;
const other = await server.connect();

test.each([2, 3] as const)('ioredis over RESP%i gets binary messages, long and short, in order', async (protocol) => {
  const subscriber = new Redis({ host, port, protocol });
  onTestFinished(() => subscriber.disconnect());
  const received: string[] = [];
  subscriber.on('messageBuffer', (_channel, message) => received.push(message.toString('hex')));
  await subscriber.subscribe('news');
  const messages = [1, 0, 300_000, 20, 40_000, 3].map((length, i) => Buffer.alloc(length, 0xfa + i));
  await other.pipeline(messages.map((message) => ['PUBLISH', 'news', message]));
  await eventually(() => expect(received.length).toBe(messages.length));
  expect(received).toEqual(messages.map((message) => message.toString('hex')));
});

test("node-redis's cache serves a key until another client changes it", async () => {
  const client = createClient({ RESP: 3, socket: { host, port }, clientSideCache: { ttl: 0, maxEntries: 0 } });
  await client.connect();
  onTestFinished(() => client.destroy());
  await other.call('SET', 'cached', 'old');
  await other.call('CONFIG', 'RESETSTAT');
  expect([await client.get('cached'), await client.get('cached')]).toEqual(['old', 'old']);
  expect((await other.info('stats')).keyspace_hits).toBe('1');
  await other.call('SET', 'cached', 'new');
  await eventually(async () => expect(await client.get('cached')).toBe('new'));
});
