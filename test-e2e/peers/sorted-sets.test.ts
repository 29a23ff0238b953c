import { expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';

const args = ['--enable-debug-command', 'yes'];
const ours = await (await launchForFile({ args })).connect();
const theirs = await (await launchForFile({ implementation: 'redis', args })).connect();

const EDGES = [
  'inf',
  '-inf',
  '0',
  '-0',
  '1e8',
  '123456789012345678',
  '5e-324',
  '1.7976931348623157e308',
  '0.1',
  '4096',
];

/** Among so many doubles of every size, some are ones that Redis prints with a spare digit. */
function scoredMembers(size) {
  return Array.from({ length: size }, (_, i) => {
    const score = EDGES[i] ?? String(Math.sin(i) * 10 ** (i % 3 ? i % 20 : (i % 600) - 300));
    return [score, i % 2 ? `m${i}` : String(i)];
  }).flat();
}

test.each([1, 128, 129, 5000])('a sorted set of %i goes to Redis and back by DUMP and RESTORE', async (size) => {
  const describe = (client, key) =>
    Promise.all([client.call('DEBUG', 'DIGEST-VALUE', key), client.call('OBJECT', 'ENCODING', key)]);
  for (const client of [ours, theirs]) await client.call('ZADD', `made${size}`, ...scoredMembers(size));
  const expected = await describe(theirs, `made${size}`);

  for (const [from, to] of [
    [ours, theirs],
    [theirs, ours],
  ]) {
    const { bytes } = await from.send('DUMP', `made${size}`);
    expect(await to.call('RESTORE', `restored${size}`, 0, bytes)).toBe('OK');
    expect(await describe(to, `restored${size}`)).toEqual(expected);
  }
  expect(await ours.call('ZRANGE', `restored${size}`, 0, -1)).toEqual(
    await theirs.call('ZRANGE', `made${size}`, 0, -1),
  );
});
