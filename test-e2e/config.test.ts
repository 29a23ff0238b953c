import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Client, freePort, launch, launchForFile } from './support/index.ts';

const shared = await launchForFile();
const failure = (name, reason) => `-ERR CONFIG SET failed (possibly related to argument '${name}') - ${reason}\r\n`;

test('CONFIG GET replies with a map of what CONFIG SET stored', async () => {
  const client = await shared.connect({ protocol: 3 });
  expect(await client.call('CONFIG', 'SET', 'MAXCLIENTS', 500, 'proto-max-bulk-len', '2mb')).toBe('OK');
  expect(await client.wire('CONFIG', 'GET', 'maxclients', 'maxcl*', 'proto-*', 'nothing')).toBe(
    '%2\r\n$10\r\nmaxclients\r\n$3\r\n500\r\n$18\r\nproto-max-bulk-len\r\n$7\r\n2097152\r\n',
  );
});

test.each([
  { args: ['hz', 1, 'timeout'], reply: '-ERR syntax error\r\n' },
  { args: ['né', 1], reply: "-ERR Unknown option or number of arguments for CONFIG SET - 'n\xc3\xa9'\r\n" },
  { args: ['daemonize', 'yes'], reply: failure('daemonize', "can't set immutable config") },
  { args: ['dir', '/'], reply: failure('dir', "can't set protected config") },
  { args: ['dbfilename', 'x'], reply: failure('dbfilename', "can't set protected config") },
  {
    args: ['proc-title-template', '{nope}'],
    reply: failure('proc-title-template', 'template format is invalid or contains unknown variables'),
  },
  {
    args: ['shutdown-on-sigint', 'save nosave'],
    reply: failure('shutdown-on-sigint', "shutdown options SAVE and NOSAVE can't be used simultaneously"),
  },
])('CONFIG SET refuses $args', async ({ args, reply }) => {
  const client = await shared.connect();
  expect(await client.wire('CONFIG', 'SET', ...args)).toBe(reply);
});

test('every setting that may change accepts the value that CONFIG GET shows', async () => {
  const client = await shared.connect();
  const words = await client.call('CONFIG', 'GET', '*');
  for (let at = 0; at < words.length; at += 2) {
    expect(await client.wire('CONFIG', 'SET', words[at], words[at + 1])).toMatch(/^\+OK|(immutable|protected) config/);
  }
  expect(await client.call('CONFIG', 'GET', '*')).toEqual(words);
});

test('CONFIG RESETSTAT clears the counters', async () => {
  const client = await shared.connect();
  await client.call('ECHO', 'x');
  expect(await client.call('INFO', 'commandstats')).toContain('cmdstat_echo');
  await client.call('CONFIG', 'RESETSTAT');
  expect(await client.call('INFO', 'commandstats')).not.toContain('cmdstat_echo');
});

test('the port can move, and a port in use undoes the whole change', async () => {
  const client = await (await launch()).connect();
  const port = await freePort();
  expect(await client.call('CONFIG', 'SET', 'port', port)).toBe('OK');

  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => squatter.close());
  await once(squatter, 'listening');
  expect(await client.wire('CONFIG', 'SET', 'hz', 20, 'port', squatter.address().port)).toBe(
    failure('port', 'Unable to listen on this port. Check server logs.'),
  );

  const moved = await Client.connect({ host: '127.0.0.1', port });
  onTestFinished(() => moved.close());
  expect(await moved.call('CONFIG', 'GET', 'hz')).toEqual(['hz', '10']);
});

test('a password of any bytes survives CONFIG REWRITE and a restart, and is never logged', async () => {
  const server = await launch({ config: '# Mine\nloglevel debug\nhz 20 # fast\n' });
  const password = Buffer.from('hunter2 "\n\0\xff#', 'latin1');
  const before = await server.connect();
  await before.call('CONFIG', 'SET', 'requirepass', password, 'hz', 30);
  expect(await before.call('CONFIG', 'REWRITE')).toBe('OK');
  expect(readFileSync(server.file('redis.conf'), 'utf8')).toMatch(/^# Mine\nloglevel debug\nhz 30 # fast\n/);
  await server.kill('SIGTERM');
  expect(server.log).not.toContain('hunter2');

  await server.start();
  const after = await server.connect();
  expect(await after.wire('PING')).toMatch(/^-NOAUTH/);
  expect(await after.call('AUTH', password)).toBe('OK');
});

test('every setting can be written to a file and read back', async () => {
  const server = await launch({ config: 'enable-debug-command yes' });
  const client = await server.connect();
  const settings = await client.call('CONFIG', 'GET', '*');
  await client.call('DEBUG', 'CONFIG-REWRITE-FORCE-ALL');
  expect(readFileSync(server.file('redis.conf'), 'utf8')).toContain('\nmaxclients 10000\n');
  await server.restart();
  expect(await (await server.connect()).call('CONFIG', 'GET', '*')).toEqual(settings);
});
