/** Modules live on Node's heap, and running out of that would end the process. */
import { expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';

const server = await launchForFile({ env: { NODE_OPTIONS: '--max-old-space-size=48' }, args: ['--save', ''] });
const FULL = "OOM data has filled Node's heap";

const arrayOf = (count, element) => `[${Array(count).fill(element)}]`;
const DOCUMENT = arrayOf(5000, '{}');

async function connect() {
  const client = await server.connect();
  await client.call('FLUSHALL', 'SYNC');
  return client;
}

async function repeat(step) {
  for (let i = 0; i < 100; i++) await step(i);
}

test('whatever adds a value is refused once the heap is full, and scripts still run', async () => {
  const client = await connect();
  // Its bytes are not on the heap, and say nothing of what fits there.
  await client.call('BF.RESERVE', 'filter', 0.001, 5e7);
  await client.call('BF.ADD', 'filter', 'x');
  await client.call('DEL', 'filter');
  await expect(repeat((i) => client.call('JSON.SET', i, '$', DOCUMENT))).rejects.toThrow(FULL);
  const { bytes: payload } = await client.send('DUMP', 0);
  await expect(repeat((i) => client.call('COPY', 0, `copy ${i}`))).rejects.toThrow(FULL);
  await expect(repeat((i) => client.call('RESTORE', `restored ${i}`, 0, payload))).rejects.toThrow(FULL);
  expect(await client.call('EVAL', "for i = 1, 100 do string.rep('x', 1e5) end return 1", 0)).toBe(1);

  await client.call('FLUSHALL', 'SYNC');
  expect(await client.call('JSON.SET', 'k', '$', DOCUMENT)).toBe('OK');
});

const NUMBERS = ['JSON.SET', 'k', '$', arrayOf(6e5, 1)];
const script = (body) => ['EVAL', body, 0];

test.each([
  { name: 'a document', setup: [], command: ['JSON.SET', 'k', '$', arrayOf(5e5, '{}')] },
  {
    name: 'a value at many places',
    setup: [['JSON.SET', 'k', '$', arrayOf(200, 1)]],
    command: ['JSON.SET', 'k', '$[*]', DOCUMENT],
  },
  { name: 'the matches of a path', setup: [NUMBERS], command: ['JSON.TYPE', 'k', '$[*,*]'] },
  { name: 'the text of a document', setup: [NUMBERS], command: ['JSON.GET', 'k', 'INDENT', ' '.repeat(64)] },
  {
    name: 'a range of samples',
    setup: [
      ['TS.ADD', 's', 0, 1],
      ['TS.ADD', 's', 9e5, 1],
    ],
    command: ['TS.RANGE', 's', '-', '+', 'AGGREGATION', 'sum', 1, 'EMPTY'],
  },
  {
    name: 'the rows of an aggregation',
    setup: [
      ['FT.CREATE', 'i', 'SCHEMA', 'n', 'NUMERIC'],
      script("for i = 1, 100 do redis.call('HSET', i, 'n', i, 'text', string.rep('x', 6e5)) end"),
    ],
    command: ['FT.AGGREGATE', 'i', '*', 'LOAD', '*'],
  },
])('$name that would not fit is refused', async ({ setup, command }) => {
  const client = await connect();
  for (const words of setup) await client.call(...words);
  await expect(client.call(...command)).rejects.toThrow(FULL);
});

test('a text too long to index is left out', async () => {
  const client = await connect();
  await client.call('FT.CREATE', 'i', 'SCHEMA', 't', 'TEXT');
  await client.call('HSET', 'long', 't', Array.from({ length: 2e5 }, (_, i) => i).join(' '));
  await client.call('HSET', 'short', 't', '7');
  expect(await client.call('FT.SEARCH', 'i', '7', 'NOCONTENT')).toEqual([1, 'short']);
});
