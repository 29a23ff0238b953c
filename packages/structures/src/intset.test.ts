import { Slice, toInt64 } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from './arena/arena.ts';
import { Intset, isIntset } from './intset.ts';

const nearAnEdge = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 15n, 2n ** 31n, 2n ** 53n, 2n ** 63n - 3n),
    fc.bigInt(-2n, 2n),
    fc.constantFrom(1n, -1n),
  )
  .map(([edge, offset, sign]) => toInt64((edge + offset) * sign));

test('an intset holds what a Set would, in order, and leaks nothing', () => {
  const arena = new Arena();
  const intset = new Intset(arena);
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), nearAnEdge), { size: 'medium' }), (steps) => {
      const model = new Set();
      intset.create();
      for (const [isAdd, value] of steps) {
        expect(intset.open(intset.pointer).has(value)).toBe(model.has(value));
        if (isAdd) expect(intset.add(value)).toBe(model.size < model.add(value).size);
        else expect(intset.delete(value)).toBe(model.delete(value));
      }
      const members = Array.from({ length: intset.size }, (_, i) => intset.at(i));
      expect(members).toEqual([...model].sort((a, b) => (a < b ? -1 : 1)));
      expect(isIntset(intset.bytes(new Slice()))).toBe(true);
      arena.free(intset.pointer);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1 },
  );
});

test("its bytes are Redis's", () => {
  const intset = new Intset(new Arena());
  intset.create();
  intset.add(5);
  intset.add(-2);
  expect(intset.bytes(new Slice()).toString('hex')).toBe('0200000002000000feff0500');
});

test.each([
  ['a short header', '02000000'],
  ['an odd width', '0300000001000000010000'],
  ['a count past the end', '02000000020000000100'],
  ['members out of order', '020000000200000002000100'],
  ['a repeated member', '020000000200000001000100'],
])('bytes with %s are refused', (_name, hex) => {
  expect(isIntset(Slice.fromText(hex, 'hex'))).toBe(false);
});
