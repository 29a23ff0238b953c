/** The stated limits that no setting moves. */
import { LatencyMonitor } from '@cinnabar/kernel';
import { expect, test } from 'vitest';
import { startWithFiles } from './files.ts';
import { startInProcess } from './in-process.ts';

/** Takes up addresses with segments that are full and have no memory behind them. */
function occupySegments({ arena }, from, to) {
  for (let number = from; number < to; number++) arena.mount(number, { number, findRun: () => -1 }, new ArrayBuffer(0));
}

test('from 28 GiB of addresses on, data is refused until some is freed, and high addresses work like low ones', async () => {
  const { connect, keyspace } = await startInProcess();
  const client = connect();
  occupySegments(keyspace, 1, 895);
  const writes = ['SET k v PX 1000', 'RPUSH list a', 'HSET hash f v', 'ZADD zset 1 m', 'XADD stream 1 f v'];
  expect(await client.send(...writes)).toBe('+OK :1 :1 :1 $3 1-0');
  expect(await client.send(`SETRANGE big ${2 ** 25} x`, 'SET more v')).toMatch(/^:\d+ -OOM /);
  expect(await client.send('GET k', 'LPOP list', 'DEL big', 'SET more v')).toBe('$1 v $1 a :1 +OK');
});

test("a client's name is refused before CLIENT LIST could outgrow a string", async () => {
  const { connect } = await startInProcess();
  const client = connect();
  expect(await client.send(`CLIENT SETNAME ${'x'.repeat(4097)}`)).toMatch(/^-ERR Client names cannot be longer/);
  const id = (await client.send('CLIENT ID')).slice(1);
  expect((await client.send(`CLIENT LIST ID ${id} ${id}`)).match(/\bid=/g)).toHaveLength(1);
});

test('expiry and eviction are timed for LATENCY', async () => {
  const { connect, clock, kernel } = await startInProcess({ settings: { 'maxmemory-policy': 'allkeys-lru' } });
  const latency = kernel.get(LatencyMonitor);
  latency.thresholdMs = 0;
  await connect().send('SET k v PX 10');
  await clock.advance(100);
  await connect().send('CONFIG SET maxmemory 1mb', 'SETRANGE big 2000000 x', 'PING');
  expect([...latency.events.keys()].sort()).toEqual(['eviction-cycle', 'expire-cycle']);
});

test('a script that outgrows the effect stream gets an error, and what it did write is passed on', async () => {
  const { connect, kernel, recordEffects } = await startInProcess();
  const [client, effects] = [connect(), recordEffects()];
  kernel.effects.mostPendingBytes = 100_000;
  const script = "for i = 1, 100 do redis.call('APPEND', 'k', string.rep('x', 10000)) end";
  expect(await client.send(['EVAL', script, 0], 'STRLEN k')).toMatch(/^-OOM One script.* :100000$/);
  expect(effects().filter((effect) => effect.startsWith('APPEND'))).toHaveLength(10);
  expect(await client.send(...Array(20).fill(`SET k ${'x'.repeat(10_000)}`))).not.toContain('OOM');
});

test('a snapshot that would exhaust the addresses is refused, and the data stays', async () => {
  const { connect, keyspace } = await startWithFiles({ settings: { 'enable-debug-command': 'yes' } });
  const client = connect();
  await client.send('SET k v');
  occupySegments(keyspace, 2, 961);
  const reply = await client.send('DEBUG RELOAD', 'GET k');
  expect(reply + (await client.replies())).toMatch(/^-ERR Error trying to load.* \$1 v$/);
});
