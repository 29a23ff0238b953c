import { LzfCompressor, Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Crc64 } from './crc64.ts';
import { RdbReader } from './reader.ts';
import { RdbWriter } from './writer.ts';
import { readZipmap } from './zipmap.ts';

const readerOf = (hex) => new RdbReader(Slice.fromText(hex.replaceAll(' ', ''), 'hex'));

test('the checksum is CRC-64/Jones, however the input is cut', () => {
  const { view } = Slice.fromText('123456789');
  for (let cut = 0; cut <= 9; cut++)
    expect(new Crc64().add(view, 0, cut).add(view, cut, 9 - cut).value).toBe(0xe9c6d914c4b8d9can);
});

test('the checksum of any bytes is what taking them a bit at a time gives', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 100, size: 'max' }), (bytes) => {
    let want = 0n;
    for (const byte of bytes) {
      want ^= BigInt(byte);
      for (let bit = 0; bit < 8; bit++) want = (want >> 1n) ^ ((want & 1n) * 0x95ac9329ac4bc9b5n);
    }
    expect(new Crc64().add(new DataView(bytes.buffer), 0, bytes.length).value).toBe(want);
  });
  fc.assert(property, { seed: 1 });
});

test('strings and sizes read back as they were written', () => {
  const text = fc.oneof(
    fc.string(),
    fc.bigInt({ min: -(2n ** 33n), max: 2n ** 33n }).map(String),
    fc.nat(9000).map((count) => 'ab'.repeat(count)),
  );
  const property = fc.property(fc.array(fc.tuple(text, fc.bigInt({ min: 0n, max: 2n ** 64n - 1n }))), (pairs) => {
    const writer = new RdbWriter(new LzfCompressor());
    for (const [string, size] of pairs) {
      writer.text(string);
      writer.size(size);
    }
    const reader = new RdbReader(writer.written);
    const read = pairs.map(() => [reader.string(), BigInt(reader.unsigned())]);
    expect(read.map(([slice, size]) => [slice.toString(), size])).toEqual(pairs);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['80 7f000000 00', 'ends too soon'],
  ['81 ffffffffffffffff', 'claims to be'],
  ['c3 02 80 70000000 0061', 'compressed string is damaged'],
  ['c4', 'does not start a string'],
])('the string %s is refused', (hex, cause) => {
  expect(() => readerOf(hex).string()).toThrow(cause);
});

test('a zipmap gives its strings', () => {
  expect(readZipmap(readerOf('08 01 0161 0101 6200 ff')).map(String)).toEqual(['a', 'b']);
  expect(() => readZipmap(readerOf('02 01 ff'))).toThrow('does not match its header');
});
