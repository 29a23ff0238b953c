import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  formatDouble,
  formatGeneral,
  MOST_DOUBLE_BYTES,
  parseDouble,
  Slice,
  writeDouble,
  writeDoubleInFull,
} from './index.ts';

const seeded = { seed: 1, numRuns: 2000 };
const view = new DataView(new ArrayBuffer(MOST_DOUBLE_BYTES));
const written = (write, value) => new Slice().set(view, 0, write(view, 0, value)).toString();

const decimalText = fc
  .tuple(fc.constantFrom('', '-'), fc.stringMatching(/^\d{1,21}$/, { size: 'max' }), fc.nat(21))
  .map(([sign, digits, point]) => sign + (point === 0 ? digits : `${digits.slice(0, point)}.${digits.slice(point)}`));
const nearPowerOfTen = fc
  .tuple(fc.integer({ min: -4, max: 16 }), fc.integer({ min: -3, max: 3 }))
  .map(([power, steps]) => Number(`1e${power}`) * (1 + steps * 2 ** -53));

test('a double is written as it is formatted', () => {
  const double = fc.oneof(fc.double({ noNaN: true }), decimalText.map(Number), nearPowerOfTen);
  fc.assert(
    fc.property(double, (value) => {
      expect(written(writeDouble, value)).toBe(formatDouble(value));
      expect(written(writeDoubleInFull, value)).toBe(formatGeneral(value, 17));
    }),
    seeded,
  );
});

test('a decimal of any length is read as the nearest double, and a tie goes to the even one', () => {
  const tie = fc.constantFrom('9007199254740993', '9007199254740995', '4503599627370496.5', '4503599627370497.5');
  fc.assert(
    fc.property(fc.oneof({ arbitrary: decimalText, weight: 50 }, tie), (text) => {
      expect(parseDouble(Slice.fromText(text))).toBe(Number(text));
    }),
    seeded,
  );
});
