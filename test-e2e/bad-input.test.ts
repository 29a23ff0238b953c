import { describe, expect, test } from 'vitest';
import { encode, eventually, launch, launchForFile, toValue, toWire } from './support/index.ts';

const MB = 2 ** 20;
const shared = await launchForFile();
const bystander = await shared.connect();

describe('a malformed frame gets a protocol error, and closes that connection only', () => {
  test.each([
    ['a count that is no number', '*x\r\n', 'invalid multibulk length'],
    ['a count past 2^31', '*3000000000\r\n', 'invalid multibulk length'],
    ['an argument that is no bulk', '*1\r\n:1\r\n', "expected '$', got ':'"],
    ['a nested array', '*1\r\n*1\r\n', "expected '$', got '*'"],
    ['a length that is no number', '*1\r\n$x\r\n', 'invalid bulk length'],
    ['a negative length', '*1\r\n$-1\r\n', 'invalid bulk length'],
    ['a length past 512 MB', `*1\r\n$${512 * MB + 1}\r\n`, 'invalid bulk length'],
    ['a bulk longer than declared', '*3\r\n$3\r\nSET\r\n$3\r\nbad\r\n$1\r\nvalue\r\n', ''],
    ['an open quote', 'SET bad "value\r\n', 'unbalanced quotes in request'],
    ['an endless inline command', 'x'.repeat(100_000), 'too big inline request'],
    ['an endless count', `*${'1'.repeat(100_000)}`, 'too big mbulk count string'],
    ['an endless length', `*1\r\n$${'1'.repeat(100_000)}`, 'too big bulk count string'],
  ])('%s', async (_name, frame, cause) => {
    const client = await shared.connect();
    client.write(`ECHO before\r\n${frame}`);
    expect(toValue(await client.read())).toBe('before');
    expect(toWire(await client.read())).toContain(`-ERR Protocol error: ${cause}`);
    await expect(client.read()).rejects.toThrow('closed');
    expect(await bystander.call('EXISTS', 'bad')).toBe(0);
  });
});

test('a command cut off by a disconnection does not run', async () => {
  const client = await shared.connect();
  client.socket.end('*3\r\n$3\r\nSET\r\n$3\r\ncut\r\n$5\r\nval');
  await client.closed;
  expect(await bystander.call('EXISTS', 'cut')).toBe(0);
});

test('a glob pattern cannot take exponential time', async () => {
  await bystander.call('SET', 'a'.repeat(200), 1);
  expect(await bystander.call('KEYS', `${'a*'.repeat(60)}b`)).toEqual([]);
  expect(await bystander.call('KEYS', `${'*?'.repeat(50_000)}b`)).toEqual([]);
});

test('a client may write a whole pipeline before it reads', async () => {
  const client = await shared.connect();
  const commands = Array.from({ length: 400 }, (_, i) => ['ECHO', String(i).padEnd(100_000)]);
  client.socket.pause();
  await new Promise((resolve) => client.socket.write(encode(commands), resolve));
  client.socket.resume();
  const replies = await client.readMany(commands.length);
  expect(replies.map((reply) => Number(toValue(reply)))).toEqual([...commands.keys()]);
});

test('the default output limit is finite, and fits a 512 MB reply', async () => {
  const [, limits] = await bystander.call<string[]>('CONFIG', 'GET', 'client-output-buffer-limit');
  expect(Number(/normal (\d+)/.exec(limits!)![1])).toBeGreaterThan(512 * MB);
});

test('a declared length reserves no memory before its bytes arrive', async () => {
  const [resident, mapped] = [shared.memoryBytes('VmRSS'), shared.memoryBytes('VmSize')];
  for (const header of ['*2000000000\r\n$1\r\nx\r\n', `*2\r\n$4\r\nECHO\r\n$${512 * MB}\r\nthe start`]) {
    for (let i = 0; i < 20; i++) await (await shared.connect()).write(`PING\r\n${header}`).read();
  }
  await bystander.call('PING');
  expect(shared.memoryBytes('VmRSS') - resident).toBeLessThan(100 * MB);
  expect(shared.memoryBytes('VmSize') - mapped).toBeLessThan(1024 * MB);
});

test('a client that never reads is dropped at its output limit', async () => {
  const server = await launch({ args: ['--client-output-buffer-limit', 'normal 8mb 0 0'] });
  const [admin, deaf] = [await server.connect(), await server.connect()];
  await admin.call('SET', 'big', Buffer.alloc(MB));
  await deaf.call('CLIENT', 'SETNAME', 'deaf');
  deaf.socket.pause();
  deaf.write('GET big\r\n'.repeat(100_000));
  await eventually(async () => expect(await admin.call('CLIENT', 'LIST')).not.toContain('name=deaf'));
  expect((await admin.info('stats')).client_output_buffer_limit_disconnections).toBe('1');
});

test('requests past the configured limits are refused', async () => {
  const server = await launch({ args: ['--client-query-buffer-limit', '2mb', '--proto-max-bulk-len', '1mb'] });
  const [admin, long, endless] = [await server.connect(), await server.connect(), await server.connect()];
  expect(await admin.call('SET', 'largest', Buffer.alloc(MB))).toBe('OK');
  await expect(admin.call('APPEND', 'largest', 'x')).rejects.toThrow('string exceeds maximum allowed size');
  expect(toWire(await long.write(`*1\r\n$${MB + 1}\r\n`).read())).toBe('-ERR Protocol error: invalid bulk length\r\n');
  endless.write(`*1000000\r\n${`$1000\r\n${'x'.repeat(1000)}\r\n`.repeat(5000)}`);
  await endless.closed;
  expect((await admin.info('stats')).client_query_buffer_limit_disconnections).toBe('1');
});

test('a client past maxclients is told so, and gets in once there is room', async () => {
  const server = await launch({ args: ['--maxclients', 2] });
  const [first, second] = [await server.connect(), await server.connect()];
  await Promise.all([first.call('PING'), second.call('PING')]);
  const third = await server.connect();
  expect(toWire(await third.read())).toBe('-ERR max number of clients reached\r\n');
  await third.closed;
  second.close();
  await eventually(async () => expect(await (await server.connect()).call('PING')).toBe('PONG'));
});

test('a client that has not authenticated cannot send much', async () => {
  const server = await launch({ args: ['--requirepass', 'secret'] });
  const answer = async (frame: string) => toWire(await (await server.connect()).write(frame).read());
  expect(await answer('*11\r\n')).toBe('-ERR Protocol error: unauthenticated multibulk length\r\n');
  expect(await answer('*1\r\n$16385\r\n')).toBe('-ERR Protocol error: unauthenticated bulk length\r\n');
});

test('an HTTP request, as a web page could send, runs nothing in its body', async () => {
  const client = await shared.connect();
  client.write('POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET from-the-web 1\r\n');
  await client.closed;
  expect(await bystander.call('EXISTS', 'from-the-web')).toBe(0);
});
