import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diskFull, ModelDisk, startWithFiles } from './files.ts';

const ALWAYS = { appendonly: true, appendfsync: 'always' };
const WRITES = 6;

/** Pushes 0, 1, 2... across a rewrite, on new connections since a fault may close one. Returns what was acknowledged. */
async function writeAcrossRewrite(server, acknowledged = []) {
  for (let i = 0; i < WRITES; i++) {
    if (i === 1) void server.connect().send('BGREWRITEAOF');
    const reply = await server.connect().send('MULTI', `RPUSH list ${i}`, 'INCR count', 'EXEC');
    if (/\*2 :\d+ :\d+$/.test(reply)) acknowledged.push(String(i));
  }
  await server.until(() => server.info('aof_rewrite_in_progress') === '0');
  return acknowledged;
}

async function expectToHold(files, acknowledged, situation) {
  const { run, kernel } = await startWithFiles({ settings: ALWAYS, files });
  const list = run('LRANGE', 'list', 0, -1);
  expect(list, situation).toEqual(expect.arrayContaining(acknowledged));
  expect(list, situation).toEqual([...new Set(list)].sort());
  expect(Number(run('GET', 'count')), situation).toBe(list.length);
  kernel.lifecycle.stop();
}

test('after a crash at any step, every acknowledged write is there once', async () => {
  const disk = new ModelDisk();
  const acknowledged = [];
  const crashes = new Map();
  const note = (call) => {
    for (const [kind, files] of Object.entries(disk.images)) {
      const lasting = Object.entries(files).filter(([name]) => !name.includes('temp-'));
      crashes.set(JSON.stringify(lasting), [files, [...acknowledged], `${kind} before ${call}`]);
    }
  };
  disk.before = note;
  await writeAcrossRewrite(await startWithFiles({ settings: ALWAYS, fileSystem: disk }), acknowledged);
  note('the end');
  expect(acknowledged).toHaveLength(WRITES);
  expect(Object.keys(disk.images.kill)).toContain('appendonlydir/appendonly.aof.2.base.rdb');
  for (const crash of crashes.values()) await expectToHold(...crash);
});

test('a kill while replaced files are being deleted leaves none behind', async () => {
  const disk = new ModelDisk();
  const isReplacing = (files) => /2\.base/.test(files['appendonlydir/appendonly.aof.manifest']);
  let files = null;
  disk.before = () => {
    if (files === null && isReplacing(disk.images.kill)) files = disk.images.kill;
  };
  await writeAcrossRewrite(await startWithFiles({ settings: ALWAYS, fileSystem: disk }));
  expect(Object.keys(files)).toContain('appendonlydir/appendonly.aof.1.base.rdb');
  const { dir } = await startWithFiles({ settings: ALWAYS, files });
  expect(readdirSync(join(dir, 'appendonlydir')).filter((name) => name.includes('.1.'))).toEqual([]);
});

test('after a fault at any step, the server recovers and has lost nothing that it acknowledged', async () => {
  for (let failingStep = 0, hasFailed = true; hasFailed; failingStep++) {
    const disk = new ModelDisk();
    const server = await startWithFiles({ settings: ALWAYS, fileSystem: disk });
    let step = 0;
    disk.before = () => {
      if (step++ === failingStep) throw diskFull();
    };
    const acknowledged = await writeAcrossRewrite(server);
    hasFailed = step > failingStep;
    disk.before = () => {};
    await server.until(() => server.info('aof_last_write_status') === 'ok');
    const client = server.connect();
    let reply = await client.send('MULTI', 'RPUSH list last', 'INCR count', 'EXEC');
    // A group commit may keep the turn open for a share of the last sync's real time.
    for (let tries = 0; reply === '' && tries < 1000; tries++) reply = await client.replies();
    expect(reply, `a fault at step ${failingStep}`).toContain('*2');
    server.kernel.lifecycle.stop();
    await expectToHold(disk.images['power cut'], [...acknowledged, 'last'], `a fault at step ${failingStep}`);
  }
});

