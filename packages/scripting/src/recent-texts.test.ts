import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecentTexts } from './recent-texts.ts';

test('bytes give their own text, whatever has been through the same slot', () => {
  const texts = new RecentTexts();
  const text = fc.uint8Array({ maxLength: 70, size: 'max' }).map((bytes) => Buffer.from(bytes).toString('latin1'));
  fc.assert(
    fc.property(text, (first) => {
      const repeats = [first, first, first, `${first}\0`, first.slice(1), first];
      expect(repeats.map((each) => texts.textOf(Slice.fromText(each)))).toEqual(repeats);
    }),
    { numRuns: 1500, seed: 1 },
  );
});
