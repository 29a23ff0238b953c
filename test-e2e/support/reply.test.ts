import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Reply, ReplyReader, toValue, toWire } from './reply.ts';

const EXAMPLES = [
  ['+OK\r\n', 'OK'],
  ['-ERR no\r\n', new Error('ERR no')],
  [':-7\r\n', -7],
  [':9007199254740993\r\n', 9007199254740993n],
  [',-inf\r\n', Number.NEGATIVE_INFINITY],
  ['#t\r\n', true],
  ['_\r\n', null],
  ['$-1\r\n', null],
  ['*-1\r\n', null],
  ['$4\r\na\r\nb\r\n', 'a\r\nb'],
  ['=6\r\ntxt:hi\r\n', 'hi'],
  ['*2\r\n*0\r\n~1\r\n:1\r\n', [[], [1]]],
  ['%1\r\n+key\r\n>1\r\n$0\r\n\r\n', { key: [''] }],
  ['|1\r\n+ttl\r\n:3\r\n+value\r\n', 'value'],
] as const;

test('replies keep their bytes and values however the stream is cut', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...EXAMPLES)), fc.integer({ min: 1, max: 20 }), (examples, chunkSize) => {
      const replies: Reply[] = [];
      const reader = new ReplyReader((reply) => replies.push(reply));
      const stream = Buffer.from(examples.map(([wire]) => wire).join(''));
      for (let at = 0; at < stream.length; at += chunkSize) reader.feed(stream.subarray(at, at + chunkSize));
      expect(replies.map((reply) => [toWire(reply), toValue(reply)])).toEqual(examples);
    }),
    { seed: 1 },
  );
});

test.each(['?\r\n', '+OK\n', '$01\r\na\r\n', '$1\r\nab\r\n', '*x\r\n'])('the reader refuses %j', (wire) => {
  expect(() => new ReplyReader(() => {}).feed(Buffer.from(wire))).toThrow(/reply/);
});
