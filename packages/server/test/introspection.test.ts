import { LatencyMonitor } from '@cinnabar/kernel';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

async function monitored(settings = {}) {
  const server = await startInProcess({ settings });
  const [monitor, client] = [server.connect(), server.connect()];
  await monitor.send('monitor');
  const shown = async () => (await monitor.replies()).split(/ ?\+\d+\.\d{6} /).slice(1);
  return { ...server, monitor, client, shown };
}

test('MONITOR shows what runs, when it runs, and stops at RESET', async () => {
  const { client, monitor, shown } = await monitored();
  await client.send('select 1', 'multi', ['set', 'k', '"\n\xff'], 'exec', 'config get hz', 'nonesuch');
  const commands = ['"select" "1"', '"multi"', '"set" "k" "\\"\\n\\xff"', '"exec"'];
  expect(await shown()).toEqual(commands.map((command) => `[1 127.0.0.1:1] ${command}`));

  const long = 'ab'.repeat(50_000);
  await client.send(['echo', long]);
  expect(await shown()).toEqual([`[1 127.0.0.1:1] "echo" "${long}"`]);
  expect(await monitor.send('reset')).toBe('+RESET');
  await client.send('ping');
  expect(await shown()).toEqual([]);
});

test.each([
  'auth hunter2',
  'auth alice hunter2',
  'auth alice hunter2 extra',
  'hello 3 setname auth auth alice hunter2',
  'hello 9 auth hunter2',
  'acl setuser alice >hunter2',
  'config set hz 10 requirepass hunter2',
  'config set hz requirepass hunter2',
  'config set requirepas hunter2',
])('neither MONITOR nor SLOWLOG shows the password of %s', async (request) => {
  const { client, shown } = await monitored({ 'slowlog-log-slower-than': 0 });
  await client.send(request);
  const seen = `${await client.send('slowlog get')} ${await shown()}`;
  expect(seen).toContain('(redacted)');
  expect(seen).not.toContain('hunter2');
});

test('the slow log keeps the latest entries, shortened', async () => {
  const limits = { 'slowlog-max-len': 2, 'slowlog-entry-max-argc': 3, 'slowlog-entry-max-string-len': 4 };
  const client = (await startInProcess({ settings: { 'slowlog-log-slower-than': 0, ...limits } })).connect();
  await client.send('ping', 'ping', 'ping', 'get a', 'mget abcdef b c');
  const log = await client.send('slowlog get -1');
  expect(log.match(/(?<=\*6 :)\d+/g)).toEqual(['4', '3']);
  expect(log).toContain('*3 $4 mget $22 abcd... (2 more bytes) $22 ... (2 more arguments)');
});

test.each([1, 256, 257, 258, 800])('a histogram of samples counts %i calls as that many', async (calls) => {
  const client = (await startInProcess()).connect();
  await client.send(...Array(calls).fill('get k'));
  expect(await client.send('latency histogram get')).toMatch(new RegExp(`calls :${calls} .* :${calls}$`));
});

test('percentiles follow the durations of the calls', async () => {
  const { kernel, connect } = await startInProcess();
  const call = { command: kernel.commands.find('keys') };
  for (let micros = 1; micros <= 1000; micros++) kernel.dispatcher.executor.timed.emit(call, micros / 1000, 1);
  expect(await connect().send('info latencystats')).toContain('keys:p50=507.904,p99=999.424,p99.9=999.424');
});

test('LATENCY keeps the worst spike of each second, from the threshold up', async () => {
  const { kernel, clock, connect } = await startInProcess({ settings: { 'latency-monitor-threshold': 5000 } });
  const [client, latency] = [connect(), kernel.get(LatencyMonitor)];
  for (const ms of [6000, 9000, 7000]) latency.record('aof-write', ms);
  await clock.advance(2000);
  for (const ms of [5000, 4999]) latency.record('aof-write', ms);
  expect(await client.send('latency history aof-write')).toBe('*2 *2 :1800000000 :9000 *2 :1800000002 :5000');
  expect(await client.send('latency latest')).toBe('*1 *4 $9 aof-write :1800000002 :5000 :9000');
  expect(await client.send('latency graph aof-write')).toContain('# \n| \n| \n|#\n  \n20\nss');
  expect(await client.send('latency doctor')).toContain('aof-write: 2 latency spikes in 2s (average 7000 ms');
  expect(await client.send('latency reset', 'latency latest')).toBe(':1 *0');
});

const withDebug = (settings = {}) => startInProcess({ settings: { 'enable-debug-command': 'yes', ...settings } });

test('DEBUG PAUSE-CRON holds off housekeeping', async () => {
  const { clock, connect } = await withDebug({ timeout: 1 });
  const idle = connect();
  await connect().send('debug pause-cron 1');
  await clock.advance(5000);
  expect(idle.stream.destroyed).toBe(false);
  await connect().send('debug pause-cron 0');
  await clock.advance(1000);
  expect(idle.stream.destroyed).toBe(true);
});

test('DEBUG REPLICATE reaches the effect stream alone, and DEBUG PANIC stops the server', async () => {
  const { kernel, connect, recordEffects } = await withDebug();
  const [client, effects] = [connect(), recordEffects()];
  expect(await client.send('debug replicate set k v', 'exists k', 'debug error OOPS')).toBe('+OK :0 -OOPS');
  expect(effects()).toEqual(['SELECT 0', 'set k v']);
  await client.send('debug panic');
  expect((await kernel.lifecycle.stopped).message).toBe('DEBUG PANIC was called');
});

test('MONITOR shows a blocked command once, when it arrives', async () => {
  const { client, connect, shown } = await monitored();
  await client.send('blpop jobs 0');
  await connect().send('rpush jobs one');
  expect((await shown()).map((line) => line.split('"')[1])).toEqual(['blpop', 'rpush']);
});
