import { beforeEach, expect, test } from 'vitest';
import { encode, executable, launchForFile, run } from '../support/index.ts';

const server = await launchForFile();
const client = await server.connect();
beforeEach(async () => {
  await client.call('FLUSHALL');
});

async function tool(program: string, args: string[], input?: string | Buffer): Promise<string> {
  const { code, stdout, stderr } = await run(executable('redis', program), ['-p', server.port, ...args], { input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test.each([
  ['-2', '1) "databases"\n2) "16"\n'],
  ['-3', '1# "databases" => "16"\n'],
])('redis-cli %s runs a session', async (protocol, configuration) => {
  const session = 'SET k "a\\x00b"\nGET k\nINCR k\nGET missing\nCONFIG GET databases\n';
  expect(await tool('redis-cli', [protocol, '--no-raw'], session)).toBe(
    `OK\n"a\\x00b"\n(error) ERR value is not an integer or out of range\n(nil)\n${configuration}`,
  );
});

test('redis-cli loads keys with --pipe, and finds them with --scan and --bigkeys', async () => {
  const commands = Array.from({ length: 20_000 }, (_, i) => ['SET', `key:${i}`, i === 77 ? 'the longest value' : i]);
  expect(await tool('redis-cli', ['--pipe'], encode(commands))).toContain('errors: 0, replies: 20000');
  const found = await tool('redis-cli', ['--scan', '--pattern', 'key:1999?']);
  expect(found.trim().split('\n').sort()).toEqual(commands.slice(-10).map(([, key]) => key));
  expect(await tool('redis-cli', ['--bigkeys'])).toMatch(/Biggest string found "key:77" has 17 bytes/);
});

test('redis-benchmark runs without a warning, and every command counts', async () => {
  await tool('redis-benchmark', ['-q', '-n', '8000', '-P', '16', '-t', 'ping,set,get,incr,mset']);
  expect(await client.call('GET', 'counter:__rand_int__')).toBe('8000');
});
