import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decompressLzf, LzfCompressor } from './lzf.ts';
import { Slice, viewOf } from './slice.ts';

const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ maxLength: 40 }), fc.integer({ min: 1, max: 100 })), { minLength: 1 })
  .map((runs) => Buffer.concat(runs.flatMap(([bytes, count]) => Array(count).fill(bytes))));

test('what is compressed expands to the same, and does not depend on earlier input', () => {
  const used = new LzfCompressor();
  const compress = (compressor, input) => {
    const output = Buffer.alloc(input.length * 2);
    return output.subarray(0, compressor.compress(Slice.of(input), viewOf(output), 0, output.length));
  };
  const property = fc.property(repetitive, (input) => {
    const compressed = compress(used, input);
    const restored = Buffer.alloc(input.length);
    expect(decompressLzf(Slice.of(compressed), viewOf(restored), 0, input.length)).toBe(true);
    expect([restored.equals(input), compressed.equals(compress(new LzfCompressor(), input))]).toEqual([true, true]);
  });
  fc.assert(property, { seed: 1 });
});

test('any bytes expand within their bounds', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 30 }), fc.nat(40), (input, length) => {
    const output = Buffer.alloc(length + 2, 7);
    decompressLzf(Slice.of(input), viewOf(output), 1, length);
    expect([output[0], output.at(-1)]).toEqual([7, 7]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
