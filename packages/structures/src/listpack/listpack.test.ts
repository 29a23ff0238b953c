import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, FIRST_ELEMENT, Listpack, NO_ELEMENT, validateListpack } from '../index.ts';

const arena = new Arena();
const edges = [7, 12, 15, 23, 31, 53, 63].flatMap((bits) =>
  [-1n, 0n, 1n].flatMap((step) => [2n ** BigInt(bits) + step, step - 2n ** BigInt(bits)]),
);
const element = fc.oneof(
  fc.constantFrom(...edges.map(String), '0', '-0', '-1', '01'),
  fc.string({ unit: fc.constantFrom('a', '1'), maxLength: 5 }),
  fc.constantFrom(63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379).map((length) => 'x'.repeat(length)),
);

function packOf(texts) {
  const pack = new Listpack(arena, 3);
  for (const text of texts) pack.stage(Slice.fromText(text));
  return pack.create();
}

function readBothWays(pack) {
  const [forwards, backwards] = [[], []];
  for (let at = FIRST_ELEMENT; at < pack.end; at = pack.next(at)) forwards.push(pack.read(at).toString());
  for (let at = pack.last(); at !== NO_ELEMENT; at = pack.previous(at)) backwards.unshift(pack.read(at).toString());
  expect(backwards).toEqual(forwards);
  return forwards;
}

test('a listpack agrees with an array', () => {
  const step = fc.tuple(fc.nat(), fc.nat(3), fc.array(element, { maxLength: 3 }), element);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20, size: 'max' }), (steps) => {
      const before = arena.usedBytes;
      const [pack, model] = [packOf([]), []];
      for (const [place, most, texts, wanted] of steps) {
        const index = place % (model.length + 1);
        for (const text of texts) pack.stage(Slice.fromText(text));
        pack.replace(pack.seek(index), model.splice(index, most, ...texts).length);
        expect(validateListpack(pack.contents())).toBe(model.length);
        const found = model.findIndex((text, i) => i % 2 === 0 && text === wanted);
        expect(pack.find(Slice.fromText(wanted), 2)).toBe(found < 0 ? NO_ELEMENT : pack.seek(found));
      }
      expect(readBothWays(pack)).toEqual(model);
      arena.free(pack.pointer);
      expect(arena.usedBytes).toBe(before);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('the bytes are those that Redis writes', () => {
  const pack = packOf(['a', '5', '-2', '5000', '-70000', '16777216', '4294967296']);
  expect(pack.contents().toString('hex')).toBe(
    '280000000700' +
      '816102' +
      '0501' +
      'dffe02' +
      'f1881303' +
      'f290eefe04' +
      'f30000000105' +
      'f4000000000100000009ff',
  );
});

test('more elements than the header can count are still counted', () => {
  const pack = packOf([]);
  for (let i = 0; i < 70_000; i++) pack.stageInteger(1);
  pack.append();
  expect(pack.count).toBe(70_000);
  pack.delete(FIRST_ELEMENT, 10_000);
  expect(pack.count).toBe(60_000);
});

test('damaged bytes are refused, or can be walked both ways', () => {
  const texts = ['a', '5', '-2', '70000', 'x'.repeat(130), '4294967296', ''];
  const whole = packOf(texts).contents().asBuffer();
  const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(damage, (changes) => {
      const bytes = Slice.of(Buffer.from(whole));
      for (const [at, byte] of changes) bytes.view.setUint8(at, byte);
      const count = validateListpack(bytes);
      if (count !== undefined) expect(readBothWays(new Listpack(arena).openBytes(bytes.view, 0))).toHaveLength(count);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
