import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatLongDoubleSum, parseLongDouble } from './long-double.ts';
import { formatShortSum } from './short-sums.ts';
import { Slice } from './slice.ts';

const exactSum = (a, b) => formatLongDoubleSum(parseLongDouble(Slice.fromText(a)), parseLongDouble(Slice.fromText(b)));
const shortSum = (a, b) => formatShortSum(Slice.fromText(a), Slice.fromText(b));

const digits = (minLength, maxLength) =>
  fc.oneof(
    ...['0123456789', '09', '0001', '9995'].map((pool) =>
      fc.string({ unit: fc.constantFrom(...pool), minLength, maxLength, size: 'max' }),
    ),
  );
const powerOfTwo = fc.nat(49).map((power) => String(2 ** power));
const decimal = fc
  .tuple(fc.constantFrom('', '-'), fc.oneof(digits(1, 2), digits(1, 15), powerOfTwo), digits(0, 17))
  .map(([sign, whole, decimals]) => `${sign}${whole}${decimals && '.'}${decimals}`);

test('a short sum is the exact one, or is declined', () => {
  const agrees = (a, b) => [undefined, exactSum(a, b)].includes(shortSum(a, b));
  fc.assert(fc.property(decimal, decimal, agrees), { seed: 1, numRuns: 5000 });
});

test('a running total of prices is never declined', () => {
  for (let i = 0, total = '0'; i < 3000; i++) {
    const price = (((i * 7919) % 20_001) / 100 - 90).toFixed(2);
    const next = shortSum(total, price);
    expect(next).toBe(exactSum(total, price));
    total = next;
  }
});

test.each(['', '-', '.5', '1e3', '+1', '1.2.3', '0x10', ' 1', 'inf'])('"%s" is left to the exact parser', (text) => {
  expect(shortSum(text, '1')).toBeUndefined();
});
