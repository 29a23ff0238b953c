import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyParser, ServerError, toPlainReply } from './reply-parser.ts';

function parse(chunks) {
  const parser = new ReplyParser();
  const replies = [];
  for (const chunk of chunks) {
    parser.feed(Buffer.from(chunk, 'latin1'));
    for (let reply = parser.next(); reply; reply = parser.next()) replies.push(toPlainReply(reply));
  }
  return replies;
}

const SPECIMENS = [
  ['+OK\r\n', 'OK'],
  ['\n\n+FULLRESYNC\r\n', 'FULLRESYNC'],
  ['-ERR no\r\n', new ServerError('ERR no')],
  ['!3\r\nA b\r\n', new ServerError('A b')],
  [':-9223372036854775808\r\n', -(2n ** 63n)],
  [':9007199254740991\r\n', 2 ** 53 - 1],
  [':9007199254740993\r\n', 2n ** 53n + 1n],
  [`+${'long '.repeat(9)}\r\n`, 'long '.repeat(9)],
  ['$4\r\n\r\n\xff\0\r\n', '\r\n\xff\0'],
  ['$0\r\n\r\n', ''],
  ['$-1\r\n', null],
  ['*-1\r\n', null],
  ['=6\r\ntxt:hi\r\n', 'hi'],
  ['*3\r\n*0\r\n*1\r\n_\r\n,-inf\r\n', [[], [null], -Infinity]],
  ['%1\r\n+k\r\n~1\r\n#t\r\n', ['k', [true]]],
  ['|1\r\n+a\r\n:1\r\n:2\r\n', 2],
];

test('gives the same replies wherever the input is cut', () => {
  const property = fc.property(
    fc.array(fc.constantFrom(...SPECIMENS)),
    fc.integer({ min: 1, max: 40 }),
    (specimens, size) => {
      const chunks = specimens
        .map(([wire]) => wire)
        .join('')
        .match(new RegExp(`[^]{1,${size}}`, 'g'));
      expect(parse(chunks ?? [])).toEqual(specimens.map(([, value]) => value));
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  ['HTTP/1.1 400\r\n', 'reply type byte'],
  ['+OK\n', 'CRLF'],
  [':1x\r\n', 'invalid integer'],
  [':-\r\n', 'invalid integer'],
  ['$\r\n', 'invalid length'],
  ['\xff\r\n', 'reply type byte'],
  ['$1\r\nabc\r\n', 'longer than it declared'],
  ['*99999999999\r\n', 'invalid length'],
  ['*1\r\n'.repeat(2000), 'too deeply'],
  ['+'.repeat(2 ** 21), 'too long'],
])('refuses malformed input %#', (wire, cause) => {
  expect(() => parse([wire])).toThrow(cause);
});
