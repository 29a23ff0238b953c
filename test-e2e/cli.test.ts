/** redis-cli on our own server. peers/cli.test.ts compares it with Redis's, byte for byte. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from './support/certificates.ts';
import { eventually, executable, freePort, launch, launchForFile, run, temporaryFolder } from './support/index.ts';

const program = executable('cinnabar', 'redis-cli');
const server = await launchForFile({ args: ['--repl-diskless-sync-delay', 0] });
const client = await server.connect();

const cli = (line, options) => run(program, ['-p', server.port, ...line.split(' ').filter(Boolean)], options);

/** A redis-cli that keeps running. */
function start(line, port = server.port) {
  const child = spawn(program, ['-p', String(port), ...line.split(' ').filter(Boolean)]);
  onTestFinished(() => child.kill('SIGKILL'));
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (seen[name] += chunk));
  const shows = (pattern) => eventually(() => expect(seen.stdout).toMatch(pattern));
  return { child, seen, shows, code: once(child, 'close').then(([code]) => code) };
}

/** A server that answers each chunk of input with the next of `replies`, and then hangs up. */
async function scripted(...replies) {
  const listener = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', () => socket[replies.length > 1 ? 'write' : 'end'](replies.shift() ?? ''));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close());
  return listener.address().port;
}

test.each([
  ['--no-raw', '1) (integer) 1\n2) 1) "\\xc3\\xa9\\""\n   2) (nil)\n'],
  ['--raw', '1\né"\n\n'],
  ['--csv', '1,"\\xc3\\xa9\\"",NULL\n'],
  ['--json', '[1,["é\\"",null]]\n'],
  ['--quoted-json', `${JSON.stringify([1, ['\\xc3\\xa9\\"', null]])}\n`],
])('%s', async (format, stdout) => {
  expect(await cli(`${format} eval return{1,{ARGV[1],false}} 0 é"`)).toEqual({ code: 0, stdout, stderr: '' });
});

test('only -e and a failure to connect give status 1', async () => {
  const port = await freePort();
  expect(await Promise.all([cli('get'), cli('-e get'), cli(`-p ${port} ping`)])).toEqual([
    { code: 0, stdout: "ERR wrong number of arguments for 'get' command\n\n", stderr: '' },
    { code: 1, stdout: '', stderr: "ERR wrong number of arguments for 'get' command\n" },
    { code: 1, stdout: '', stderr: `Could not connect to Redis at 127.0.0.1:${port}: Connection refused\n` },
  ]);
});

test('bytes that are not UTF-8 pass through -x and --raw', async () => {
  const value = Buffer.from(Array.from({ length: 200_000 }, (_, i) => i));
  const path = join(temporaryFolder(), 'value');
  await cli('-x set binary', { input: value });
  await run('sh', ['-c', `"$0" -p ${server.port} -D '' get binary > "$1"`, program, path]);
  expect(readFileSync(path).equals(value)).toBe(true);
});

test('a reply of many buffers is whole, in each format', async () => {
  const items = Array.from({ length: 12_000 }, (_, i) => `"\x01${'x'.repeat(i % 1000 ? i % 90 : 70_000)}${i}`);
  await client.call('RPUSH', 'long', ...items);
  const [raw, json, standard] = await Promise.all(
    ['--raw', '--json', '--no-raw'].map((f) => cli(`${f} lrange long 0 -1`)),
  );
  expect(raw.stdout.split('\n')).toEqual([...items, '']);
  expect(JSON.parse(json.stdout)).toEqual(items);
  const rows = items.map((item, i) => `${String(i + 1).padStart(5)}) "\\"\\x01${item.slice(2)}"`);
  expect(standard.stdout.split('\n')).toEqual([...rows, '']);
  await client.call('DEL', 'long');
});

test('a closed pipe ends it quietly', async () => {
  const { child, shows, seen, code } = start('-r 1000000 ping');
  await shows('PONG');
  child.stdout.destroy();
  expect([await code, seen.stderr]).toEqual([141, '']);
});

async function killClientNamed(name) {
  const [, id] = new RegExp(`id=(\\d+) .* name=${name} `).exec(await client.call('CLIENT', 'LIST'));
  await client.call('CLIENT', 'KILL', 'ID', id);
}

test('the shell reports a lost connection, then returns to its database', async () => {
  const { child, shows, seen, code } = start('--name lost');
  child.stdin.write('\ufeffselect 5\r\nmulti\r\n');
  await shows('OK\nOK\n');
  await killClientNamed('lost');
  child.stdin.end('incr never\nclient info\nexists never\n');
  expect(await code).toBe(0);
  expect(seen.stderr).toMatch(/^Error: /);
  expect(seen.stdout).toMatch(/ db=5 .*\n0\n$/);
});

test('a SELECT in a transaction that was cut off is forgotten', async () => {
  const { child, shows, seen, code } = start('--name cut');
  child.stdin.write('multi\nselect 5\n');
  await shows('QUEUED');
  await killClientNamed('cut');
  child.stdin.end('exec\nclient info\n');
  await code;
  expect(seen.stdout).toContain(' db=0 ');
});

