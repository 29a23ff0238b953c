import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as bytes from './index.ts';

const text = (value) => bytes.Slice.fromText(value);
const seeded = { seed: 1, numRuns: 500 };

test('any 64-bit integer is written, parsed, stored and loaded exactly', () => {
  const view = new DataView(new ArrayBuffer(32));
  const anyWidth = fc.tuple(fc.bigInt(bytes.INT64_MIN, bytes.INT64_MAX), fc.bigInt(0n, 63n));
  fc.assert(
    fc.property(anyWidth, ([wide, shift]) => {
      const value = bytes.toInt64(wide >> shift);
      const written = new bytes.Slice().set(view, 0, bytes.writeInteger(view, 0, value));
      expect(written.toString()).toBe(String(value));
      expect(bytes.parseInt64(written)).toBe(value);
      bytes.setInt64(view, 1, value);
      expect(bytes.getInt64(view, 1)).toBe(value);
    }),
    seeded,
  );
});

test.each(['', '-', '-0', '01', '+1', ' 1', '1 ', '1.0', '9223372036854775808', '-9223372036854775809'])(
  '"%s" is not an integer',
  (input) => expect(bytes.parseInt64(text(input))).toBeUndefined(),
);

test('any double reads back from its text', () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true }), (value) => {
      expect(bytes.parseDouble(text(bytes.formatDouble(value)))).toBe(value);
    }),
    seeded,
  );
});

test.each([
  ['1.', 1],
  ['-.5', -0.5],
  ['+1e3', 1000],
  ['0x1.8p1', 3],
  ['-Infinity', -Infinity],
  ['0e999999999', 0],
  ...['', '-', '.', ' 1', '1 ', '1e', 'nan', '1e999', '1e-999', '0b1'].map((bad) => [bad, Number.NaN]),
])('"%s" parses as the double %d', (input, want) => expect(bytes.parseDouble(text(input))).toBe(want));

test.each([
  [1e-7, '1e-7'],
  [0.000001, '0.000001'],
  [0.00012345, '1.2345e-4'],
  [1234.1234567, '1234.1234567'],
  [12345.123456, '12345.123456'],
  [-12345.1234567, '-1.23451234567e+4'],
  [1e17, '100000000000000000'],
  [1e19, '1e+19'],
  [-Infinity, '-inf'],
])('%d prints as %s', (value, want) => expect(bytes.formatDouble(value)).toBe(want));

test.each([
  [bytes.formatFixed, 0.5, 0, '0'],
  [bytes.formatFixed, 0.125, 2, '0.12'],
  [bytes.formatFixed, -0.375, 2, '-0.38'],
  [bytes.formatFixed, 1e22, 1, '10000000000000000000000.0'],
  [bytes.formatExponent, 25, 0, '2e+01'],
  [bytes.formatExponent, 9.5, 0, '1e+01'],
  [bytes.formatExponent, 0, 2, '0.00e+00'],
  [bytes.formatGeneral, 7368218934583295, 14, '7.3682189345833e+15'],
  [bytes.formatGeneral, 0.1, 17, '0.10000000000000001'],
  [bytes.formatGeneral, 0.00001, 6, '1e-05'],
  [bytes.formatGeneral, 100.5, 3, '100'],
])('%o(%d, %d) is %s, as in C', (format, value, digits, want) => expect(format(value, digits)).toBe(want));

test.each([
  ['0.1', '0.2', '0.3'],
  ['5000', '0.1', '5000.10000000000000009'],
  ['1.5', '-1.5', '0'],
  ['99.5', '0.5', '100'],
  ['0', '-1e-30', '0'],
  ['5.0e3', '0x10', '5016'],
  ['1', 'inf', undefined],
  ['1e4932', '1e4932', undefined],
])('in long doubles %s + %s is %s', (a, b, want) => {
  expect(bytes.formatLongDoubleSum(bytes.parseLongDouble(text(a)), bytes.parseLongDouble(text(b)))).toBe(want);
});
