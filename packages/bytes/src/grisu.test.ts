import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDoubleByGrisu } from './grisu.ts';

test.each([
  [47.81905958347593, '47.819059583475934'],
  [-179.7380957007408, '-179.73809570074081'],
  [0.1, '0.1'],
  [4000, '4000'],
  [1e8, '1e+8'],
  [5e-324, '5e-324'],
])('%d is printed as Redis prints it', (value, text) => {
  expect(formatDoubleByGrisu(value)).toBe(text);
});

test('any double reads back exactly', () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(finite, (value) => Object.is(Number(formatDoubleByGrisu(value)), value)),
    { numRuns: 300, seed: 1 },
  );
});
