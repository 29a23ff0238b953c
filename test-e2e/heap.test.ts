/** Running out of Node's heap would end the process. */

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, launch, launchForFile, toWire } from './support/index.ts';

const server = await launchForFile({ env: { NODE_OPTIONS: '--max-old-space-size=48' }, args: ['--save', ''] });
const scriptOf = (start, statementCount) => `local n = ${start} ${'n = n + 1 '.repeat(statementCount)} return n`;

test('a script too large to compile is refused', async () => {
  const client = await server.connect();
  await expect(client.call('EVAL', scriptOf(0, 40_000), 0)).rejects.toThrow('not enough memory');
  expect(await client.call('EVAL', scriptOf(0, 1), 0)).toBe(1);
});

const LONG_LIST = "('x'):rep(7000):byte(1, -1)";

test.each([
  ['a tree of many tokens', `local a ${'a=1 '.repeat(300_000)}`],
  ['a string of many pieces', `return "${"'".repeat(1_600_000)}"`],
  ['long lists of arguments', `local function f(...) return 1 + f(...) end f(${LONG_LIST})`],
  ['tables that end with a long list', `local t = {} for i = 1, 1e5 do t[i] = {x = 1, ${LONG_LIST}} end`],
  ['instances of cjson', 'local t = {} for i = 1, 1e6 do t[i] = cjson.new() end'],
  ['its ARGV', 'return #ARGV', ...Array(60).fill(Buffer.alloc(900_000))],
])('a script that would fill the heap with %s gets an error', async (_name, source, ...args) => {
  const client = await server.connect();
  await expect(client.call('EVAL', source, 0, ...args)).rejects.toThrow('not enough memory');
});

test('a key too large for the debugger to copy fails only the command that uses it', async () => {
  const client = await server.connect();
  await client.call('CONFIG', 'SET', 'rdbcompression', 'no');
  await client.call('SETRANGE', 'large', 30e6, 'x');
  await client.call('SCRIPT', 'DEBUG', 'YES');
  await client.call('EVAL', "return redis.call('STRLEN', 'large')", 0);
  await client.call('continue');
  expect(toWire(await client.read())).toContain('cannot copy a key');
  expect(await (await server.connect()).call('DEL', 'large')).toBe(1);
});

test('SCRIPT LOAD is refused once the heap is full, and the loaded scripts still run', async () => {
  const client = await server.connect();
  const sha = await client.call('SCRIPT', 'LOAD', "for i = 1, 1000 do string.rep('x', 1e4) end return 1");
  const load = async () => {
    for (let i = 0; i < 10_000; i++) await client.call('SCRIPT', 'LOAD', scriptOf(i, 200));
  };
  await expect(load()).rejects.toThrow('not enough memory');
  expect(await client.call('EVALSHA', sha, 0)).toBe(1);
  await client.call('SCRIPT', 'FLUSH');
  expect(await client.call('EVAL', scriptOf(0, 200), 0)).toBe(200);
});

test('SORT ALPHA in a locale takes more text than the heap holds', async () => {
  const client = await server.connect();
  await client.call('CONFIG', 'SET', 'locale-collate', 'en_US.UTF-8');
  const padding = 'x'.repeat(1e5);
  for (let i = 0; i < 600; i++) await client.call('RPUSH', 'list', `${i === 300 ? 'a' : 'B'}${i}${padding}`);
  expect(await client.call('SORT', 'list', 'ALPHA', 'LIMIT', 0, 1)).toEqual([`a300${padding}`]);
});

const withHeap = (megabytes, options) =>
  launch({ env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}` }, ...options });

/** Sends `commandOf(i)` until one is refused, and returns the error. */
async function repeatUntilRefused(client, commandOf) {
  for (let first = 0; first < 2e6; first += 5000) {
    const replies = await client.pipeline(Array.from({ length: 5000 }, (_, i) => commandOf(first + i)));
    const refusal = replies.find(({ type }) => type === 'error');
    if (refusal) return refusal.bytes.toString();
  }
}

test('new streams and consumers are refused once the heap is full, and the old ones go on', async () => {
  const full = await withHeap(64);
  const client = await full.connect();
  const read = (consumer) => ['XREADGROUP', 'GROUP', 'g', consumer, 'STREAMS', 'jobs', '>'];
  await client.call('XGROUP', 'CREATE', 'jobs', 'g', 0, 'MKSTREAM');
  await client.call(...read('known'));
  expect(await repeatUntilRefused(client, (i) => ['XADD', `s${i}`, '*', 'f', 'v'])).toMatch(/^OOM/);
  expect(await repeatUntilRefused(client, (i) => read(`new${i}`))).toMatch(/^OOM/);
  await client.call('XADD', 'jobs', '1-1', 'f', 'v');
  expect(await client.call(...read('known'))).toEqual([['jobs', [['1-1', ['f', 'v']]]]]);

  const size = await client.call('DBSIZE');
  await client.call('SAVE');
  await full.restart();
  const again = await full.connect();
  await eventually(async () => expect(await again.call('DBSIZE')).toBe(size));
  await expect(
    withHeap(40, { files: { 'dump.rdb': readFileSync(full.file('dump.rdb')) } }).then((small) =>
      small.exited.then(() => Promise.reject(new Error(small.log))),
    ),
  ).rejects.toThrow('max-old-space-size');
});

test('an AOF or a master with more streams than the heap holds ends in an error that names the cure', async () => {
  const master = await launch({ args: ['--appendonly', 'yes', '--auto-aof-rewrite-percentage', 0, '--save', ''] });
  const replica = await withHeap(48, { args: ['--replicaof', '127.0.0.1', master.port, '--replica-read-only', 'no'] });
  const [client, follower] = [await master.connect(), await replica.connect()];
  await eventually(async () => expect((await follower.info('replication')).master_link_status).toBe('up'));
  await client.pipeline(Array.from({ length: 100_000 }, (_, i) => ['XADD', `s${i}`, '1-1', 'f', 'v']));
  await eventually(async () =>
    expect((await follower.info('replication')).master_stream_stopped).toContain('max-old-space-size'),
  );
  const kept = await follower.call('DBSIZE');
  expect(await follower.call('EXISTS', `s${kept - 1}`, `s${kept}`)).toBe(1);

  await master.kill();
  await expect(
    withHeap(48, { args: ['--appendonly', 'yes', '--dir', master.dir] }).then((small) =>
      small.exited.then(() => Promise.reject(new Error(small.log))),
    ),
  ).rejects.toThrow(/Refused 'XADD'.*max-old-space-size/);
});

test('the reads of tracking clients that have closed do not fill the heap', async () => {
  const tracked = await withHeap(48);
  const stayer = await tracked.connect({ protocol: 3 });
  await stayer.call('CLIENT', 'TRACKING', 'ON');
  const keys = Array.from({ length: 5000 }, (_, i) => `key:${i}`);
  for (let i = 0; i < 30; i++) {
    const passing = await tracked.connect();
    await passing.pipeline([['CLIENT', 'TRACKING', 'ON'], ['EXISTS', ...keys], ['QUIT']]);
  }
  await eventually(async () => expect(Number((await stayer.info('stats')).tracking_total_items)).toBeLessThan(60_000));
});
