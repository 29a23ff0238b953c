import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const bitsOf = (bytes) => [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');
const text = (bytes) => Buffer.from(bytes).toString('latin1');
const seeded = { seed: 1, numRuns: 60 };

test('BITCOUNT and BITPOS agree with a string of digits', async () => {
  const client = (await startInProcess()).connect();
  const bytes = fc.array(fc.oneof(fc.constantFrom(0, 255), fc.nat(255)), { minLength: 1, maxLength: 900, size: 'max' });
  await fc.assert(
    fc.asyncProperty(bytes, fc.nat(), fc.nat(), fc.constantFrom(0, 255), async (tail, a, b, filler) => {
      const value = [...new Array(a % 40).fill(filler), ...tail];
      const bits = bitsOf(value);
      const first = (a % 300) % bits.length;
      const last = first + (b % (bits.length - first));
      const range = bits.slice(first, last + 1);
      const position = (bit) => (range.includes(bit) ? first + range.indexOf(bit) : -1);
      const where = `${first} ${last} BIT`;
      expect(
        await client.send(
          ['SET', 'k', text(value)],
          `BITCOUNT k ${where}`,
          `BITPOS k 0 ${where}`,
          `BITPOS k 1 ${where}`,
        ),
      ).toBe(`+OK :${range.replaceAll('0', '').length} :${position('0')} :${position('1')}`);
    }),
    seeded,
  );
});

const any = (bits) => bits.includes(1);
test.each([
  ['AND', (bits) => !bits.includes(0)],
  ['OR', any],
  ['XOR', (bits) => bits.filter(Boolean).length % 2 === 1],
  ['DIFF', ([first, ...rest]) => first && !any(rest)],
  ['DIFF1', ([first, ...rest]) => !first && any(rest)],
  ['ANDOR', ([first, ...rest]) => first && any(rest)],
  ['ONE', (bits) => bits.filter(Boolean).length === 1],
])('BITOP %s pads short sources, and may overwrite one', async (operator, rule) => {
  const client = (await startInProcess()).connect();
  const sources = [33_011, 32_800, 5].map((length, n) =>
    Uint8Array.from({ length }, (_, i) => (i * i + n) * (n * 6 + 7)),
  );
  for (const count of [2, 3]) {
    const used = sources.slice(0, count);
    const bitAt = (i, shift) => Number(rule(used.map((source) => ((source[i] ?? 0) >> shift) & 1))) << shift;
    const expected = sources[0].map((_, i) => [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, bit) => sum + bitAt(i, bit), 0));
    await client.send(...used.map((source, n) => ['SET', n, text(source), 'EX', 100]), ['SET', 'want', text(expected)]);
    expect(await client.send(['BITOP', operator, 1, ...used.keys()], 'TTL 1')).toBe(':33011 :-1');
    expect(await client.send('GET 1')).toBe(await client.send('GET want'));
  }
});

test('a bit field reads back what was set, and leaves its neighbours alone', async () => {
  const client = (await startInProcess()).connect();
  const value = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
  await fc.assert(
    fc.asyncProperty(
      fc.boolean(),
      fc.integer({ min: 1, max: 63 }),
      fc.nat(20),
      value,
      async (isSigned, bits, at, n) => {
        const width = isSigned ? bits + 1 : bits;
        const field = `${isSigned ? 'i' : 'u'}${width} ${at}`;
        const wrap = (exact) => (isSigned ? BigInt.asIntN(width, exact) : BigInt.asUintN(width, exact));
        await client.send(['SET', 'k', '\xff'.repeat(12)]);
        expect(
          await client.send(`BITFIELD k SET ${field} ${n} INCRBY ${field} ${n} SET ${field} 0`, 'BITCOUNT k'),
        ).toBe(`*3 :${wrap(-1n)} :${wrap(2n * n)} :${wrap(2n * n)} :${96 - width}`);
      },
    ),
    seeded,
  );
});

test('BITFIELD saturates or fails on request, and growing the string counts as a change', async () => {
  const server = await startInProcess();
  const client = server.connect();
  const effects = server.recordEffects();
  expect(await client.send('BITFIELD k OVERFLOW FAIL SET u8 8 256', 'STRLEN k')).toBe('*1 $-1 :2');
  expect(effects()).toEqual(['SELECT 0', 'BITFIELD k OVERFLOW FAIL SET u8 8 256']);
  expect(await client.send('BITFIELD k OVERFLOW SAT INCRBY i8 0 -500 INCRBY u8 #1 500 INCRBY u8 #1 -500')).toBe(
    '*3 :-128 :255 :0',
  );
});

test('a HyperLogLog has the bytes that Redis gives it', async () => {
  const client = (await startInProcess()).connect();
  await client.send('PFADD h a bb twelve-bytes sixteen-bytes-16');
  expect(await client.send('PFDEBUG DECODE h')).toBe('$57 Z:4790 v:1,1 Z:1628 v:4,1 Z:6291 v:2,1 Z:694 v:4,1 Z:2977');
});

test('sparse and dense HyperLogLogs count and merge alike', async () => {
  const client = (await startInProcess()).connect();
  const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
  await client.send(['PFADD', 'a', ...range(0, 500)], ['PFADD', 'b', ...range(300, 5000)], 'EXPIRE a 100');
  expect(await client.send('PFDEBUG ENCODING a', 'PFDEBUG ENCODING b')).toBe('+sparse +dense');
  expect(await client.send('PFCOUNT a', 'PFCOUNT b', 'PFCOUNT a b')).toBe(':503 :4684 :4985');
  expect(await client.send('PFMERGE a b', 'PFCOUNT a', 'TTL a')).toBe('+OK :4985 :100');
});

test('PFCOUNT has an effect only when it refreshes the cached count', async () => {
  const server = await startInProcess();
  const effects = server.recordEffects();
  await server.connect().send('PFADD h a', 'PFADD h a', 'PFCOUNT h', 'PFCOUNT h');
  expect(effects()).toEqual(['SELECT 0', 'PFADD h a', 'PFCOUNT h']);
});

test('a corrupt HyperLogLog is reported and left as it was', async () => {
  const client = (await startInProcess()).connect();
  await client.send(['SET', 'h', `HYLL\x01${'\0'.repeat(10)}\x80\x5f\xff`]);
  const before = await client.send('GET h');
  for (const command of ['PFADD h a b c d e f g', 'PFCOUNT h', 'PFCOUNT h h', 'PFMERGE h', 'PFDEBUG GETREG h']) {
    expect(await client.send(command)).toBe('-INVALIDOBJ Corrupted HLL object detected');
  }
  expect(await client.send('GET h')).toBe(before);
});
