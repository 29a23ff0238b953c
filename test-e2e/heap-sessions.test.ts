/** What clients keep on Node's heap must not fill it, which would end the process. */

import { expect, test } from 'vitest';
import { eventually, launch, launchForFile } from './support/index.ts';

const env = { NODE_OPTIONS: '--max-old-space-size=48' };
const server = await launchForFile({ env, args: ['--save', ''] });
const namesFrom = (first, count = 1000) => Array.from({ length: count }, (_, i) => `name:${first + i}`);

/** Returns the error that ends it. */
async function repeatUntilRefused(client, command) {
  for (let first = 0; first < 1e6; first += 1000) {
    const reply = await client.send(command, ...namesFrom(first));
    if (reply.type === 'error') return reply.bytes.toString();
    if (command !== 'WATCH') for (let i = 1; i < 1000; i++) await client.read();
  }
}

test.each(['SUBSCRIBE', 'PSUBSCRIBE'])('%s is refused on a full heap, but not for modest clients', async (command) => {
  const [greedy, modest, other] = [await server.connect(), await server.connect(), await server.connect()];
  expect(await repeatUntilRefused(greedy, command)).toMatch(/^OOM/);
  expect(await modest.call('SUBSCRIBE', 'name:0')).toEqual(['subscribe', 'name:0', 1]);
  expect(await other.call('PUBLISH', 'name:0', 'hello')).toBe(2);
  expect(await other.call('WATCH', 'key')).toBe('OK');

  await other.call('CLIENT', 'KILL', 'TYPE', 'pubsub');
  await eventually(async () => expect(await other.call('WATCH', ...namesFrom(0, 10_000))).toBe('OK'));
  await other.call('UNWATCH');
});

test('WATCH is refused on a full heap, and the transaction that relied on it does not run', async () => {
  const client = await server.connect();
  expect(await repeatUntilRefused(client, 'WATCH')).toMatch(/^OOM/);
  await client.call('MULTI');
  await client.call('SET', 'key', 'value');
  expect(await client.call('EXEC')).toBe(null);
  const [tooMany] = await client.pipeline([['WATCH', ...namesFrom(0, 100_000)]]);
  expect(tooMany.type).toBe('error');
  await client.call('UNWATCH');
  expect(await client.call('WATCH', ...namesFrom(0, 10_000))).toBe('OK');
});

test('a sentinel refuses subscriptions on a full heap too', async () => {
  const client = await (await launch({ program: 'redis-sentinel', config: '', env })).connect();
  expect(await repeatUntilRefused(client, 'PSUBSCRIBE')).toMatch(/^OOM/);
});
