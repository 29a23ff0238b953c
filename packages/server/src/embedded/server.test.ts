import { defineModule, defineType } from '@cinnabar/modules/api';
import { RespClient } from '@cinnabar/net';
import { toPlainReply } from '@cinnabar/resp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../../test-e2e/support/index.ts';
import { startServer } from './server.ts';

async function start(options) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  return server;
}

function connect({ host, port }, onPush) {
  const client = new RespClient({ address: { host, port }, onPush });
  onTestFinished(() => client.close());
  return client;
}

test('call takes and gives plain values, with no password', async () => {
  const server = await start({ password: 'p@ss' });
  expect(server.url).toBe(`redis://:p%40ss@127.0.0.1:${server.port}`);
  await expect(connect(server).call('GET', 'k')).rejects.toThrow('NOAUTH');
  expect(await server.call('RPUSH', 'é', 'ü', 1.5, 2n ** 60n, Uint8Array.of(255))).toBe(4);
  expect(await server.call('LRANGE', 'é', 0, 2)).toEqual(['ü', '1.5', String(2n ** 60n)]);
  expect(await server.callBuffer('RPOP', 'é', 1)).toEqual([Buffer.of(255)]);
  await expect(server.call('GET', 'é')).rejects.toThrow('WRONGTYPE');
  await expect(server.call('SET', 'k', undefined)).rejects.toThrow(TypeError);
  await expect(server.call('subscribe', 'c')).rejects.toThrow('SUBSCRIBE needs a client of its own');
  expect(await server.call('QUIT')).toBe('OK');
  expect(await server.call('GET', 'k')).toBe(null);
});

test('calls made together keep their order, and their replies outlive later ones', async () => {
  const server = await start();
  const values = [10, 70_000, 3, 2 ** 20, 50_000].map((length, i) => Buffer.alloc(length, `é${i}`));
  const calls = values.flatMap((value) => [server.callBuffer('SET', 'k', value), server.callBuffer('GET', 'k')]);
  const replies = await Promise.all(calls);
  await server.call('MGET', 'k', 'k');
  for (const text of ['e'.repeat(5000), 'é'.repeat(5000)]) expect(await server.call('ECHO', text)).toBe(text);
  expect(values.map((value, i) => value.equals(replies[2 * i + 1]))).toEqual(values.map(() => true));
});

test('a loop of calls lets other clients in', async () => {
  const server = await start();
  const written = connect(server).call('SET', 'done', 1);
  for (let tries = 0; (await server.call('GET', 'done')) === null; tries++) expect(tries).toBeLessThan(100_000);
  expect(await written).toBe('OK');
});

test('closing rejects what is waiting, and what comes later', async () => {
  const server = await startServer();
  const blocked = expect(server.call('BLPOP', 'list', 0)).rejects.toThrow('closed');
  await server[Symbol.asyncDispose]();
  await blocked;
  await expect(server.call('PING')).rejects.toThrow('is not running');
  await expect(server.snapshot()).rejects.toThrow('is not running');
  await server.close();
});

test.each([undefined, 1_800_000_000_003])('advance expires and times out, with frozenAt %s', async (frozenAt) => {
  const server = await start({ frozenAt, config: { 'notify-keyspace-events': 'Exh' } });
  const events = [];
  const listener = connect(server, (push) => events.push(toPlainReply(push).slice(2).join(' ')));
  await server.call('SET', 'key', 'v', 'EX', 3600);
  await server.call('SET', 'later', 'v', 'EX', 7200);
  await server.call('HSETEX', 'hash', 'EX', 3600, 'FIELDS', 1, 'f', 'v');
  await listener.send(['PSUBSCRIBE', '__keyevent@0__:*expired']);
  const blocked = connect(server).call('BLPOP', 'list', 3000);
  await expect.poll(() => server.call('INFO', 'clients')).toContain('blocked_clients:1');

  await server.clock.advance(frozenAt ? 3_600_001 : 3_600_000);
  expect(await server.call('DBSIZE')).toBe(1);
  expect(await blocked).toBe(null);
  await expect.poll(() => events.sort()).toEqual(['__keyevent@0__:expired key', '__keyevent@0__:hexpired hash']);
});

