import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slotOf } from './key-slot.ts';
import { Slice } from './slice.ts';

function slotBitByBit(key) {
  let crc = 0;
  for (const byte of Buffer.from(/^[^{]*\{([^}]+)\}/.exec(key)?.[1] ?? key, 'latin1')) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  }
  return crc & 16383;
}

test.each([
  ['username', 14315],
  ['password', 9540],
  ['123456789', 0x31c3],
  ['a{username}{b}', 14315],
  ['', 0],
])('%j is in slot %i', (key, slot) => expect(slotOf(Slice.fromText(key))).toBe(slot));

test('any key is where the definition puts it', () => {
  const keys = fc.string({ unit: fc.constantFrom(...'{}{}az|\0\xfb\xff'), maxLength: 24, size: 'max' });
  fc.assert(
    fc.property(keys, (key) => slotOf(Slice.fromText(key)) === slotBitByBit(key)),
    { seed: 1, numRuns: 2000 },
  );
});
