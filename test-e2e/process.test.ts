import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Client, eventually, executable, freePort, launch, run, temporaryFolder } from './support/index.ts';

const runServer = (args, options) => run(executable('cinnabar'), args, { cwd: temporaryFolder(), ...options });
const entries = (log) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('--version and --help print and exit', async () => {
  const [version, help] = await Promise.all([runServer(['--version']), runServer(['-h'])]);
  expect(version).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Redis server v=\d+\.\d+\.\d+ cinnabar=/) });
  expect(help).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Usage: redis-server/) });
});

test('a bad line is refused in plain text, with its place and cause but no password', async () => {
  const file = join(temporaryFolder(), 'redis.conf');
  writeFileSync(file, 'hz 10\nrequirepass hunter2 # mine\n');
  const { code, stdout, stderr } = await runServer([file]);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/^\*\*\* FATAL CONFIG FILE ERROR/),
    `Reading the configuration file, at line 2 of ${file}`,
    ">>> 'requirepass (redacted)'",
    'wrong number of arguments',
  ]);
});

test.each(['SIGTERM', 'SIGINT'])('%s stops the server in good order, and SIGHUP does not', async (signal) => {
  const server = await launch({ args: ['--pidfile', 'redis.pid'] });
  await eventually(() => server.log.includes('Ready to accept connections'));
  expect(readFileSync(server.file('redis.pid'), 'utf8')).toBe(`${server.pid}\n`);
  server.signal('SIGHUP');
  expect(await (await server.connect()).call('PING')).toBe('PONG');

  expect(await server.kill(signal)).toEqual({ code: 0, signal: null });
  expect(existsSync(server.file('redis.pid'))).toBe(false);
  expect(server.log).toMatch(new RegExp(` PID: ${server.pid}.*Server initialized`, 's'));
  expect(entries(server.log).at(-1)).toMatchObject({ pid: server.pid, msg: expect.stringContaining('bye bye') });
});

/** Resolves once a script that never ends has passed the threshold. */
async function launchBusy() {
  const server = await launch({ args: ['--busy-reply-threshold', 1, '--hz', 1] });
  const [caller, other] = [await server.connect(), await server.connect()];
  const loop = () => caller.call('EVAL', 'while true do end', 0).catch(() => {});
  void loop().then(loop);
  await eventually(() => server.log.includes('Slow script detected'));
  return { server, other };
}

test('SIGTERM waits for a script, and stops the server before the next one', async () => {
  const { server, other } = await launchBusy();
  const exit = server.kill('SIGTERM');
  await eventually(() => server.log.includes('Received SIGTERM'));
  await other.call('SCRIPT', 'KILL');
  expect(await exit).toEqual({ code: 0, signal: null });
});

test('a second SIGINT does not wait for a script', async () => {
  const { server } = await launchBusy();
  server.signal('SIGINT');
  await eventually(() => server.log.includes('Received SIGINT'));
  expect(await server.kill('SIGINT')).toEqual({ code: 1, signal: null });
});

test("a port in use is the last line of the log, and the other server's PID file stays", async () => {
  const first = await launch({ args: ['--pidfile', 'redis.pid'] });
  const args = ['--bind', first.host, '--port', first.port, '--pidfile', first.file('redis.pid')];
  const { code, stdout } = await runServer(args);
  expect(code).toBe(1);
  expect(entries(stdout).at(-1).msg).toBe(`Failed listening on port ${first.port} (tcp): Address already in use`);
  expect(readFileSync(first.file('redis.pid'), 'utf8')).toBe(`${first.pid}\n`);
});

test('a log file follows loglevel, can be rotated, and names a setting that has no effect', async () => {
  const server = await launch({ args: ['--logfile', 'redis.log', '--enable-debug-command', 'yes'] });
  const client = await server.connect();
  await eventually(() => readFileSync(server.file('redis.log'), 'utf8').includes('Ready to accept connections'));
  renameSync(server.file('redis.log'), server.file('redis.log.1'));
  await client.call('CONFIG', 'SET', 'activerehashing', 'no');
  await client.call('CONFIG', 'SET', 'loglevel', 'nothing');
  await client.call('DEBUG', 'LOG', 'unheard');
  expect(entries(readFileSync(server.file('redis.log'), 'utf8'))).toMatchObject([
    { level: 'warning', msg: expect.stringContaining('activerehashing has no effect') },
  ]);
  expect(server.log).toBe('');
});

test.runIf(process.platform === 'linux')('the process title hides the command line', async () => {
  const server = await launch({ args: ['--requirepass', 'hunter2'] });
  const title = () => readFileSync(`/proc/${server.pid}/cmdline`, 'utf8').replaceAll('\0', '');
  await eventually(() => expect(title()).toBe(`redis-server 127.0.0.1:${server.port}`));
});

test('a daemon is ready when its command returns, and a second one fails with the cause', async () => {
  const [cwd, port] = [temporaryFolder(), await freePort()];
  const pidFile = join(cwd, 'redis.pid');
  const start = () =>
    runServer(['--daemonize', 'yes', '--pidfile', pidFile, '-'], { cwd, input: `bind 127.0.0.1\nport ${port}` });

  expect(await start()).toEqual({ code: 0, stdout: '', stderr: '' });
  const pid = Number(readFileSync(pidFile, 'utf8'));
  onTestFinished(() => existsSync(pidFile) && process.kill(pid, 'SIGKILL'));
  const client = await Client.connect({ host: '127.0.0.1', port });
  expect(await client.call('INFO', 'server')).toContain(`process_id:${pid}\r\n`);

  expect(await start()).toMatchObject({ code: 1, stderr: expect.stringContaining('Address already in use') });
  client.close();
  process.kill(pid, 'SIGTERM');
  await eventually(() => !existsSync(pidFile));
});
