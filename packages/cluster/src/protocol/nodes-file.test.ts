import { splitLines } from '@cinnabar/config';
import { expect, test } from 'vitest';
import { formatNodesFile, parseNodesFile } from './nodes-file.ts';

const [A, B, C] = ['a', 'b', 'c'].map((letter) => letter.repeat(40));

const FILE = `${A} 127.0.0.1:7000@17000,one.test,tls-port=7100,nodename=one,shard-id=${A} myself,master - 0 0 3 connected 0-99 200 [5->-${B}] [100-<-${B}]
${B} ::1:7001@17001,,tls-port=0,shard-id=${B} master,fail - 0 0 2 disconnected 100-199
${C} :0@0,,tls-port=0,shard-id=${A} slave,noaddr,nofailover ${A} 0 0 3 disconnected
vars currentEpoch 7 lastVoteEpoch 6
`;

const parse = (text, isTls = false) => parseNodesFile(splitLines(text, 'it'), isTls, 1);

test.each([
  { name: 'as it was written', text: FILE },
  { name: 'with CRLF and a byte order mark', text: `\xef\xbb\xbf${FILE.replaceAll('\n', '\r\n')}` },
  {
    name: 'with blank lines, comments and tabs',
    text: `# nodes\n${FILE.replaceAll('\n', ' \n\n').replaceAll(' 0 ', '\t0  ')}`,
  },
  { name: 'with flags in capitals', text: FILE.replace('myself,master', 'MYSELF,Master').replace('vars', 'VARS') },
  { name: "with another server's extra fields", text: FILE.replace('tls-port=0', 'client-ipv4=10.0.0.1,tls-port=0') },
])('a file $name is read whole', ({ text }) => expect(formatNodesFile(parse(text))).toBe(FILE));

test("Redis 3's addresses are read, with the port of the bus's kind", () => {
  const text = `${A} 10.0.0.1:7000 myself,master - 0 0 0 connected`;
  expect(parse(text).myself.address).toEqual({ ip: '10.0.0.1', tcpPort: 7000, tlsPort: 0, busPort: 17000 });
  expect(parse(text, true).myself.address).toMatchObject({ tcpPort: 0, tlsPort: 7000 });
});

test.each([
  ['0-99', '0-16384', "line 1: '16384' is not a slot"],
  ['100-199', '99-199', 'line 2: slot 99 has two owners'],
  ['master,fail', 'master,ill', "line 2: 'ill' is not a flag"],
  ['myself,', '', "exactly one node must have the flag 'myself'"],
  ['lastVoteEpoch 6', 'lastVoteEpoch', "line 4: '' is not an epoch"],
  [' 0 0 3 disconnected', '', 'line 3: a node needs at least 8 fields'],
])('changing %j to %j is refused with its cause', (before, after, cause) => {
  expect(() => parse(FILE.replace(before, after))).toThrow(cause);
});
