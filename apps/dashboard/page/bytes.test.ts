import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromHex, fromText, layOutJson, show, toHex, toText } from './bytes.ts';

const latin1 = (bytes) => Buffer.from(bytes).toString('latin1');
const anyBytes = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' })).map(latin1);

test('each view that can be edited gives the same bytes back', () => {
  const roundTrips = fc.property(anyBytes, (bytes) => {
    expect(fromHex(toHex(bytes))).toBe(bytes);
    const text = toText(bytes);
    if (text !== undefined) expect(fromText(text)).toBe(bytes);
  });
  fc.assert(roundTrips, { seed: 1, numRuns: 500 });
});

test.each([
  ['Caf\xc3\xa9', 'Café', 'Café'],
  ['\xef\xbb\xbfa', '\ufeffa', '\\xef\\xbb\\xbfa'],
  ['a\r\nb', undefined, 'a\\r\\nb'],
  ['\xff\x00\xc3\xa9', undefined, '\\xff\\x00é'],
])('%j is edited as %j and shown as %j', (bytes, text, shown) => {
  expect([toText(bytes), show(bytes)]).toEqual([text, shown]);
});

test('laying out JSON keeps big numbers, the order of keys and the inside of strings', () => {
  const text = '{"2":9007199254740993,"1":[1.10,{}],"a, \\"b\\"":"{ }"}';
  expect(layOutJson(layOutJson(text, 'indented'), 'compact')).toBe(text);
  expect(layOutJson('{"a":', 'indented')).toBeUndefined();
  const matchesStringify = fc.property(fc.jsonValue(), (value) => {
    expect(layOutJson(JSON.stringify(value), 'indented')).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(matchesStringify, { seed: 1 });
});
