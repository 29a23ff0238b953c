import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const elementsOf = (reply) => reply.replace(/^\*\d+ ?|\$\d+ /g, '');

async function start() {
  const server = await startInProcess({ settings: { 'locale-collate': 'C' } });
  const client = server.connect();
  await client.send(
    'RPUSH l 3 10 2',
    'SADD s 3 10 2',
    'ZADD z 1 3 2 10 3 2',
    'MSET w3 b w10 a n3 -1 i2 inf i3 -inf',
    'HSET h2 f x',
  );
  return { ...server, client };
}

test.each([
  ['SORT l', '2 3 10'],
  ['SORT s ALPHA DESC', '3 2 10'],
  ['SORT_RO z LIMIT 1 5', '3 10'],
  ['SORT z BY nosort DESC LIMIT 1 2', '10 3'],
  ['SORT l BY i* DESC', '2 10 3'],
  ['SORT l BY n*', '3 10 2'],
  ['SORT l BY w* ALPHA', '2 10 3'],
  ['SORT l LIMIT 0 2 GET h*->f GET #', 'x 2 $-1 3'],
  ['SORT l BY w*', "-ERR One or more scores can't be converted into double"],
  ['SORT_RO l STORE d', '-ERR syntax error'],
])('%s gives %s', async (command, want) => {
  const { client } = await start();
  expect(elementsOf(await client.send(command))).toBe(want);
});

test('STORE orders a set even when told not to sort, and an empty result deletes the target', async () => {
  const { client } = await start();
  expect(await client.send('SORT s BY nosort STORE s')).toBe(':3');
  expect(elementsOf(await client.send('LRANGE s 0 -1'))).toBe('10 2 3');
  expect(await client.send('SORT missing STORE s', 'EXISTS s')).toBe(':0 :0');
});

test('ALPHA follows locale-collate, except in what it stores', async () => {
  const { client } = await start();
  await client.send('RPUSH t b C a', 'CONFIG SET locale-collate en_US.UTF-8', 'SORT t ALPHA STORE d');
  expect(elementsOf(await client.send('SORT t ALPHA'))).toBe('a b C');
  expect(elementsOf(await client.send('LRANGE d 0 -1'))).toBe('C a b');
  expect(await client.send('CONFIG SET locale-collate nowhere')).toMatch(/^-ERR .*Invalid locale name/);
});

test('any part of a sorted list agrees with a sorted array', async () => {
  const { client } = await start();
  const digits = fc.string({ unit: fc.constantFrom('1', '2'), minLength: 1, maxLength: 9 });
  const texts = fc.array(digits, { minLength: 1, maxLength: 100, size: 'max' });
  await fc.assert(
    fc.asyncProperty(texts, fc.boolean(), fc.nat(20), fc.nat(100), async (elements, isAlphabetic, offset, count) => {
      await client.send('DEL l', ['RPUSH', 'l', ...elements]);
      const sorted = isAlphabetic ? elements.toSorted() : elements.toSorted((a, b) => b - a);
      const reply = await client.send(`SORT l LIMIT ${offset} ${count} ${isAlphabetic ? 'ALPHA' : 'DESC'}`);
      expect(elementsOf(reply)).toBe(sorted.slice(offset, offset + count).join(' '));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('a user who may read only some keys may not name others by a pattern', async () => {
  const { client } = await start();
  await client.send('ACL SETUSER u on nopass ~l +@all', 'AUTH u any');
  expect(await client.send('SORT l GET w*')).toBe(
    '-ERR GET option of SORT denied due to insufficient ACL permissions.',
  );
  expect(await client.send('SORT_RO l BY n*')).toMatch(/^-ERR BY option of SORT denied/);
  expect(await client.send('SORT l STORE other')).toMatch(/^-NOPERM/);
  expect(elementsOf(await client.send('SORT l BY nosort'))).toBe('3 10 2');
});
