/** What the AOF leaves on disk and keeps in memory when things go wrong for long, and where it lives. */
import { readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Aof, CommandEncoder, Disk, Loading, Snapshots } from '@cinnabar/persistence';
import { Codecs } from '@cinnabar/rdb';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test-e2e/support/index.ts';
import { diskFull, ModelDisk, startWithFiles } from './files.ts';

const ON = { appendonly: true };

const rewritten = (server) =>
  server.until(() => server.info('aof_rewrite_in_progress') === '0' && server.info('aof_rewrite_scheduled') === '0');

function filesIn(dir) {
  const paths = readdirSync(join(dir, 'appendonlydir')).map((name) => `appendonlydir/${name}`);
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path))]));
}

function unlistedIn(dir) {
  const { 'appendonlydir/appendonly.aof.manifest': manifest, ...parts } = filesIn(dir);
  return Object.keys(parts).filter((path) => !manifest.includes(`file ${path.split('/')[1]} `));
}

test.each(['a fault', 'a full sync'])('a rewrite that ends by %s at any step leaves no file', async (cause) => {
  for (let lastStep = 0, wasReached = true; wasReached; lastStep++) {
    const disk = new ModelDisk();
    const server = await startWithFiles({ settings: ON, fileSystem: disk });
    const client = server.connect();
    await client.send('SET key 1');
    let step = 0;
    disk.before = (call) => {
      if (call === 'unlink' || step++ !== lastStep) return;
      if (cause === 'a fault') throw diskFull();
      queueMicrotask(() => server.kernel.get(Loading).dataReplaced.emit());
    };
    await client.send('BGREWRITEAOF');
    await rewritten(server);
    wasReached = step > lastStep;
    disk.before = () => {};
    await server.connect().send('BGREWRITEAOF');
    await server.until(() => server.kernel.get(Aof).isSound);
    await rewritten(server);
    expect(unlistedIn(server.dir), `at step ${lastStep}`).toEqual([]);
    server.kernel.lifecycle.stop();
  }
});

test('a large file is replaced or removed even with no descriptor to spare', async () => {
  const model = new ModelDisk();
  const disk = Object.assign(new Disk(), { fs: model });
  const dir = temporaryFolder();
  for (const name of ['old', 'new']) writeFileSync(join(dir, name), Buffer.alloc(2 ** 21));
  model.before = (call) => {
    if (call === 'open') throw Object.assign(new Error('Too many open files'), { syscall: 'open', code: 'EMFILE' });
  };
  disk.rename(join(dir, 'new'), join(dir, 'old'));
  disk.remove(join(dir, 'old'));
  expect(readdirSync(dir)).toEqual([]);
});

test("while the disk is full, a master's writes do not pile up in its replica's memory", async () => {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: ON, fileSystem: disk });
  const master = server.connect();
  const [link] = server.kernel.clients.connected.values();
  Object.assign(link, { kind: 'master', isReplaying: true });
  disk.before = (call) => {
    if (call === 'write') throw diskFull();
  };
  for (let i = 0; i < 12; i++) {
    await master.send(['SET', 'key', 'x'.repeat(2 ** 22)], 'INCR count');
    await server.clock.advance(100);
    expect(Number(server.info('aof_buffer_length'))).toBeLessThan(40 * 2 ** 20);
    expect(server.info('aof_last_write_status')).toBe('err');
  }
  disk.before = () => {};
  await server.until(() => server.info('aof_last_write_status') === 'ok');
  expect((await startWithFiles({ settings: ON, files: filesIn(server.dir) })).run('GET', 'count')).toBe('12');
});

test('BGREWRITEAOF takes the AOF to a new dir, unless that cannot be used', async () => {
  const server = await startWithFiles({ settings: { ...ON, 'enable-protected-configs': 'yes' } });
  const client = server.connect();
  async function rewriteIn(dir) {
    let reply = await client.send(['CONFIG', 'SET', 'dir', dir], 'BGREWRITEAOF');
    await server.until(async () => {
      reply += await client.replies();
      return reply !== '+OK';
    });
    await rewritten(server);
    await client.send('INCR count');
    return reply;
  }
  const countIn = async (dir) => (await startWithFiles({ settings: ON, files: filesIn(dir) })).run('GET', 'count');

  expect(await rewriteIn((await startWithFiles({ settings: ON })).dir)).toContain('-ERR');
  expect(await countIn(server.dir)).toBe('1');
  const dir = realpathSync(temporaryFolder());
  expect(await rewriteIn(dir)).toContain('+Background');
  expect(await countIn(dir)).toBe('2');
  expect(await countIn(server.dir)).toBe('1');
});

test('a base of commands fails rather than hold a value that could not be loaded', async () => {
  const { kernel, run } = await startWithFiles();
  const encode = () =>
    kernel.get(Snapshots).start('aof', { async write() {} }, new CommandEncoder(kernel.get(Codecs), 10_000)).done;
  run('SADD', 'set', ...Array(1500).keys());
  await encode();
  run('SADD', 'set', ...Array(20_000).keys());
  await expect(encode()).rejects.toThrow('aof-use-rdb-preamble yes');
  expect(run('SCARD', 'set')).toBe(20_000);
});
