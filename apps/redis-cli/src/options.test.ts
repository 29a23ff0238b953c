import { expect, test } from 'vitest';
import { parseOptions } from './options.ts';

const parse = (line) => parseOptions(line.split(' '), false);

test.each([
  ['-u redis://db.example', { host: 'db.example', port: 6379, password: undefined }],
  ['-u rediss://ann:p%40/s#@[::1]:7000/3', { usesTls: true, user: 'ann', password: 'p@/s#', host: '::1', database: 3 }],
  ['-u redis://pw@h:1', { user: undefined, password: 'pw', port: 1 }],
  ['-u redis://:pw@h/', { user: undefined, password: 'pw', database: 0 }],
  ['-i 0.5 -r -1 incrby k -1 --raw', { intervalMs: 500, repeat: -1, words: ['incrby', 'k', '-1', '--raw'] }],
  ['--latency-history --latency', { mode: 'latency-history' }],
  [
    '--cluster-replicas 1 --cluster create a:1 b:2 -a pw --cluster-yes',
    { modeArgument: 'create', password: 'pw', words: ['--cluster-replicas', '1', 'a:1', 'b:2', '--cluster-yes'] },
  ],
  ['-h', { mode: 'help' }],
])('%s', (line, want) => expect(parse(line)).toMatchObject(want));

test.each([
  ['-n one flushdb', "Invalid value for -n: 'one'"],
  ['-p 63x', 'Invalid server port.'],
  ['-i -1', 'Invalid value for -i'],
  ['-u redis://a%zz@h', 'Illegal character in URI encoding'],
  ['--lru-test 0', 'Invalid value for --lru-test'],
  ['--ldb', 'require --eval'],
])('%s is refused', (line, message) => expect(() => parse(line)).toThrow(message));
