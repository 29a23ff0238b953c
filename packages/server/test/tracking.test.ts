import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const invalidation = (...keys) =>
  `>2 $10 invalidate *${keys.length} ${keys.map((key) => `$${key.length} ${key}`).join(' ')}`;

async function startTracking(options, settings = {}) {
  const server = await startInProcess({ settings });
  const [client, writer] = [server.connect(), server.connect()];
  await client.send('HELLO 3', `CLIENT TRACKING ON ${options}`.trim());
  return { ...server, client, writer };
}

test.each([
  { options: '', reads: ['GET a'], want: invalidation('a') },
  { options: '', reads: ['MULTI', 'EXISTS b', 'EXEC', 'SET a 0'], want: invalidation('b') },
  { options: 'OPTIN', reads: ['CLIENT CACHING YES', 'GET a', 'GET b'], want: invalidation('a') },
  { options: 'OPTOUT', reads: ['CLIENT CACHING NO', 'GET a', 'GET b'], want: invalidation('b') },
  { options: 'OPTOUT', reads: ['CLIENT CACHING NO', 'GET', 'GET a'], want: invalidation('a') },
  {
    options: 'OPTIN',
    reads: ['CLIENT CACHING YES', 'MULTI', 'GET a', 'GET b', 'EXEC'],
    want: `${invalidation('a')} ${invalidation('b')}`,
  },
  { options: 'BCAST', reads: ['PING'], want: invalidation('a', 'b') },
  { options: 'BCAST PREFIX b PREFIX c', reads: ['GET a'], want: invalidation('b') },
  { options: '', reads: ['GET a', 'CLIENT TRACKING OFF'], want: '' },
])('tracking $options after $reads', async ({ options, reads, want }) => {
  const { client, writer } = await startTracking(options);
  await client.send(...reads);
  await writer.send('MSET a 1 b 1', 'MSET a 2 b 2');
  expect(await client.replies()).toBe(want);
});

test('every reader of a key is told, once', async () => {
  const { client, writer, connect } = await startTracking('');
  const second = connect();
  await client.send('GET a', 'GET a');
  await second.send('HELLO 3', 'CLIENT TRACKING ON', 'GET a', 'GET a');
  expect(await writer.send('INFO stats', 'SET a 1')).toContain('tracking_total_keys:1 tracking_total_items:2');
  expect([await client.replies(), await second.replies()]).toEqual([invalidation('a'), invalidation('a')]);
});

test("an invalidation by the client's own command follows the reply", async () => {
  const { client } = await startTracking('');
  await client.send('GET a', 'MULTI', 'SET a 1', 'PING');
  expect(await client.send('EXEC')).toBe(`*2 +OK +PONG ${invalidation('a')}`);
});

test.each(['NOLOOP', 'NOLOOP BCAST'])('%s hides own writes, but not expiry', async (options) => {
  const { client, clock, keyspace } = await startTracking(options);
  keyspace.expiry.isActive = false;
  expect(await client.send('GET a', 'SET a 1 PX 10', 'GET a')).toBe('_ +OK $1 1');
  await clock.advance(20);
  expect(await client.send('GET a')).toBe(`_ ${invalidation('a')}`);
});

test.each(['FLUSHALL', 'SWAPDB 0 1'])('%s invalidates everything, in one message', async (command) => {
  const { client, writer } = await startTracking('');
  await writer.send(command);
  expect(await client.replies()).toBe('>2 $10 invalidate _');
});

test('a RESP2 subscriber can take the messages, and its loss is reported', async () => {
  const { client, writer, connect } = await startTracking('');
  const subscriber = connect();
  const id = (await subscriber.send('CLIENT ID')).slice(1);
  await subscriber.send('SUBSCRIBE __redis__:invalidate');
  await client.send(`CLIENT TRACKING ON REDIRECT ${id}`, 'MGET a b');
  await writer.send('SET a 1');
  expect(await subscriber.replies()).toBe('*3 $7 message $20 __redis__:invalidate *1 $1 a');
  await writer.send(`CLIENT KILL ID ${id}`, 'SET b 1');
  expect(await client.replies()).toBe(`>2 $21 tracking-redir-broken :${id}`);
});

test('a redirect is broken as soon as its target has quit', async () => {
  const { client, writer, connect } = await startTracking('');
  const target = connect();
  const id = (await target.send('CLIENT ID')).slice(1);
  await client.send(`CLIENT TRACKING ON REDIRECT ${id}`, 'GET a');
  await Promise.all([target.send('QUIT'), writer.send('SET a 1')]);
  expect(await client.replies()).toBe(`>2 $21 tracking-redir-broken :${id}`);
});

test('the table keeps to its limit by invalidating keys', async () => {
  const { client, writer } = await startTracking('', { 'tracking-table-max-keys': 10 });
  const replies = await client.send(['MGET', ...Array.from({ length: 500 }, (_, i) => `key${i}`)]);
  expect(replies.match(/invalidate/g)).toHaveLength(490);
  expect(await writer.send('INFO stats')).toContain('tracking_total_keys:10 ');
});

test("a client's prefixes may not overlap", async () => {
  const { client } = await startTracking('BCAST PREFIX ab');
  expect(await client.send('CLIENT TRACKING ON BCAST PREFIX x PREFIX a')).toMatch(
    /'a' overlaps with an existing prefix 'ab'/,
  );
  expect(await client.send('CLIENT TRACKING ON BCAST PREFIX xy PREFIX q PREFIX x')).toMatch(
    /'xy' overlaps with another/,
  );
});

test('writes are not followed once nobody tracks', async () => {
  const { client, keyspace } = await startTracking('');
  await client.send('GET a', 'RESET');
  expect(keyspace.keyModified.isHeard).toBe(false);
});
