import { expect, test } from 'vitest';
import { launch, toValue } from './support/index.ts';

const SCRIPT = `local function double(n)
  return n * 2
end
local count = redis.call('incr', KEYS[1])
redis.call('set', 'added', double(count))
return {redis.call('get', KEYS[1]), redis.call('dbsize')}`;

async function debug(mode) {
  const server = await launch({ args: ['--rename-command', 'KEYS', '', '--rename-command', 'DUMP', 'hidden'] });
  const [client, other] = [await server.connect(), await server.connect()];
  await other.call('MSET', 'n', 20, 'bystander', 1);
  await client.call('SCRIPT', 'DEBUG', mode);
  expect(await client.call('EVAL', SCRIPT, 1, 'n')).toEqual(['* Stopped at 3, stop reason = step over', '-> 3   end']);
  return { client, other };
}

test('under YES the script sees its writes, and others are served and never do', async () => {
  const { client, other } = await debug('YES');
  await client.call('step');
  expect(await client.call('step')).toEqual(expect.arrayContaining(['<redis> incr n', '<reply> 21']));
  expect(await other.call('GET', 'n')).toBe('20');
  await client.call('break', 2);
  expect(await client.call('continue')).toContain('->#2     return n * 2');
  expect(await client.call('print', 'count')).toEqual(['<value> 21']);
  expect(await client.call('trace')).toEqual([
    'In double:',
    '->#2     return n * 2',
    'From top level:',
    expect.any(String),
  ]);
  expect(await client.call('continue')).toEqual(['<endsession>']);
  expect(toValue(await client.read())).toEqual(['21', 3]);
  await client.closed;
  expect(await other.call('MGET', 'n', 'added')).toEqual(['20', null]);
});

test("under YES a module's command that finds keys for itself sees them", async () => {
  const client = await (await launch()).connect();
  await client.call('TS.CREATE', 'series', 'LABELS', 'kind', 'heat');
  await client.call('SCRIPT', 'DEBUG', 'YES');
  await client.call('EVAL', "return redis.call('TS.QUERYINDEX', 'kind=heat')", 0);
  await client.call('continue');
  expect(toValue(await client.read())).toEqual(['series']);
});

test('under SYNC others wait, and what was written before an abort stays', async () => {
  const { client, other } = await debug('SYNC');
  const waiting = other.call('MGET', 'n', 'added');
  for (const command of ['step', 'step', 'abort']) await client.call(command);
  expect(await waiting).toEqual(['21', null]);
});

test('a script whose debugger hangs up runs to its end', async () => {
  const { client, other } = await debug('SYNC');
  client.close();
  expect(await other.call('GET', 'added')).toBe('42');
});
