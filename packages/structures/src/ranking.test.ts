import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ranking } from './index.ts';

const anyKey = fc.oneof(fc.double({ noNaN: true }), fc.nat(20), fc.constantFrom(Infinity, -Infinity, -0));
const bunchedKey = fc.tuple(fc.nat(3), fc.nat(50)).map(([bunch, offset]) => 1000 ** bunch + offset / 7);
const keyLists = fc.oneof(
  ...[anyKey, bunchedKey, fc.integer(), fc.nat(3)].map((key) => fc.array(key, { maxLength: 400, size: 'max' })),
);

test.each([
  { name: 'keep their order', breakTie: undefined, tieOrder: 1 },
  { name: 'are broken as asked', breakTie: (a, b) => b - a, tieOrder: -1 },
])('the smallest come first however the keys are spread, and ties $name', ({ breakTie, tieOrder }) => {
  const ranking = new Ranking();
  fc.assert(
    fc.property(keyLists, fc.nat(600), (keys, most) => {
      const wanted = Math.min(most, keys.length);
      ranking.clear();
      for (const [item, key] of keys.entries()) ranking.add(key, item);
      ranking.sort(breakTie, wanted);
      const model = [...keys.keys()].sort((a, b) => keys[a] - keys[b] || tieOrder * (a - b));
      expect(ranking.items.subarray(0, wanted).join()).toBe(model.slice(0, wanted).join());
    }),
    { numRuns: 80, seed: 1 },
  );
});

test('long lists that follow each other share memory, but no items', () => {
  const ranking = new Ranking();
  const arrays = [9000, 5000, 20, 40_000, 9000].map((count) => {
    ranking.clear();
    for (let item = 0; item < count; item++) ranking.add(-item, item);
    ranking.sort();
    expect(
      ranking.items
        .subarray(0, ranking.count)
        .toReversed()
        .every((item, at) => item === at),
    ).toBe(true);
    return ranking.items;
  });
  expect(arrays[1] === arrays[0] && arrays[4] === arrays[3]).toBe(true);
});
