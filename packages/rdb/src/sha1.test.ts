import { createHash } from 'node:crypto';
import { Slice } from '@cinnabar/bytes';
import { expect, test } from 'vitest';
import { SHA1_WORDS, sha1, sha1OfHash } from './sha1.ts';

const hash = new Int32Array(SHA1_WORDS);
const hashBytes = (): Buffer => Buffer.from(hash.slice().buffer).swap32();
const expected = (bytes: Buffer): Buffer => createHash('sha1').update(bytes).digest();

test('agrees with Node at every length around a block', () => {
  for (let length = 0; length <= 130; length++) {
    const bytes = Buffer.from(Array.from({ length }, (_, i) => 255 - i * 7));
    for (const data of [Slice.of(bytes), bytes.toString('latin1')]) {
      sha1(data, hash);
      expect(hashBytes()).toEqual(expected(bytes));
    }
  }
});

test('hashes a hash in place', () => {
  sha1('abc', hash);
  sha1OfHash(hash, hash);
  expect(hashBytes()).toEqual(expected(expected(Buffer.from('abc'))));
});