test('a frozen clock moves only by hand, and is exact to the millisecond', async () => {
  const server = await start({ frozenAt: new Date(1_800_000_000_000) });
  for (let ms = 1; ms <= 40; ms++) await server.call('SET', `k${ms}`, 'v', 'PX', ms);
  for (let ms = 1; ms <= 41; ms++) {
    await server.clock.advance(1);
    expect(await server.call('DBSIZE')).toBe(41 - ms);
  }
  expect(await server.call('TIME')).toEqual(['1800000000', '41000']);
  await expect(server.clock.advance(-1)).rejects.toThrow(RangeError);
});

test('reset puts back all but the connections', async () => {
  const server = await start({ frozenAt: 1000, config: { maxmemory: '10mb' } });
  const client = connect(server);
  await client.call('SET', 'k', 'v');
  await client.call('CONFIG', 'SET', 'maxmemory', 0, 'notify-keyspace-events', 'KEA');
  await client.call('FUNCTION', 'LOAD', "#!lua name=a\nredis.register_function('f', function() end)");
  await server.call('SELECT', 1);
  await server.call('MULTI');
  await server.clock.advance(5000);
  await server.reset();
  expect(server.clock.now()).toBe(1000);
  expect([await client.call('DBSIZE'), await client.call('FUNCTION', 'LIST')]).toEqual([0, []]);
  expect(await server.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '10485760']);
  expect(await server.call('CONFIG', 'GET', 'notify-keyspace-events')).toEqual(['notify-keyspace-events', '']);
});

test('reset ends a pause and replication, and keys age from the time that it has gone back to', async () => {
  const [master, server] = [await start(), await start({ frozenAt: 1_800_000_000_000 })];
  await server.clock.advance(86_400_000);
  await server.call('REPLICAOF', master.host, master.port);
  await server.call('CLIENT', 'PAUSE', 100);
  await server.reset();
  await server.call('SET', 'k', 'v');
  await server.clock.advance(5000);
  expect(await server.call('OBJECT', 'IDLETIME', 'k')).toBe(5);
});

test('a value that its module cannot save fails the snapshot, and the server goes on', async () => {
  const type = defineType({ name: 'frail', version: 1, save: () => JSON.parse(''), load: () => ({}), size: () => 8 });
  const run = (call) => Number(call.create(type, call.args.bytes(), {}) !== undefined);
  const make = { summary: 'Makes one.', arity: 2, access: 'grow', keys: { first: 1 }, run };
  const server = await start({ modules: [defineModule({ name: 'frail', types: [type], commands: { make } })] });
  await server.call('MAKE', 'k');
  await expect(server.snapshot()).rejects.toThrow("the type 'frail' could not be saved");
  expect(await server.call('DBSIZE')).toBe(1);
});

test('a snapshot restores many times, on any server, and a damaged one changes nothing', async () => {
  const [first, second] = [await start(), await start()];
  await first.call('XADD', 'stream', '1-1', 'f', 'v');
  await first.call('SET', 'k', 'v', 'EX', 100);
  const fixture = await first.snapshot();
  for (const server of [first, second, first]) {
    await server.call('SET', 'extra', 1);
    await server.restore(fixture);
    expect((await server.call('KEYS', '*')).sort()).toEqual(['k', 'stream']);
    expect(await server.call('TTL', 'k')).toBeGreaterThan(0);
  }
  await expect(second.restore(fixture.subarray(0, -12))).rejects.toThrow();
  expect(await second.call('DBSIZE')).toBe(2);
});

test('it keeps its own time while the test fakes timers', async () => {
  const startMs = Date.now();
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const server = await start();
  expect(server.clock.now()).toBeGreaterThanOrEqual(startMs);
  expect(await connect(server).call('BLPOP', 'list', '0.01')).toBe(null);
  await server.clock.advance(1);
  await server.close();
});

test('reset lets earlier calls finish, and clears the logs', async () => {
  const server = await start({ config: { 'enable-debug-command': 'yes' } });
  await server.call('CONFIG', 'SET', 'latency-monitor-threshold', 1);
  await server.call('DEBUG', 'SLEEP', 0.002);
  await expect(server.call('AUTH', 'nobody', 'wrong')).rejects.toThrow('WRONGPASS');
  const written = server.call('SET', 'k', 'v');
  await server.reset();
  expect([await written, await server.call('DBSIZE'), await server.call('ACL', 'LOG')]).toEqual(['OK', 0, []]);
  expect(await server.call('LATENCY', 'LATEST')).toEqual([]);
});

