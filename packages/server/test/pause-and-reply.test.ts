import { Pause } from '@cinnabar/kernel';
import { expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

test('a pause of writes lets reads through, and holds the rest until its time is up', async () => {
  const { connect, clock } = await startInProcess();
  const [reader, writer, publisher, transaction] = [connect(), connect(), connect(), connect()];
  await transaction.send('MULTI', 'INCR n');
  expect(await reader.send('CLIENT PAUSE 100 WRITE', 'GET n')).toBe('+OK $-1');
  expect(await writer.send('INCR n', 'GET n')).toBe('');
  expect(await publisher.send('PUBLISH a x')).toBe('');
  expect(await transaction.send('EXEC')).toBe('');
  await clock.advance(100);
  expect([await writer.replies(), await publisher.replies(), await transaction.replies()]).toEqual([
    ':1 $1 1',
    ':0',
    '*1 :2',
  ]);
});

test('a second pause neither narrows nor shortens the first', async () => {
  const { connect, clock } = await startInProcess();
  const client = connect();
  await client.send('MULTI', 'CLIENT PAUSE 200', 'CLIENT PAUSE 50 WRITE', 'EXEC', 'PING');
  await clock.advance(199);
  expect(await client.replies()).toBe('');
  await clock.advance(1);
  expect(await client.replies()).toBe('+PONG');
});

test("CLIENT UNPAUSE does not end a failover's pause", async () => {
  const { connect, kernel } = await startInProcess();
  const client = connect();
  kernel.get(Pause).begin('failover', 'writes');
  expect(await client.send('CLIENT PAUSE 100 WRITE', 'CLIENT UNPAUSE', 'SET k v')).toBe('+OK +OK');
  kernel.get(Pause).end('failover');
  expect(await client.replies()).toBe('+OK');
});

test('during a pause, overdue keys are hidden but make no effects', async () => {
  const { connect, clock, recordEffects } = await startInProcess();
  const client = connect();
  await client.send('SET k v PX 10', 'CLIENT PAUSE 1000 WRITE');
  const effects = recordEffects();
  await clock.advance(100);
  expect(await client.send('GET k')).toBe('$-1');
  expect(effects()).toEqual([]);
  await client.send('CLIENT UNPAUSE');
  await clock.advance(100);
  expect(effects()).toEqual(['SELECT 0', 'DEL k']);
});

test.each([
  {
    send: ['CLIENT REPLY OFF', 'INCR n', 'NOPE', 'CLIENT REPLY SKIP', 'INCR n', 'CLIENT REPLY ON', 'GET n'],
    want: '+OK $1 2',
  },
  { send: ['CLIENT REPLY SKIP', 'INCR n', 'INCR n'], want: ':2' },
  { send: ['CLIENT REPLY SKIP', 'NOPE', 'PING'], want: '+PONG' },
  { send: ['CLIENT REPLY SKIP', 'CLIENT REPLY SKIP', 'INCR n', 'INCR n'], want: ':2' },
  { send: ['CLIENT REPLY OFF', 'SUBSCRIBE a', 'RESET'], want: '*3 $9 subscribe $1 a :1 +RESET' },
  { send: ['MULTI', 'CLIENT REPLY OFF', 'EXEC', 'PING'], want: '+OK +QUEUED *1 +OK' },
])('$send', async ({ send, want }) => {
  const { connect } = await startInProcess();
  expect(await connect().send(...send)).toBe(want);
});

test('a paused client that hangs up has made no request', async () => {
  const { connect } = await startInProcess();
  const [admin, writer] = [connect(), connect()];
  await admin.send('CLIENT PAUSE 1000 WRITE');
  await writer.send('SET k v');
  writer.stream.push(null);
  await writer.replies();
  await admin.send('CLIENT UNPAUSE');
  expect(await admin.send('EXISTS k')).toBe(':0');
});

test('a write over maxmemory waits for the pause to end, when keys can be evicted for it', async () => {
  const { connect } = await startInProcess({ settings: { 'maxmemory-policy': 'allkeys-lru' } });
  const [admin, writer] = [connect(), connect()];
  await admin.send('SETRANGE big 2000000 x', 'CLIENT PAUSE 1000 WRITE', 'CONFIG SET maxmemory 1mb');
  expect(await writer.send('SET k v')).toBe('');
  await admin.send('CLIENT UNPAUSE');
  expect(await writer.replies()).toBe('+OK');
});

test('a client that is still sending its request is not idle', async () => {
  const { connect, clock } = await startInProcess({ settings: { timeout: 3 } });
  const client = connect();
  for (const piece of ['*2\r\n', '$4\r\nECHO\r\n', '$2\r\n', 'a', 'b\r\n']) {
    await clock.advance(2000);
    client.stream.push(piece);
    await settle();
  }
  expect(await client.replies()).toBe('$2 ab');
});