test.each([
  { call: 'write', rewrites: '0' },
  { call: 'sync', rewrites: '1' },
])('while each $call fails, writes are refused and none is acknowledged', async ({ call, rewrites }) => {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: ALWAYS, fileSystem: disk });
  disk.before = (made) => {
    if (made === call) throw diskFull();
  };
  expect(await server.connect().send('SET a 1')).toBe('');
  expect(await server.connect().send('SET b 1', 'GET b')).toBe(
    '-MISCONF Errors writing to the AOF file: No space left on device $-1',
  );
  disk.before = () => {};
  await server.until(async () => (await server.connect().send('SET b 1')) === '+OK');
  expect(server.info('aof_rewrites')).toBe(rewrites);
});

test('under everysec, a write is in the file before its reply, and is synced off the command thread', async () => {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: { appendonly: true }, fileSystem: disk });
  const { fdatasyncSync } = disk;
  disk.fdatasync = (fd, done) => setImmediate(() => done(null, fdatasyncSync.call(disk, fd)));
  disk.fdatasyncSync = () => expect.unreachable('a sync on the command thread');
  await writeAcrossRewrite(server);
  await expectToHold(disk.images.kill, ['5']);
  await server.connect().send('MULTI', 'RPUSH list last', 'INCR count', 'EXEC');
  await server.clock.advance(1100);
  await expectToHold(disk.images['power cut'], ['last']);
});

test('a failed BGSAVE keeps the old file, refuses writes, and is tried again', async () => {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: { save: '3600 1' }, fileSystem: disk });
  server.run('SAVE');
  const saved = readFileSync(join(server.dir, 'dump.rdb'));
  server.run('SET', 'key', 1);
  disk.before = (call) => {
    if (call === 'sync') throw diskFull();
  };
  server.run('BGSAVE');
  await server.until(() => server.info('rdb_last_bgsave_status') === 'err');
  expect(server.run('SET', 'key', 2).message).toContain('MISCONF');
  expect(readdirSync(server.dir)).toEqual(['dump.rdb']);
  expect(readFileSync(join(server.dir, 'dump.rdb'))).toEqual(saved);
  disk.before = () => {};
  await server.until(() => server.info('rdb_last_bgsave_status') === 'ok');
  expect((await startWithFiles({ files: disk.images['power cut'] })).run('GET', 'key')).toBe('1');
});

test.each([true, false])('switching the AOF on builds it from the data (RDB base: %s)', async (isRdb) => {
  const disk = new ModelDisk();
  const server = await startWithFiles({
    settings: { 'aof-use-rdb-preamble': isRdb, 'aof-timestamp-enabled': true },
    fileSystem: disk,
  });
  const client = server.connect();
  await client.send('SET string 1 EX 100', 'SELECT 2', `SADD set ${[...Array(2000).keys()].join(' ')}`);
  await client.send('CONFIG SET appendonly yes', 'SADD set during');
  await server.until(() =>
    /\.manifest$/m.test(
      Object.keys(disk.images.kill)
        .filter((name) => !name.includes('temp-'))
        .join('\n'),
    ),
  );
  await client.send('SADD set after');
  const restarted = await startWithFiles({ settings: ALWAYS, files: disk.images.kill });
  expect(restarted.run('DEBUG', 'DIGEST')).toBe(server.run('DEBUG', 'DIGEST'));
});

/** The files as a kill leaves them when a rewrite has just moved on to a new increment, with a write between any two steps. */
async function filesJustAfterSwitch({ startsOn = true } = {}) {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: { appendonly: startsOn, appendfsync: 'no' }, fileSystem: disk });
  await server.connect().send('CONFIG SET appendonly yes');
  await server.until(() => server.info('aof_rewrite_in_progress') === '0');
  const [older, newer] = [1, 2].map((sequence) => `appendonlydir/appendonly.aof.${sequence}.incr.aof`);
  let count = 0;
  const push = () => {
    server.run('RPUSH', 'list', count++);
    server.kernel.effects.flush();
  };
  let crash: object | undefined;
  disk.fdatasync = (fd, done) =>
    setImmediate(() => {
      push();
      if (disk.images.kill[newer]?.includes('RPUSH')) crash ??= { ...disk.images, count };
      disk.fdatasyncSync(fd);
      push();
      done(null);
    });
  push();
  await server.connect().send('BGREWRITEAOF');
  await server.until(() => crash !== undefined);
  return { files: crash.kill, older, newer, syncedBytes: crash['power cut'][older].length, count: crash.count };
}

