import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Client, encode, eventually, launch, launchForFile, toValue, toWire } from './support/index.ts';

const shared = await launchForFile();

test('one server listens on IPv4, IPv6 and a Unix socket, and removes the socket when it stops', async () => {
  const server = await launch({
    args: ['--bind', '127.0.0.1', '::1', '--unixsocket', 'redis.sock', '--unixsocketperm', '700'],
    readyWhenLogged: /Ready to accept connections/,
  });
  const { port } = server;
  const path = server.file('redis.sock');
  const addresses = [
    [{ host: '127.0.0.1', port }, `laddr=127.0.0.1:${port} `],
    [{ host: '::1', port }, `laddr=[::1]:${port} `],
    [{ path }, 'redis.sock:0 '],
  ] as const;
  for (const [i, [address, description]] of addresses.entries()) {
    const client = await Client.connect(address);
    expect(await client.call('INCR', 'visits')).toBe(i + 1);
    expect(await client.call('CLIENT', 'INFO')).toContain(description);
  }
  expect(statSync(path).mode & 0o777).toBe(0o700);
  expect(await server.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  expect(existsSync(path)).toBe(false);
});

test('a port that is taken stops the start, and the last line says so', async () => {
  const failure = await launch({ args: ['--port', shared.port] }).catch((error) => error);
  expect(failure.message).toContain('ended with code 1');
  expect(failure.message.trim().split('\n').at(-1)).toContain(String(shared.port));
});

test('requests may arrive a byte at a time, inline or as arrays', async () => {
  const client = await shared.connect();
  for (const byte of Buffer.from(`SET slow "a\\x00b"\n\r\n${encode([['GET', 'slow']])}`)) {
    client.write(Buffer.of(byte));
    await nextTurn();
  }
  expect((await client.readMany(2)).map(toWire)).toEqual(['+OK\r\n', '$3\r\na\0b\r\n']);
});

test('many pipelining clients each get their own replies, in order', async () => {
  const sizes = [0, 1, 100, 16_383, 70_000, 300_000];
  async function exercise(id: number) {
    const client = await shared.connect();
    const values = sizes.map((size) => randomBytes(size));
    const replies = await client.pipeline(
      values.flatMap((value) => [
        ['SET', id, value],
        ['GET', id],
      ]),
    );
    const wanted = values.map((value) => `+OK\r\n$${value.length}\r\n${value.toString('latin1')}\r\n`);
    return replies.map(toWire).join('') === wanted.join('');
  }
  expect(await Promise.all(Array.from({ length: 40 }, (_, id) => exercise(id)))).not.toContain(false);
});

test('a client that closes its sending side still gets its replies', async () => {
  const client = await shared.connect();
  client.socket.end('ECHO one\r\nECHO two\r\n');
  expect((await client.readMany(2)).map(toValue)).toEqual(['one', 'two']);
});

test('QUIT is answered, and what follows it is not run', async () => {
  const client = await shared.connect();
  expect(toValue(await client.write('QUIT\r\nSET after-quit 1\r\n').read())).toBe('OK');
  await client.closed;
  expect(await (await shared.connect()).call('EXISTS', 'after-quit')).toBe(0);
});

test('replies to a client that was reset never reach the next one, which reuses its descriptor', async () => {
  const server = await launch();
  const admin = await server.connect();
  await admin.call('SET', 'big', Buffer.alloc(1_000_000));
  for (let i = 0; i < 50; i++) {
    const client = await server.connect();
    expect(await client.call('ECHO', i)).toBe(String(i));
    client.write('GET big\r\n'.repeat(8)).socket.resetAndDestroy();
  }
  await eventually(async () => expect((await admin.info('clients')).connected_clients).toBe('1'));
});