test.each([{ 'min-replicas-to-write': 1 }, { 'rename-command': 'FLUSHALL ""' }])(
  'reset works with %o',
  async (config) => {
    const [source, server] = [await start(), await start({ config })];
    await source.call('SET', 'k', 'v');
    await server.restore(await source.snapshot());
    await server.reset();
    expect(await server.call('DBSIZE')).toBe(0);
  },
);

test.each(['reset', 'snapshot', 'restore'])(
  '%s rejects while a script is overdue, and changes nothing',
  async (method) => {
    const server = await start({ frozenAt: 0, config: { 'busy-reply-threshold': 1 } });
    const fixture = await server.snapshot();
    await server.clock.advance(5);
    const script = expect(connect(server).call('EVAL', 'while true do end', 0)).rejects.toThrow('killed');
    await expect.poll(() => server.call('PING').catch(String)).toContain('BUSY');
    await expect(server[method](fixture)).rejects.toThrow('BUSY');
    await server.call('SCRIPT', 'KILL');
    await script;
    expect(server.clock.now()).toBe(5);
  },
);

test.each(['reset', 'restore'])('after %s, a watch has failed and a blocked client still waits', async (method) => {
  const server = await start();
  const fixture = await server.snapshot();
  const watcher = connect(server);
  await server.call('SET', 'k', 'v');
  await watcher.call('WATCH', 'k');
  await watcher.call('MULTI');
  const job = connect(server).call('BLPOP', 'jobs', 0);
  await expect.poll(() => server.call('INFO', 'clients')).toContain('blocked_clients:1');
  await server[method](fixture);
  expect(await watcher.call('EXEC')).toBe(null);
  await server.call('RPUSH', 'jobs', 'a');
  expect(await job).toEqual(['jobs', 'a']);
});

test('restore resolves once the search indexes are whole', async () => {
  const server = await start();
  await server.call('FT.CREATE', 'index', 'SCHEMA', 'text', 'TEXT');
  await server.call('EVAL', "for i = 1, 5000 do redis.call('HSET', i, 'text', 'word') end", 0);
  await server.restore(await server.snapshot());
  expect(await server.call('FT.SEARCH', 'index', 'word', 'LIMIT', 0, 0)).toEqual([5000]);
});

test('restore reaches replicas, and is refused on one', async () => {
  const master = await start({ config: { 'repl-diskless-sync-delay': 0 } });
  await master.call('SET', 'kept', 1);
  const fixture = await master.snapshot();
  const replica = await start({ config: { replicaof: `${master.host} ${master.port}` } });
  const keys = () => replica.call('KEYS', '*').catch(String);
  await master.call('RENAME', 'kept', 'later');
  await expect.poll(keys, { timeout: 10_000 }).toEqual(['later']);
  await expect(replica.restore(fixture)).rejects.toThrow('replica');
  await expect(replica.reset()).rejects.toThrow('replica');
  await master.restore(fixture);
  await expect.poll(keys, { timeout: 10_000 }).toEqual(['kept']);
});

/** Of so many keys that loading it takes several turns. */
async function largeSnapshot() {
  const server = await start();
  await server.call('EVAL', "for i = 1, 20000 do redis.call('SET', i, i) end", 0);
  return server.snapshot();
}

test('restores that overlap take effect in the order of their calls', async () => {
  const server = await start();
  const [large, empty] = [await largeSnapshot(), await server.snapshot()];
  await Promise.all([server.restore(large), server.restore(empty)]);
  expect(await server.call('DBSIZE')).toBe(0);
});

test('restore rejects if the server stops meanwhile', async () => {
  const server = await start();
  const restored = expect(server.restore(await largeSnapshot())).rejects.toThrow(/stopped|not running/);
  for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
  await server.kill();
  await restored;
});

test('restore resolves once the AOF holds the new data', async () => {
  const config = { dir: temporaryFolder(), appendonly: true };
  const server = await start({ config, frozenAt: 0 });
  await server.restore(await largeSnapshot());
  await server.close();
  expect(await (await start({ config })).call('DBSIZE')).toBe(20000);
});
