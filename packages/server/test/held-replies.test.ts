/** Writes whose replies must wait, or never be sent. With no replica, `min-replicas-to-ack` confirms nothing. */
import { expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

const TIMEOUT_MS = 5000;

test('a flush that frees its memory in the background is held like any other write', async () => {
  const { connect, clock, keyspace } = await startInProcess({ settings: { 'enable-debug-command': 'yes' } });
  const client = connect();
  await client.send('DEBUG POPULATE 20000');
  await client.send('CONFIG SET min-replicas-to-ack 1');
  const early = await client.send('FLUSHALL');
  await keyspace.reclaimer.caughtUp();
  expect(early + (await client.replies())).toBe('');
  await clock.advance(TIMEOUT_MS);
  expect(await client.replies()).toMatch(/^-UNCONFIRMED/);
});

test('a client that once waited for replicas is not woken from a later block by the end of a pause', async () => {
  const { connect, clock } = await startInProcess({ settings: { 'min-replicas-to-ack': 1 } });
  const [client, admin] = [connect(), connect()];
  await client.send('SET k v');
  await client.send('BLPOP queue 0', 'PING');
  await clock.advance(TIMEOUT_MS);
  expect(await client.replies()).toMatch(/^-UNCONFIRMED[^+]*$/);
  await admin.send('CLIENT PAUSE 1000 WRITE', 'CLIENT UNPAUSE');
  expect(await client.replies()).toBe('');
});

test("a busy script's write is held for its own client, not for one that it lets in", async () => {
  const settings = { 'min-replicas-to-ack': 1, 'busy-reply-threshold': 1 };
  const { connect, kernel } = await startInProcess({ settings });
  const [writer, other] = [connect(), connect()];
  await writer.send(['EVAL', "redis.call('SET', 'k', 'v') local t = os.clock() while os.clock() < t + 0.2 do end", 0]);
  expect(await other.send('UNWATCH')).toBe('+OK');
  await expect.poll(() => kernel.dispatcher.suspension, { timeout: 20_000 }).toBeUndefined();
  expect(await writer.replies()).toBe('');
});

test('no write runs once a shutdown has saved', async () => {
  const { connect, kernel, keyspace } = await startInProcess();
  const client = connect();
  await settle();
  kernel.lifecycle.shuttingDown.add(() => client.stream.emit('data', Buffer.from('SET late v\r\n')));
  await kernel.lifecycle.shutDown();
  expect([await client.replies(), keyspace.databases[0].size]).toEqual(['', 0]);
});