test.each([
  { where: 'in a command', extraBytes: 5 },
  { where: 'between commands', extraBytes: 0 },
  { where: 'that began under a temporary name', extraBytes: 0, startsOn: false },
])('when a power cut ends an older increment $where, the load stops there', async ({ extraBytes, startsOn }) => {
  const { files, older, newer, syncedBytes, count } = await filesJustAfterSwitch({ startsOn });
  const settings = { appendonly: true };
  expect((await startWithFiles({ settings, files })).run('LLEN', 'list')).toBe(count);

  const cut = { ...files, [older]: files[older].subarray(0, syncedBytes + extraBytes) };
  const { run, dir } = await startWithFiles({ settings, files: cut });
  expect(run('LLEN', 'list')).toBe(String(files[older].subarray(0, syncedBytes)).match(/RPUSH/g).length);
  const sideFile = readdirSync(join(dir, 'appendonlydir')).find((name) => name.includes('2.incr.aof.cut'));
  expect(readFileSync(join(dir, 'appendonlydir', sideFile))).toEqual(files[newer]);
  await expect(startWithFiles({ settings: { ...settings, 'aof-load-truncated': false }, files: cut })).rejects.toThrow(
    'aof-load-truncated yes',
  );
});

test('an older increment that lacks what had been synced is refused, with the way out', async () => {
  const { files, older, newer } = await filesJustAfterSwitch();
  const settings = { appendonly: true };
  files[older] = files[older].subarray(0, 5);
  await expect(startWithFiles({ settings, files })).rejects.toThrow('delete their lines from the manifest');

  const manifest = 'appendonlydir/appendonly.aof.manifest';
  files[manifest] = String(files[manifest]).replace(/.*2\.incr.*\n/, '');
  delete files[newer];
  expect((await startWithFiles({ settings, files })).run('DBSIZE')).toBe(0);
});

test('an older increment that lacks whole commands that had been synced is refused', async () => {
  const { files, older } = await filesJustAfterSwitch();
  files[older] = files[older].subarray(0, files[older].indexOf('*3'));
  await expect(startWithFiles({ settings: { appendonly: true }, files })).rejects.toThrow('Restore it from a backup');
});

/** A busy rewrite has writes during each sync, enough that the bytes at risk at a switch outnumber those of a base. */
async function startWithBusyWriter() {
  const disk = new ModelDisk();
  const server = await startWithFiles({ settings: { appendonly: true, appendfsync: 'no' }, fileSystem: disk });
  const { fdatasync } = disk;
  let writesPerSync = 0;
  disk.fdatasync = (fd, done) => {
    setImmediate(() => {
      for (let i = 0; i < writesPerSync; i++) server.run('INCR', 'count');
      server.kernel.effects.flush();
    });
    fdatasync(fd, done);
  };
  const rewrite = async ({ isBusy }) => {
    writesPerSync = isBusy ? 100 : 0;
    await server.connect().send('BGREWRITEAOF');
    await server.until(() => server.info('aof_rewrite_in_progress') === '0');
  };
  const expectKillToLoseNothing = async () => {
    const [files, count] = [disk.images.kill, server.run('GET', 'count')];
    expect(Object.values(files).join()).toContain('#unsynced-before');
    expect((await startWithFiles({ settings: { appendonly: true }, files })).run('GET', 'count')).toBe(count);
  };
  return { disk, rewrite, expectKillToLoseNothing };
}

test('a base is not taken for a short copy of the increment that it replaced', async () => {
  const { rewrite, expectKillToLoseNothing } = await startWithBusyWriter();
  await rewrite({ isBusy: true });
  await expectKillToLoseNothing();
});

test('an increment that a failed rewrite listed and never used is not taken for a short one', async () => {
  const { disk, rewrite, expectKillToLoseNothing } = await startWithBusyWriter();
  const [open, rename] = [disk.openSync.bind(disk), disk.renameSync.bind(disk)];
  const failForBase = (call) => (path, other) => {
    if (path.endsWith('.base')) throw diskFull();
    return call(path, other);
  };
  disk.openSync = failForBase(open);
  await rewrite({ isBusy: false });
  [disk.openSync, disk.renameSync] = [open, failForBase(rename)];
  await rewrite({ isBusy: true });
  expect(disk.images.kill['appendonlydir/appendonly.aof.2.incr.aof']).toHaveLength(0);
  await expectKillToLoseNothing();
});
