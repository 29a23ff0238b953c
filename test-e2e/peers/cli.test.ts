/** Our redis-cli and Redis's, on one real Redis: standard output, standard error and the exit code must be the same. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { executable, freePort, launchForFile, run } from '../support/index.ts';

const server = await launchForFile({
  implementation: 'redis',
  args: ['--enable-debug-command', 'yes', '--repl-diskless-sync-delay', 0],
});
const client = await server.connect();
const closedPort = await freePort();
await client.call('ACL', 'SETUSER', 'ann', 'on', '>p@ss', '~*', '+@all');
writeFileSync(join(server.dir, 'echo.lua'), 'return {KEYS, ARGV}');

async function outcome(implementation, args, options) {
  await client.pipeline([
    ['FLUSHALL'],
    ['SET', 'text', Buffer.from('ab\\\n\t\x00\x7f\xf0/', 'latin1')],
    ['SET', 'quote', '"'],
    ['RPUSH', 'list', ...Array.from({ length: 12 }, (_, i) => i)],
    ['HSET', 'hash', 'f', 'é', 1, 2],
    ['SADD', 'set', 1, 2],
    ['ZADD', 'zset', 1.5, 'a', 'inf', 'b'],
    ['XADD', 'stream', '1-1', 'f', 'v'],
  ]);
  return run(executable(implementation, 'redis-cli'), ['-p', server.port, ...args], { cwd: server.dir, ...options });
}

async function expectSame(args, options = {}, blur = (result) => result) {
  const theirs = blur(await outcome('redis', args, options));
  expect(blur(await outcome('cinnabar', args, options))).toEqual(theirs);
}

const EVERY_SHAPE = `get text
get missing
lrange list 0 -1
lrange missing 0 -1
hgetall hash
hgetall missing
smembers set
smembers missing
zrange zset 0 -1 withscores
xread streams stream 0
xinfo groups stream
incr list
eval "return {1,{},{{'a',{ok='b'}},{err='c'}},false}" 0
${['double', 'null', 'set', 'map', 'true', 'false', 'verbatim', 'push'].map((type) => `debug protocol ${type}`).join('\n')}
info cluster
`;
const FORMATS = ['--raw', '--no-raw', '--csv', '--json', '--quoted-json'];

test.each(FORMATS.flatMap((format) => ['-2', '-3'].map((protocol) => [format, protocol])))(
  'every shape of reply with %s %s',
  (...args) => expectSame(args, { input: EVERY_SHAPE }),
);

test.each([
  ['set k é'],
  ['--json get quote'],
  ['--csv get quote'],
  ['nosuch a'],
  ['-e nosuch a'],
  ['-e get missing'],
  ['--json hgetall hash'],
  ['-d , -D ; lrange list 0 2'],
  ['-r 3 -i 0.01 incr n'],
  ['-r 0 incr n'],
  ['-n 3 dbsize'],
  ['-n 99 dbsize'],
  ['-n 99 --scan'],
  ['-a wrong ping'],
  ['--user ann --pass p@ss --no-auth-warning acl whoami'],
  [`-u redis://ann:p%40ss@127.0.0.1:${server.port}/2 acl whoami`],
  ['-u http://127.0.0.1 ping'],
  ['--name me client getname'],
  ['--quoted-input echo "a\\x41"'],
  ['--quoted-input echo "a'],
  ['--eval echo.lua a b , c , d'],
  ['--eval missing.lua'],
  ['--scan'],
  ['--scan --no-raw --pattern *s* --count 2'],
  ['--bigkeys'],
  ['--memkeys'],
  ['--hotkeys'],
  [`-p ${closedPort} ping`],
  [`-p ${closedPort} --scan`],
  ['-s missing.sock ping'],
  ['-p 70000 ping'],
  ['--nosuch'],
  ['-n'],
  ['-2 -3 ping'],
  ['-x -X tag ping'],
  ['-x echo', 'two\nlines\n'],
  ['-X tag lpos list tag rank 1', '7'],
  ['-X tag echo other', '7'],
  ['--user ann --askpass acl whoami', 'p@ss\n'],
  ['--pipe', 'set a 1\r\n*2\r\n$4\r\nincr\r\n$1\r\na\r\nincr a'],
  ['--pipe', 'set a 1\r\nincr list\r\n'],
  ['--pipe --pipe-timeout 1', 'blpop missing 0\r\n'],
  ['', 'set a "1 2"\r\n\r\n  get a\nget "a\n3 incr n\n0 incr n\n:set x\n:x\nrestart\nquit\nping\n'],
  ['-e', 'nosuch\nping'],
  ['--no-raw', 'multi\nselect 2\nset a 1\nexec\nget a\nreset\nget a'],
  ['', 'subscribe a b\nping\nunsubscribe a b\nget missing'],
  ['-3 --no-raw --show-pushes yes', 'client tracking on\nget a\nset a 1\nping\n'],
  [`-p ${closedPort}`, `ping\nconnect 127.0.0.1 ${server.port}\nping\n`],
  ['', 'help get\nhelp @bitmap\nhelp config set\nhelp zadd\nhelp sort\nhelp nosuch\n'],
  ['--ldb --eval echo.lua a , b', 'list\neval 1 + "2"\ncontinue\n'],
])('%s %j', (line, input) => expectSame(line.split(' ').filter(Boolean), { input, env: { TERM: 'xterm' } }));

test('REDISCLI_AUTH', () => expectSame(['--user', 'ann', 'acl', 'whoami'], { env: { REDISCLI_AUTH: 'p@ss' } }));

test('--hotkeys under an LFU policy', async () => {
  await client.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu', 'lfu-decay-time', 0);
  await expectSame(['--hotkeys']);
});

test.each(['yes', 'no'])('--rdb with repl-diskless-sync %s', async (isDiskless) => {
  await client.call('CONFIG', 'SET', 'repl-diskless-sync', isDiskless);
  await expectSame(['--rdb', 'copy.rdb'], {}, (result) => ({ ...result, stderr: result.stderr.replace(/\d+/g, 'N') }));
  const checked = await run(executable('redis', 'redis-check-rdb'), ['copy.rdb'], { cwd: server.dir });
  expect(checked.stdout).toContain('7 keys read');
  expect(readFileSync(join(server.dir, 'copy.rdb')).at(-9)).toBe(0xff);
});
