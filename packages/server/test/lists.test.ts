import { expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

async function start(settings = {}) {
  const server = await startInProcess({ settings });
  return { ...server, client: server.connect() };
}

test.each([
  ['LRANGE l -2 100', '*2 $1 b $1 a'],
  ['LRANGE l 3 1', '*0'],
  ['LINDEX l -3', '$1 7'],
  ['RPOP l 2', '*2 $1 a $1 b'],
  ['LPOP missing 1', '*-1'],
  ['LPOS l a RANK -1 COUNT 0', '*2 :4 :0'],
  ['LPOS l b RANK 2 MAXLEN 3', '$-1'],
  ['LSET l 5 x', '-ERR index out of range'],
  ['LMPOP 2 missing l RIGHT COUNT 1', '*2 $1 l *1 $1 a'],
  ['LMPOP 2 l LEFT', '-ERR syntax error'],
  ['LINSERT l AFTER nothing x', ':-1'],
  ['BLPOP l -1', '-ERR timeout is negative'],
])('%s gives %s in either encoding', async (command, want) => {
  for (const limit of [-2, 2]) {
    const { client } = await start({ 'list-max-listpack-size': limit });
    await client.send('RPUSH l a b 7 b a');
    expect(await client.send(command)).toBe(want);
  }
});

test('a list changes its encoding past the limit, and back at half of it', async () => {
  const { client } = await start({ 'list-max-listpack-size': 4 });
  const encodingAfter = async (command) => (await client.send(command, 'OBJECT ENCODING l')).split(' ').at(-1);
  expect(await encodingAfter('RPUSH l 1 2 3 4')).toBe('listpack');
  expect(await encodingAfter('RPUSH l 5')).toBe('quicklist');
  expect(await encodingAfter('RPOP l 2')).toBe('quicklist');
  expect(await encodingAfter('RPOP l')).toBe('listpack');
});

test('a list of more empty elements than a listpack can count keeps them all', async () => {
  const { client } = await start();
  expect(await client.send(['RPUSH', 'l', ...new Array(70_000).fill('')], 'LREM l 0 x', 'LLEN l')).toBe(
    ':70000 :0 :70000',
  );
});

test('a move to a key of another type loses nothing', async () => {
  const { client } = await start();
  await client.send('RPUSH l a', 'SET s v');
  expect(await client.send('LMOVE l s LEFT LEFT', 'LLEN l')).toMatch(/^-WRONGTYPE .* :1$/);
});

test('a long list is freed in the background, to the last byte', async () => {
  const { client, keyspace } = await start({ 'list-max-listpack-size': 1 });
  await client.send('SET other v');
  const before = keyspace.arena.usedBytes;
  await client.send(['RPUSH', 'l', ...new Array(5000).fill('x')], 'COPY l m', 'DEL l m');
  await keyspace.reclaimer.caughtUp();
  expect([keyspace.reclaimer.freedCount, keyspace.arena.usedBytes]).toEqual([2, before]);
});

test('waiting clients are served in order, and one that has left takes nothing', async () => {
  const { client, connect, recordEffects } = await start();
  const [gone, first, second, third] = [connect(), connect(), connect(), connect()];
  await gone.send('BLPOP l 0');
  await first.send('BRPOP other l l 0');
  await second.send('BLMPOP 0 1 l LEFT COUNT 5');
  await third.send('BLPOP l 0');
  gone.stream.destroy();
  await settle();
  const effects = recordEffects();
  expect(await client.send('RPUSH l a b c', 'EXISTS l')).toBe(':3 :0');
  expect(await first.replies()).toBe('*2 $1 l $1 c');
  expect(await second.replies()).toBe('*2 $1 l *2 $1 a $1 b');
  expect(await third.replies()).toBe('');
  expect(effects()).toEqual(['SELECT 0', 'RPUSH l a b c', 'RPOP l', 'LPOP l 2']);
});

test('a blocked move wakes whoever waits for its destination', async () => {
  const { client, connect, recordEffects } = await start();
  const [mover, taker] = [connect(), connect()];
  await mover.send('BLMOVE a b LEFT RIGHT 0');
  await taker.send('BLPOP b 0');
  const effects = recordEffects();
  await client.send('LPUSH a x');
  expect([await mover.replies(), await taker.replies()]).toEqual(['$1 x', '*2 $1 b $1 x']);
  expect(effects()).toEqual(['SELECT 0', 'LPUSH a x', 'LMOVE a b LEFT RIGHT', 'LPOP b']);
});

test('a wait outlasts a value of another type, and ends after a fraction of a second', async () => {
  const { client, connect, clock } = await start();
  const waiter = connect();
  await waiter.send('BLPOP l 0.25', 'PING');
  await client.send('SET l v');
  await clock.advance(249);
  expect(await waiter.replies()).toBe('');
  await clock.advance(2);
  expect(await waiter.replies()).toBe('*-1 +PONG');
  expect(await client.send('INFO clients')).toContain('total_blocking_keys:0');
});

test.each([['SWAPDB 0 1'], ['MOVE l 0'], ['COPY l l DB 0']])(
  'a list that arrives by %s ends a wait',
  async (command) => {
    const { client, connect } = await start();
    const waiter = connect();
    await waiter.send('BLPOP l 0');
    await client.send('SELECT 1', 'RPUSH l x', command);
    expect(await waiter.replies()).toBe('*2 $1 l $1 x');
  },
);

test.each(['RIGHT LEFT', 'LEFT LEFT'])(
  'LMOVE %s within a listpack that is over its limit converts it',
  async (ends) => {
    const client = (await startInProcess()).connect();
    expect(await client.send(`RPUSH l${' element'.repeat(1000)}`, 'OBJECT ENCODING l')).toBe(':1000 $8 listpack');
    expect(await client.send(`LMOVE l l ${ends}`, 'OBJECT ENCODING l')).toBe('$7 element $9 quicklist');
  },
);
