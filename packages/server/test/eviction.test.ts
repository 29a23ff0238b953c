import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const VALUE = 'v'.repeat(200);
const names = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}:${i}`);
const setAll = (keys, options = '') => keys.map((key) => `SET ${key} ${VALUE}${options}`);
const countOf = async (client, keys) => Number((await client.send(['EXISTS', ...keys])).slice(1));

/** A server whose limit is just what `fill` has used. */
async function fullServer(policy, fill) {
  const server = await startInProcess({ settings: { 'maxmemory-policy': policy } });
  const client = server.connect();
  await fill(client, server.clock);
  const limit = server.keyspace.usedBytes;
  await client.send(`CONFIG SET maxmemory ${limit}`);
  return { ...server, client, limit };
}

test.each(['allkeys-lru', 'allkeys-lfu', 'volatile-lru', 'volatile-lfu'])(
  '%s keeps the keys in use',
  async (policy) => {
    const [hot, cold] = [names('hot', 300), names('cold', 1700)];
    const { client, keyspace, limit } = await fullServer(policy, async (client, clock) => {
      await client.send(...setAll([...hot, ...cold], ' EX 1000'));
      await clock.advance(5000);
      await client.send(['TOUCH', ...hot], ['TOUCH', ...hot]);
    });
    await client.send(...setAll(names('new', 500), ' EX 1000'), 'PING');
    expect(keyspace.usedBytes).toBeLessThanOrEqual(limit);
    expect(await countOf(client, hot)).toBe(300);
  },
);

test.each(['volatile-lru', 'volatile-lfu', 'volatile-random', 'volatile-ttl', 'noeviction'])(
  '%s never evicts a key without a TTL, and then refuses only what adds data',
  async (policy) => {
    const lasting = names('lasting', 300);
    const { client } = await fullServer(policy, (client) =>
      client.send(...setAll(lasting), ...setAll(names('ttl', 50), ' EX 9')),
    );
    await client.send(...setAll(names('new', 100)));
    expect(await countOf(client, lasting)).toBe(300);
    expect(await client.send('APPEND k v')).toMatch(/^-OOM/);
    expect(await client.send('MULTI', 'GET k', 'EXEC')).toMatch(/^\+OK -OOM .* -EXECABORT/);
    expect(await client.send(['DEL', ...lasting], 'SET k v')).toBe(':300 +OK');
  },
);

test('volatile-ttl evicts the keys that would expire soonest', async () => {
  const late = names('late', 500);
  const { client } = await fullServer('volatile-ttl', (client) =>
    client.send(...setAll(late, ' EX 9000'), ...setAll(names('soon', 1500), ' EX 100')),
  );
  await client.send(...setAll(names('new', 500)));
  expect(await countOf(client, late)).toBe(500);
});

test('an eviction is a DEL of its own in the effect stream, in any database', async () => {
  const { client, recordEffects } = await fullServer('allkeys-random', (client) =>
    client.send('SELECT 5', `SET old ${VALUE}`),
  );
  const effects = recordEffects();
  await client.send('SELECT 0', 'CONFIG SET maxmemory 1', 'PING');
  expect(effects()).toEqual(['SELECT 5', 'DEL old']);
});

test('OBJECT shows idle time or frequency, and NO-TOUCH leaves them alone', async () => {
  const { connect, clock } = await startInProcess({ settings: { 'lfu-log-factor': 0 } });
  const client = connect();
  await client.send('SET k v', 'CLIENT NO-TOUCH ON');
  await clock.advance(7000);
  expect(await client.send('STRLEN k', 'OBJECT IDLETIME k', 'TOUCH k', 'OBJECT IDLETIME k')).toBe(':1 :7 :1 :0');
  await client.send('RESET', 'CONFIG SET maxmemory-policy allkeys-lfu', 'SET f v', 'GET f', 'GET f');
  expect(await client.send('OBJECT FREQ f')).toBe(':7');
  await clock.advance(180_000);
  expect(await client.send('OBJECT FREQ f')).toBe(':4');
});

const UNFINISHED_REQUEST = `*2\r\n$4\r\nECHO\r\n$2000000\r\n${'x'.repeat(1_000_000)}`;

test('maxmemory-clients closes the client with the largest buffers, unless it is exempt', async () => {
  const { connect, clock } = await startInProcess({ settings: { 'maxmemory-clients': '3mb' } });
  const [exempt, large, small] = [connect(), connect(), connect()];
  await exempt.send('CLIENT NO-EVICT ON');
  for (const client of [exempt, large]) client.stream.push(UNFINISHED_REQUEST);
  await small.send('PING');
  await clock.advance(100);
  expect([exempt, large, small].map(({ stream }) => stream.destroyed)).toEqual([false, true, false]);
});

test.each([
  ['an unfinished request', UNFINISHED_REQUEST],
  ['a transaction', `MULTI\r\n${`ECHO ${'x'.repeat(50_000)}\r\n`.repeat(40)}`],
  ['what waits behind a blocked command', `BLPOP list 0\r\n${'PING\r\n'.repeat(200_000)}`],
])('%s counts as used memory until its client goes', async (_name, input) => {
  const { connect, keyspace } = await startInProcess();
  const [client, idleBytes] = [connect(), keyspace.usedBytes];
  client.stream.push(input);
  await client.replies();
  expect(keyspace.usedBytes - idleBytes).toBeGreaterThan(1_000_000);
  client.stream.destroy();
  await client.replies();
  expect(keyspace.usedBytes).toBe(idleBytes);
});

test.each([
  ['keys', '0', ':0'],
  ['the client and no key', '1mb', ':1'],
])('a client that holds more than maxmemory evicts %s under maxmemory-clients %s', async (_name, limit, keysLeft) => {
  const settings = { maxmemory: '1500kb', 'maxmemory-policy': 'allkeys-lru', 'maxmemory-clients': limit };
  const { connect } = await startInProcess({ settings });
  const [client, greedy] = [connect(), connect()];
  await client.send('SET k v');
  greedy.stream.push(UNFINISHED_REQUEST);
  await greedy.replies();
  expect(await client.send('DBSIZE')).toBe(keysLeft);
  expect(greedy.stream.destroyed).toBe(limit !== '0');
});

test('when values change size under the limit, spans are reclaimed and the keys that remain are whole', async () => {
  const textOf = (i, length) => String(i).padEnd(length, '.');
  const limit = 12 * 2 ** 20;
  const server = await startInProcess({ settings: { maxmemory: String(limit), 'maxmemory-policy': 'allkeys-random' } });
  const client = server.connect();
  const write = (prefix, count, length) =>
    client.send(
      ...names(prefix, count).flatMap((key, i) => [
        ...(i % 500 === 0 ? [`SELECT ${(i / 500) % 2}`] : []),
        `SET ${key} ${textOf(i, length)}${i % 3 ? '' : ' EX 100'}`,
      ]),
    );
  await write('old', 24_000, 450);
  await write('new', 9000, 900);
  expect(server.keyspace.arena.spanBytes).toBeLessThan(limit + 3 * 2 ** 20);

  const survivors = { lasting: 0, expiring: 0 };
  for (let first = 0; first < 24_000; first += 500) {
    await client.send(`SELECT ${(first / 500) % 2}`);
    const found = await client.send(['MGET', ...Array.from({ length: 500 }, (_, i) => `old:${first + i}`)]);
    for (const [text, i] of found.matchAll(/(\d+)\.+/g)) {
      expect(text).toBe(textOf(i, 450));
      survivors[i % 3 ? 'lasting' : 'expiring']++;
    }
  }
  expect(survivors.expiring).toBeGreaterThan(1000);
  await server.clock.advance(101_000);
  await expect.poll(() => client.send('INFO keyspace')).not.toMatch(/expires=[1-9]/);
});
