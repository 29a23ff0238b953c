import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const NOW = 1_800_000_000_000;
const entry = (id) => `*2 $${id.length} ${id} *2 $1 f $1 v`;
const oneEntry = (id) => `*1 *2 $1 s *1 ${entry(id)}`;

/** Entries 1-0 to 5-0, of which the group g has delivered the first three to alice and had 2-0 acknowledged. */
async function startWithStream() {
  const server = await startInProcess();
  const client = server.connect();
  const effects = server.recordEffects();
  await client.send(
    ...[1, 2, 3, 4, 5].map((ms) => `XADD s ${ms} f v`),
    'XGROUP CREATE s g 0',
    'XREADGROUP GROUP g alice COUNT 3 STREAMS s >',
    'XACK s g 2',
  );
  return { ...server, client, effects, setUp: effects() };
}

const claim = (consumer, ids, count) => `XCLAIM s g ${consumer} 0 ${ids} TIME ${NOW} RETRYCOUNT ${count} FORCE JUSTID`;

test.each([
  ['XADD s * f v', [`XADD s ${NOW}-0 f v`]],
  ['XADD s MAXLEN 2 5-* f v', ['XADD s 5-1 f v', 'XTRIM s MAXLEN 2']],
  ['XADD s MAXLEN ~ 2 6 f v', ['XADD s 6-0 f v']],
  ['XTRIM s MINID ~ 9', ['XTRIM s MAXLEN 0']],
  ['XTRIM s MAXLEN 2 DELREF', ['XACK s g 1-0 3-0', 'XTRIM s MAXLEN 2']],
  ['XTRIM s MAXLEN 0 ACKED', ['XDEL s 2-0', 'XTRIM s MAXLEN 4']],
  ['XDELEX s DELREF IDS 3 1 4 9', ['XACK s g 1-0', 'XDEL s 1-0 4-0']],
  ['XDELEX s ACKED IDS 2 1 4', []],
  ['XACKDEL s g ACKED IDS 2 1 2', ['XACK s g 1-0', 'XDEL s 1-0']],
  ['XREADGROUP GROUP g bob STREAMS s >', [claim('bob', '4-0 5-0', 1), 'XGROUP SETID s g 5-0 ENTRIESREAD 5']],
  ['XREADGROUP GROUP g bob NOACK STREAMS s >', ['XGROUP SETID s g 5-0 ENTRIESREAD 5', 'XGROUP CREATECONSUMER s g bob']],
  ['XCLAIM s g bob 0 1 2', [claim('bob', '1-0', 2)]],
  ['XCLAIM s g alice 9999 1 LASTID 4', ['XGROUP SETID s g 4-0 ENTRIESREAD 3']],
  ['XAUTOCLAIM s g bob 9999 0', ['XGROUP CREATECONSUMER s g bob']],
  ['XAUTOCLAIM s g bob 0 2 JUSTID', [claim('bob', '3-0', 1)]],
])('%s has effects that any server can repeat', async (command, expected) => {
  const { client, effects, setUp } = await startWithStream();
  await client.send(command);
  const stated = effects();
  expect(stated.filter((line) => line !== 'MULTI' && line !== 'EXEC')).toEqual(expected);

  const replica = (await startInProcess()).connect();
  await replica.send(...[...setUp, ...stated].filter((line) => line !== 'MULTI' && line !== 'EXEC'));
  const state = ['XRANGE s - +', 'XPENDING s g - + 9', 'XINFO GROUPS s'];
  expect(await replica.send(...state)).toBe(await client.send(...state));
});

test('a waiter outlasts changes that give it nothing, and INFO counts its keys until it is served', async () => {
  const server = await startInProcess();
  const [client, reader, popper] = [server.connect(), server.connect(), server.connect()];
  await client.send('XADD s 1 a b', 'XADD s 2 a b', 'XGROUP CREATE s g $');
  await popper.send('BLPOP l l other 0');
  await reader.send('XREADGROUP GROUP g bob BLOCK 0 STREAMS s >');
  await client.send('EXPIRE s 100', 'PERSIST s', 'XDEL s 1', 'XTRIM s MAXLEN 0', 'SADD l x');
  expect(await client.send('INFO clients')).toMatch(/total_blocking_keys:3\s+total_blocking_keys_on_nokey:1/);
  await client.send('XADD s 3 a b', 'DEL l', 'RPUSH l x');
  expect(await client.send('INFO clients')).toMatch(/total_blocking_keys:0\s+total_blocking_keys_on_nokey:0/);
});

test('"$" keeps meaning what it did when XREAD blocked', async () => {
  const { client, connect } = await startWithStream();
  const reader = connect();
  expect(await reader.send('XREAD BLOCK 0 STREAMS s $')).toBe('');
  await client.send('XDEL s 5');
  expect(await reader.replies()).toBe('');
  await client.send('XADD s 6 f v');
  expect(await reader.replies()).toBe(oneEntry('6-0'));
});

test('consumers that wait are served in turn, and the rest time out', async () => {
  const { client, connect, clock } = await startWithStream();
  await client.send('XGROUP SETID s g $');
  const [first, second] = [connect(), connect()];
  await first.send('XREADGROUP GROUP g first BLOCK 100 STREAMS s >');
  await second.send('XREADGROUP GROUP g second BLOCK 100 STREAMS s >');
  await client.send('XADD s 6 f v');
  expect([await first.replies(), await second.replies()]).toEqual([oneEntry('6-0'), '']);
  await clock.advance(100);
  expect(await second.replies()).toBe('*-1');
});

test.each([
  ['XGROUP DESTROY s g', '-NOGROUP'],
  ['DEL s', '-NOGROUP'],
  ['SET s text', '-WRONGTYPE'],
])('%s ends the wait of a consumer', async (command, error) => {
  const { client, connect } = await startWithStream();
  const reader = connect();
  await reader.send('XGROUP SETID s g $', 'XREADGROUP GROUP g bob BLOCK 0 STREAMS s >');
  await client.send(command);
  expect(await reader.replies()).toContain(error);
});

test('an entry can be claimed once it has been idle, and a deleted one is dropped', async () => {
  const { client, clock } = await startWithStream();
  expect(await client.send('XAUTOCLAIM s g bob 50 0')).toBe('*3 $3 0-0 *0 *0');
  await clock.advance(50);
  expect(await client.send('XDEL s 1', 'XAUTOCLAIM s g bob 50 0')).toBe(`:1 *3 $3 0-0 *1 ${entry('3-0')} *1 $3 1-0`);
  expect(await client.send('XPENDING s g - + 9')).toBe('*1 *4 $3 3-0 $3 bob :0 :2');
});

test('deleting a stream and its copy frees all that they held', async () => {
  const { client, keyspace } = await startWithStream();
  await client.send('RENAME s kept', 'DEL kept');
  const before = keyspace.arena.usedBytes;
  await client.send(...new Array(300).fill('XADD s * f v'), 'XGROUP CREATE s g 0', 'XREADGROUP GROUP g c STREAMS s >');
  await client.send('COPY s copy', 'DEL s copy');
  await keyspace.reclaimer.caughtUp();
  expect(keyspace.arena.usedBytes).toBe(before);
});
