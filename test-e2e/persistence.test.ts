import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { projectRoot } from './support/executables.ts';
import { eventually, executable, launch, run } from './support/index.ts';

const AOF_ON = ['--appendonly', 'yes'];
const check = (tool, args, input) => run(executable('cinnabar', `redis-check-${tool}`), args, { input });

test('kill -9 during writes and rewrites loses no acknowledged write, and repeats none', async () => {
  const server = await launch({ args: [...AOF_ON, '--auto-aof-rewrite-min-size', 1] });
  let acknowledged = 0;
  for (let round = 1; round <= 3; round++) {
    const client = await server.connect();
    const list = await client.call('LRANGE', 'list', 0, -1);
    expect(list.length).toBeGreaterThanOrEqual(acknowledged);
    expect(list).toEqual([...list.keys()].map(String));
    const writing = (async () => {
      for (let i = list.length; i < list.length + 100_000; i++) acknowledged = await client.call('RPUSH', 'list', i);
    })().catch(() => {});
    const other = await server.connect();
    await eventually(() => acknowledged > list.length + 20);
    await other.send('BGREWRITEAOF');
    for (let i = 1; i < round * round; i++) await other.call('PING');
    await server.kill();
    await writing;
    await server.start();
  }
  expect(await (await server.connect()).call('LLEN', 'list')).toBeGreaterThanOrEqual(acknowledged);
});

test('SIGTERM saves, and a first start with the AOF builds it from that snapshot', async () => {
  const server = await launch();
  await (await server.connect()).call('SET', 'key', 'saved');
  await server.kill('SIGTERM');
  const snapshot = readFileSync(server.file('dump.rdb'));
  await server.start(AOF_ON);
  expect(await (await server.connect()).call('APPEND', 'key', ' and logged')).toBe(16);
  await expect(launch({ args: [...AOF_ON, '--dir', server.dir] })).rejects.toThrow('Another server is using');
  await server.kill();
  await server.start(AOF_ON);
  expect(await (await server.connect()).call('GET', 'key')).toBe('saved and logged');

  const script = `const { startServer } = await import(${JSON.stringify(pathToFileURL(join(projectRoot, 'dist/index.js')))});
    await (await startServer()).close();`;
  writeFileSync(server.file('dump.rdb'), snapshot.subarray(0, -3));
  const names = readdirSync(server.dir);
  expect(await run(process.execPath, ['--input-type=module', '-e', script], { cwd: server.dir })).toMatchObject({
    code: 0,
  });
  expect(readdirSync(server.dir)).toEqual(names);
  expect(await check('rdb', [server.file('dump.rdb')])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('ends too soon'),
  });
});

test('a loading server says so, and stopping it leaves its file alone', async () => {
  const server = await launch({ args: ['--enable-debug-command', 'yes'], readyWhenLogged: /Server initialized/ });
  const first = await server.connect();
  await eventually(() => first.call('DEBUG', 'POPULATE', 1000));
  await eventually(() => first.call('SAVE'));
  await server.kill();
  const snapshot = readFileSync(server.file('dump.rdb'));
  await server.start(['--key-load-delay', 100_000]);
  const client = await server.connect();
  expect(await client.wire('GET', 'key:1')).toMatch(/^-LOADING/);
  expect(await client.wire('CONFIG', 'SET', 'hz', 10, 'DIR', '.')).toMatch(/^-LOADING/);
  await eventually(async () =>
    expect(await client.info()).toMatchObject({ loading: '1', loading_total_bytes: String(snapshot.length) }),
  );
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
  expect(readFileSync(server.file('dump.rdb'))).toEqual(snapshot);
});

test('redis-check-aof mends a log that the server refuses', async () => {
  const server = await launch({ args: AOF_ON });
  const manifest = server.file('appendonlydir/appendonly.aof.manifest');
  await (await server.connect()).call('SET', 'key', 'value');
  await server.kill();
  appendFileSync(server.file('appendonlydir/appendonly.aof.1.incr.aof'), 'junk');
  await expect(server.start()).rejects.toThrow('Bad file format');
  expect(await check('aof', ['--fix', manifest], 'y\n')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Successfully truncated'),
  });
  await server.start();
  expect(await (await server.connect()).call('GET', 'key')).toBe('value');
});

test('MIGRATE deletes only the keys that the target has taken', async () => {
  const [from, to] = await Promise.all([launch(), launch({ args: ['--requirepass', 'secret'] })]);
  const [source, target] = await Promise.all([from.connect(), to.connect()]);
  const migrate = (password) =>
    source.wire('MIGRATE', to.host, to.port, '', 3, 30_000, 'AUTH', password, 'KEYS', 'list', 'busy', 'none');
  await source.pipeline([
    ['RPUSH', 'list', 'a'],
    ['EXPIRE', 'list', 1000],
    ['SET', 'busy', 'ours'],
  ]);
  await target.pipeline([
    ['AUTH', 'secret'],
    ['SELECT', 3],
    ['SET', 'busy', 'theirs'],
  ]);
  expect(await migrate('wrong')).toContain('WRONGPASS');
  expect(await migrate('secret')).toContain('BUSYKEY');
  expect(await source.call('KEYS', '*')).toEqual(['busy']);
  expect(await target.call('TTL', 'list')).toBeGreaterThan(900);
  await to.kill();
  expect(await migrate('secret')).toMatch(/^-IOERR/);
  expect(await source.call('GET', 'busy')).toBe('ours');
});

test('a write whose reply broke the output limit is still replayed', async () => {
  const server = await launch({ args: ['--appendonly', 'yes', '--client-output-buffer-limit', 'normal 100kb 0 0'] });
  const client = await server.connect();
  await client.call('RPUSH', 'list', 'x'.repeat(200_000), 'y');
  await expect(client.call('LPOP', 'list')).rejects.toThrow('closed');
  await server.restart('SIGTERM');
  expect(await (await server.connect()).call('LRANGE', 'list', 0, -1)).toEqual(['y']);
});

test('a slow write to the AOF is a LATENCY event', async () => {
  const args = ['--appendonly', 'yes', '--latency-monitor-threshold', 5, '--enable-debug-command', 'yes'];
  const client = await (await launch({ args })).connect();
  await client.pipeline([
    ['DEBUG', 'AOF-FLUSH-SLEEP', 10_000],
    ['SET', 'k', 'v'],
  ]);
  expect(await client.call('LATENCY', 'HISTORY', 'aof-write')).toHaveLength(1);
});
