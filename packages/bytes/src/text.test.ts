import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteMap, matchesGlob, quote, Slice, splitArguments, viewOf } from './index.ts';

const seeded = { seed: 1, numRuns: 300 };
const stringOf = (alphabet, options) => fc.string({ unit: fc.constantFrom(...alphabet), ...options });

test('slices of any length copy and compare as Buffers do', () => {
  const bytes = fc.uint8Array({ maxLength: 400, size: 'max' });
  fc.assert(
    fc.property(bytes, stringOf('ab'), stringOf('ab'), (prefix, ...tails) => {
      const [a, b] = tails.map((tail) => Buffer.concat([prefix, Buffer.from(tail)]));
      expect(Math.sign(Slice.of(a).compare(Slice.of(b)))).toBe(Buffer.compare(a, b));
      expect(Slice.of(a).equals(Slice.of(b))).toBe(a.equals(b));
      const copy = Buffer.alloc(a.length + 2);
      Slice.of(a).copyTo(viewOf(copy), 1);
      expect(copy.equals(Buffer.from([0, ...a, 0]))).toBe(true);
    }),
    seeded,
  );
});

test('a copy keeps bytes that read as a NaN', () => {
  const signalling = Buffer.from('010000000000f07f010000000000f4ff'.repeat(4), 'hex');
  const copy = Buffer.alloc(signalling.length);
  for (let i = 0; i < 20_000; i++) Slice.of(signalling).copyTo(viewOf(copy), 0);
  expect(copy).toEqual(signalling);
});

test('a glob agrees with the equivalent regular expression', () => {
  const token = fc.constantFrom('a', 'b', '*', '?', '[ab]', '[^a]', '[a-c]', '\\*');
  fc.assert(
    fc.property(fc.array(token, { maxLength: 6 }), stringOf('abc*', { minLength: 1, maxLength: 6 }), (tokens, text) => {
      const expression = new RegExp(`^${tokens.map((t) => ({ '*': '.*', '?': '.' })[t] ?? t).join('')}$`);
      expect(matchesGlob(tokens.join(''), text)).toBe(expression.test(text));
    }),
    { ...seeded, numRuns: 2000 },
  );
});

test('a glob with many stars finishes', () => {
  expect(matchesGlob(`${'a*'.repeat(1000)}b`, 'a'.repeat(5000))).toBe(false);
});

test('quoted words of any bytes split back into themselves', () => {
  const word = fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('latin1'));
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitArguments(words.map(quote).join(' \t'))).toEqual(words);
    }),
    seeded,
  );
});

test.each([
  [`set a"b c" 'it\\'s\\n'`, ['set', 'ab c', "it's\\n"]],
  ['  ', []],
  ['a "b', undefined],
  ['a "b"c', undefined],
  ["a 'b\\'", undefined],
])('the line %s splits into %j', (line, want) => expect(splitArguments(line)).toEqual(want));

test('a ByteMap agrees with a Map, also when hashes collide', () => {
  const colliding = (text) => Object.assign(Slice.fromText(text), { knownHash: text.length + 1 });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), stringOf('ab', { maxLength: 3 })), { size: 'medium' }), (steps) => {
      const [map, model] = [new ByteMap(), new Map()];
      for (const [value, [isSet, key]] of steps.entries()) {
        if (isSet) {
          map.set(colliding(key), value);
          model.set(key, value);
        } else expect(map.delete(colliding(key))).toBe(model.delete(key));
      }
      expect(new Map([...map].map(([key, value]) => [key.toString(), value]))).toEqual(model);
      expect(map.size).toBe(model.size);
    }),
    { ...seeded, numRuns: 100 },
  );
});
