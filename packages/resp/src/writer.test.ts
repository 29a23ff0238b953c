import { expect, test } from 'vitest';
import { RespWriter } from './index.ts';

function unknownLength(reply, kind, length, elements) {
  const mark = reply.begin();
  for (let i = 0; i < elements; i++) reply.integer(1);
  reply.end(mark, kind, length);
}

test.each([
  ['a whole double', (reply) => reply.double(-100000000), '$10\r\n-100000000\r\n', ',-100000000\r\n'],
  ['a fraction', (reply) => reply.double(1.5), '$3\r\n1.5\r\n', ',1.5\r\n'],
  ['a null array', (reply) => reply.nullArray(), '*-1\r\n', '_\r\n'],
  ['a boolean', (reply) => reply.boolean(true), ':1\r\n', '#t\r\n'],
  ['verbatim text', (reply) => reply.verbatim('hi'), '$2\r\nhi\r\n', '=6\r\ntxt:hi\r\n'],
  ['an error that quotes a line break', (reply) => reply.error('ERR a\r\nb'), '-ERR a  b\r\n', '-ERR a  b\r\n'],
  [
    'a map of unknown length',
    (reply) => unknownLength(reply, 'map', 5, 10),
    `*10\r\n${':1\r\n'.repeat(10)}`,
    `%5\r\n${':1\r\n'.repeat(10)}`,
  ],
])('%s is written in each protocol', (_name, write, ...wanted) => {
  const written = [2, 3].map((protocol) => {
    const writer = Object.assign(new RespWriter(), { protocol });
    write(writer);
    return writer.bytes.toString('latin1');
  });
  expect(written).toEqual(wanted);
});
