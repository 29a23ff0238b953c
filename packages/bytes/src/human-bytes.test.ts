import { expect, test } from 'vitest';
import { humanBytes } from './human-bytes.ts';

test.each([
  [0, '0B'],
  [1023, '1023B'],
  [1024, '1.00K'],
  // C rounds a tie to the even digit, and toFixed does not.
  [1152, '1.12K'],
  [2 ** 20 - 1, '1024.00K'],
  [3 * 2 ** 30, '3.00G'],
  [2 ** 50, '1.00P'],
])('%d bytes are shown as %s', (bytes, text) => {
  expect(humanBytes(bytes)).toBe(text);
});
