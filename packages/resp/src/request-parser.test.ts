import { bufferOn, viewOf } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RequestParser, RequestSource, Span } from './index.ts';

const frame = (words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

/** Feeds `text` in packets of the given sizes, as a connection would. */
function parseAll(text, packetSizes = [text.length], settings = {}) {
  const parser = new RequestParser();
  const source = Object.assign(new RequestSource(), settings);
  const bytes = Buffer.from(text, 'latin1');
  const requests = [];
  for (let at = 0, end = 0, packet = 0; end < bytes.length; packet++) {
    end = Math.min(bytes.length, end + packetSizes[packet % packetSizes.length]);
    do {
      parser.parse(viewOf(bytes.subarray(0, end)), at, end, source);
      if (parser.error !== undefined) return { requests, error: parser.error };
      for (let i = 0; i < parser.count; i++) {
        const words = [];
        for (let span = parser.firstSpans[i]; span < parser.firstSpans[i + 1]; span += Span.Words) {
          words.push(bufferOn(parser.view, parser.spans[span], parser.spans[span + Span.Length]).toString('latin1'));
        }
        requests.push(words);
      }
      at = parser.inputStarts[parser.count];
    } while (parser.count > 0);
  }
  return { requests };
}

const packetSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 5000 })), {
  minLength: 1,
});
const stringOf = (alphabet, options) => fc.string({ unit: fc.constantFrom(...alphabet), ...options });

test('any split of any mix of requests parses to those requests', () => {
  const framed = fc.array(stringOf('a\r\n$*1\0\xff', { maxLength: 120, size: 'max' }), { maxLength: 12 });
  const inline = fc.array(stringOf('ab1', { minLength: 1 }), { maxLength: 4 });
  const request = fc.oneof(
    framed.map((words) => ({ words, text: frame(words) })),
    inline.map((words) => ({ words, text: `${words.join(' ')}\r\n` })),
  );
  fc.assert(
    fc.property(fc.array(request, { maxLength: 100, size: 'max' }), packetSizes, (sent, sizes) => {
      const requests = sent.map(({ words }) => words).filter((words) => words.length > 0);
      expect(parseAll(sent.map(({ text }) => text).join(''), sizes)).toEqual({ requests });
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('garbage gives the same requests and the same error however it is split', () => {
  const piece = fc.constantFrom('*1\r\n', '*2\r\n', '$1\r\n', '$0\r\n', '\r\n', '\n', '*', '$', '-', '1', 'a', '"');
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1, maxLength: 20, size: 'max' }), packetSizes, (text, sizes) => {
      expect(parseAll(text, sizes)).toEqual(parseAll(text));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('a request may have more arguments than a usual batch', () => {
  const words = Array.from({ length: 5000 }, (_, i) => String(i));
  expect(parseAll(frame(['a']) + frame(words), [10_000])).toEqual({ requests: [['a'], words] });
});

test.each([
  ['*x\r\n', 'invalid multibulk length'],
  ['*3000000000\r\n', 'invalid multibulk length'],
  ['*1\r\n:1\r\n', "expected '$', got ':'"],
  ['*1\r\n$-1\r\n', 'invalid bulk length'],
  ['*1\r\n$01\r\n', 'invalid bulk length'],
  ['*1\r\n$20001\r\n', 'invalid bulk length', { longestBulk: 20_000 }],
  ['*1\r\n$1\r\nab\r\n', 'invalid CRLF in request'],
  ['get "a\r\n', 'unbalanced quotes in request'],
  ['a'.repeat(70_000), 'too big inline request'],
  [`*${'1'.repeat(70_000)}`, 'too big mbulk count string'],
  [`*1\r\n$${'1'.repeat(70_000)}`, 'too big bulk count string'],
  ['*11\r\n', 'unauthenticated multibulk length', { isUnauthenticated: true }],
  ['*1\r\n$16385\r\n', 'unauthenticated bulk length', { isUnauthenticated: true }],
])('malformed input %# is refused after the request before it', (text, error, settings) => {
  expect(parseAll(frame(['ping']) + text, undefined, settings)).toEqual({ requests: [['ping']], error });
});
