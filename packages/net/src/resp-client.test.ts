import { once } from 'node:events';
import { createServer } from 'node:net';
import { toPlainReply } from '@cinnabar/resp';
import { expect, onTestFinished, test } from 'vitest';
import { RespClient } from './resp-client.ts';

/** A client of a server that calls `answer` when its first bytes arrive. */
async function connectTo(answer, options = {}) {
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new RespClient({ address: { host: '127.0.0.1', port: server.address().port }, ...options });
  onTestFinished(() => {
    client.socket.destroy();
    server.close();
  });
  return client;
}

test('matches pipelined replies to requests, around pushes', async () => {
  const pushes = [];
  const onPush = (push) => pushes.push(toPlainReply(push));
  const client = await connectTo((socket) => socket.write(':1\r\n>1\r\n+news\r\n-ERR no\r\n+spare\r\n'), { onPush });
  const results = await Promise.allSettled([client.call('A'), client.call('B')]);
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([1, 'ERR no']);
  expect(pushes).toEqual([['news'], 'spare']);
});

test.each([
  { name: 'is silent', answer() {}, timeoutMs: 30, cause: 'Timed out' },
  { name: 'hangs up', answer: (socket) => socket.end(), cause: 'Server closed' },
  { name: 'speaks another protocol', answer: (socket) => socket.write('SSH-2.0\r\n'), cause: 'Protocol error' },
])('fails every request if the server $name', async ({ answer, timeoutMs, cause }) => {
  const client = await connectTo(answer, { timeoutMs });
  await expect(client.call('PING')).rejects.toThrow(cause);
  await expect(client.call('PING')).rejects.toThrow(cause);
  expect((await client.closed).message).toContain(cause);
});

test('hands over the socket with the bytes that followed the last reply', async () => {
  const client = await connectTo((socket) => socket.end('+CONTINUE\r\nraw bytes'));
  expect(toPlainReply(await client.sendLast(['PSYNC']))).toBe('CONTINUE');
  expect((await client.socket.toArray()).join('')).toBe('raw bytes');
});
