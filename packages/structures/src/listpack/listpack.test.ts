import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  Arena,
  FIRST_ELEMENT,
  Listpack,
  NO_ELEMENT,
  validateListpack,
  withoutPadding,
  ziplistToListpack,
} from '../index.ts';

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
  for (let at = pack.end; at > FIRST_ELEMENT; ) {
    at = pack.skip(at, -1);
    backwards.unshift(pack.read(at).toString());
  }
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

test('a full trailer is written as Redis 8 does, and read as Redis 7.2 wrote it too', () => {
  const texts = ['x'.repeat(16378), 'a'];
  const bytes = packOf(texts).contents().asBuffer();
  expect(bytes.subarray(-7).toString('hex')).toBe('787fff816102ff');
  const old = Slice.of(Buffer.concat([bytes.subarray(0, -6), Buffer.from('00ffff816102ff', 'hex')]));
  old.view.setInt32(0, old.length, true);
  expect(validateListpack(old)).toBe(2);
  expect(withoutPadding(old).asBuffer().equals(bytes)).toBe(true);
  expect(readBothWays(new Listpack(arena).openBytes(old.view, 0))).toEqual(texts);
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

const ziplistOf = (last, count, entries) => {
  const bytes = Buffer.from(`${'00'.repeat(10)}${entries.replaceAll(' ', '')}ff`, 'hex');
  bytes.writeUInt32LE(bytes.length);
  bytes.writeUInt32LE(bytes.length - 1 - last, 4);
  bytes.writeUInt16LE(count, 8);
  return bytes;
};
const ziplist = ziplistOf(
  6,
  8,
  `00f3 02fe80 03c00080 04f0ffff7f 05d000000080 06e0ffffffffffffff7f 0a4100${'78'.repeat(256)} fe0301000000`,
);

test('a ziplist becomes a listpack of the same elements', () => {
  const texts = ['2', '-128', '-32768', '8388607', '-2147483648', '9223372036854775807', 'x'.repeat(256), ''];
  expect(ziplistToListpack(Slice.of(ziplist)).toString('hex')).toBe(packOf(texts).contents().toString('hex'));
});

test('a damaged ziplist is refused, or becomes a valid listpack', () => {
  fc.assert(
    fc.property(fc.oneof(fc.nat(45), fc.nat(ziplist.length - 1)), fc.nat(255), (at, byte) => {
      const listpack = ziplistToListpack(Slice.of(Buffer.from(ziplist).fill(byte, at, at + 1)));
      if (listpack !== undefined) expect(validateListpack(listpack)).toBe(8);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