test('nothing is written to a database, or a server, that was not asked for', async () => {
  const folder = temporaryFolder();
  const script = join(folder, 'set.lua');
  writeFileSync(script, "return redis.call('set', 'unasked', 1)");
  const fromFolder = (line) => run('sh', ['-c', `"$0" -p ${server.port} ${line} < "$1"`, program, folder]);
  const outcomes = await Promise.all([
    cli(`-n 99 --eval ${script}`),
    cli(`--user nobody --pass wrong --eval ${script}`),
    fromFolder('-x set unasked'),
    fromFolder('--pipe'),
    cli('', { input: 'connect 127.0.0.1 70o0\nset unasked 1\n' }),
  ]);
  expect(outcomes.map(({ code }) => code)).toEqual([1, 1, 1, 1, 0]);
  expect(await client.call('EXISTS', 'unasked')).toBe(0);
});

test.each([
  ['\ufeffping\r\n\r\nPING\r\n', 2],
  ['', 0],
])('--pipe reads %j', async (input, replies) => {
  expect((await cli('--pipe', { input })).stdout).toContain(`errors: 0, replies: ${replies}\n`);
});

test.each(['redis-check-aof', 'redis-check-rdb'])('%s does not take a pipe for an empty file', async (name) => {
  const { code, stdout } = await run('sh', ['-c', 'echo junk | "$0" /dev/stdin', executable('cinnabar', name)]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('it is a pipe')]);
});

test('a subscriber prints messages as they come', async () => {
  const { shows } = start('--csv subscribe a b');
  await shows('"subscribe","b",2\n');
  await client.call('PUBLISH', 'a', 'hello');
  await shows(/2\n"message","a","hello"\n$/);
});

test('-c follows ASK', async () => {
  const target = await scripted('+OK\r\n', '+THERE\r\n');
  const source = await scripted(`-ASK 1 127.0.0.1:${target}\r\n`);
  expect((await cli(`-c -p ${source} get k`)).stdout).toBe('THERE\n');
});

test('--pipe loads keys that --scan and --bigkeys then find', async () => {
  const keys = Array.from({ length: 2000 }, (_, i) => `key:${i}`);
  const input = `${keys.map((key, i) => `set ${key} ${i === 7 ? 'longest' : 'v'}\r\n`).join('')}nosuch\r\n`;
  const piped = await cli('-n 1 --pipe', { input });
  expect(piped).toMatchObject({ code: 1, stdout: expect.stringContaining('errors: 1, replies: 2001\n') });
  const [scan, big] = await Promise.all([cli('-n 1 --scan'), cli('-n 1 --bigkeys')]);
  expect(scan.stdout.trim().split('\n').sort()).toEqual(keys.sort());
  expect(big.stdout).toContain('Biggest string found "key:7" has 7 bytes');
});

test('--rdb fetches a snapshot, and a broken transfer spares the old file', async () => {
  const cwd = temporaryFolder();
  expect((await cli('--rdb copy.rdb', { cwd })).code).toBe(0);
  expect((await run(executable('cinnabar', 'redis-check-rdb'), ['copy.rdb'], { cwd })).code).toBe(0);
  const good = readFileSync(join(cwd, 'copy.rdb'));
  const port = await scripted('+OK\r\n', '+OK\r\n', '+PONG\r\n', '$100\r\nREDIS');
  expect((await cli(`-p ${port} --rdb copy.rdb`, { cwd })).code).toBe(1);
  expect(readdirSync(cwd)).toEqual(['copy.rdb']);
  expect(readFileSync(join(cwd, 'copy.rdb'))).toEqual(good);
});

test('--replica shows writes', async () => {
  const { seen, shows } = start('--replica');
  await eventually(() => expect(seen.stderr).toContain('Logging commands'));
  await client.call('SET', 'followed', 1);
  await shows('"SET","followed","1"\n');
});

test('the measuring modes report', async () => {
  await Promise.all([
    start('--stat').shows(/^------- data.*\nkeys .*\n\d+ +[\d.]+[KM] +\d+ +0 +\d+ \(\+0\) +\d+/),
    start('--latency -i 0.1').shows(/^\d+ \d+ \d+\.\d\d \d+\n$/),
    start('--latency-history -i 0.1').shows(' seconds range\n'),
    start('--latency-dist -i 0.1').shows(/m\?\S+\n/),
    start('--intrinsic-latency 0.1').shows('longer than the average latency.\n'),
    start('-n 2 --lru-test 10').shows(/^\d+ Gets\/sec \| Hits: [1-9]/),
  ]);
});

test('--cluster runs the commands of cluster-trib', async () => {
  const { code, stderr } = await cli(`--cluster check 127.0.0.1:${server.port}`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('is not a cluster node')]);
});

test('help needs no server', async () => {
  expect((await cli(`-p ${await freePort()} help getdel`)).stdout).toContain('Returns a string and deletes its key.');
});

test('--tls trusts only the authority that it is given', async () => {
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('server', authority);
  const port = await freePort();
  const { dir: cwd } = await launch({
    files: { 'ca.pem': authority.cert, 'cert.pem': cert, 'key.pem': key },
    args: `--tls-port ${port} --tls-ca-cert-file ca.pem --tls-cert-file cert.pem --tls-key-file key.pem`.split(' '),
  });
  writeFileSync(join(cwd, 'other.pem'), issueCertificate('other').cert);
  const ping = (trust) => cli(`-p ${port} --tls --cert cert.pem --key key.pem ${trust} ping`, { cwd });
  const outcomes = await Promise.all(['--cacert ca.pem', '--insecure', '--cacert other.pem', ''].map(ping));
  expect(outcomes.map(({ code, stdout }) => stdout || code)).toEqual(['PONG\n', 'PONG\n', 1, 1]);
  const anonymous = await cli(`-p ${port} --tls --cacert ca.pem ping`, { cwd });
  expect(anonymous.stderr).toMatch(/^Error: [\w ]+\n$/);
});
