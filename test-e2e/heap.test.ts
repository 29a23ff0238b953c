/** Running out of Node's heap would end the process. */
import { expect, test } from 'vitest';
import { launchForFile } from './support/index.ts';

const server = await launchForFile({ env: { NODE_OPTIONS: '--max-old-space-size=48' }, args: ['--save', ''] });
const scriptOf = (start, statementCount) => `local n = ${start} ${'n = n + 1 '.repeat(statementCount)} return n`;

test('a script too large to compile is refused', async () => {
  const client = await server.connect();
  await expect(client.call('EVAL', scriptOf(0, 40_000), 0)).rejects.toThrow('not enough memory');
  expect(await client.call('EVAL', scriptOf(0, 1), 0)).toBe(1);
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
