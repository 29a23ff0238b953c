import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { issueCertificate } from './support/certificates.ts';
import { eventually, freePort, launch, temporaryFolder } from './support/index.ts';
import { launchWatched } from './support/sentinels.ts';

const TWO = ['cinnabar', 'cinnabar'] as const;
const THREE = ['cinnabar', 'cinnabar', 'cinnabar'] as const;

test('ioredis follows the failover of a master that restarts empty, and no write is lost', async () => {
  const plan = { servers: THREE, sentinels: THREE, serverConfig: 'min-replicas-to-ack 1' };
  const { master, redis, successor, expectToFollow } = await launchWatched(plan);
  await redis.set('before', 1);
  expect(await redis.wait(2, 0)).toBe(2);
  await master.restart();
  await expectToFollow(master, await successor());
  await eventually(() => redis.set('after', 2));
  expect(await redis.mget('before', 'after')).toEqual(['1', '2']);
});

test('a master that restarts holds writes: it takes them if it kept its data, and none if it lost its whole dir', async () => {
  const { master, replicas, sentinels, redis, successor } = await launchWatched({
    servers: TWO,
    sentinels: ['cinnabar'],
  });
  const writeAfterRestart = async (args) => {
    replicas[0].signal('SIGSTOP');
    await master.kill();
    await master.start(args);
    const reply = (await master.connect()).wire('SET', 'k', 'new');
    // The write has arrived, and is waiting.
    const observer = await master.connect();
    await eventually(async () => expect(await observer.call('CLIENT', 'LIST')).toContain('cmd=set'));
    replicas[0].signal('SIGCONT');
    return reply.catch(() => '-closed');
  };
  await (await sentinels[0].connect()).call('SENTINEL', 'SET', 'm', 'down-after-milliseconds', 30_000);
  await eventually(() =>
    expect(readFileSync(master.file(`watchers-${master.port}.conf`), 'utf8')).toMatch(/^replica/m),
  );
  await redis.pipeline().set('k', 'old').save().exec();
  expect(await writeAfterRestart([])).toBe('+OK\r\n');
  await (await master.connect()).pipeline([
    ['SET', 'k', 'kept'],
    ['WAIT', 1, 0],
  ]);
  expect(await writeAfterRestart(['--dir', temporaryFolder()])).toMatch(/^-/);
  expect(await successor()).toBe(replicas[0].port);
  expect(await (await replicas[0].connect()).call('GET', 'k')).toBe('kept');
});

test('a master that restarts after it was replaced acknowledges nothing', async () => {
  const { master, successor } = await launchWatched({ servers: TWO, sentinels: ['cinnabar'] });
  await eventually(() => existsSync(master.file(`watchers-${master.port}.conf`)));
  await master.kill();
  await successor();
  await master.start();
  const reply = master.connect().then((client) => client.wire('SET', 'k', 'lost'));
  expect(await reply.catch(() => '-closed')).toMatch(/^-/);
});

test('it fails over through TLS, as a user with only the rights that the manual lists', async () => {
  const manual = readFileSync(new URL('../docs/sentinel.md', import.meta.url), 'utf8');
  const [, user] = /^ACL SETUSER (sentinel .*)$/m.exec(manual);
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('node', authority);
  const files = { 'ca.pem': authority.cert, 'cert.pem': cert, 'key.pem': key };
  const tls = 'tls-ca-cert-file ca.pem\ntls-cert-file cert.pem\ntls-key-file key.pem\ntls-replication yes';
  const launchWithTls = (tlsPort, lines, program) =>
    launch({ program, files, config: [`tls-port ${tlsPort}`, tls, ...lines].join('\n') });
  const ports = [await freePort(), await freePort(), await freePort()];
  const shared = [`user ${user}`, 'min-replicas-to-ack 1'];
  const watching = [`monitor m 127.0.0.1 ${ports[0]} 1`, 'auth-user m sentinel', 'auth-pass m secret'];
  const [master, , sentinel] = await Promise.all([
    launchWithTls(ports[0], shared),
    launchWithTls(ports[1], [...shared, `replicaof 127.0.0.1 ${ports[0]}`]),
    launchWithTls(
      ports[2],
      watching.map((line) => `sentinel ${line}`),
      'redis-sentinel',
    ),
  ]);
  const client = await sentinel.connect();
  await client.call('SENTINEL', 'DEBUG', 'tilt-period', 1);
  await eventually(async () => expect(await client.wire('SENTINEL', 'FAILOVER', 'm')).toBe('+OK\r\n'));
  await eventually(() =>
    expect(readFileSync(master.file('redis.conf'), 'utf8')).toContain(`replicaof 127.0.0.1 ${ports[1]}`),
  );
});

test('a hand-edited file keeps its lines, and what was learnt survives a kill', async () => {
  const [masterPort, id] = [await freePort(), 'a'.repeat(40)];
  const lines = [
    '# Options may come first',
    'SENTINEL Down-After-Milliseconds m 30000 # the default',
    '',
    '# The master',
    `sentinel monitor m 127.0.0.1 ${masterPort} 2`,
    'latency-tracking-info-percentiles 50 99 99.9',
  ];
  const sentinel = await launch({ config: `\ufeff${lines.join('\r\n')}`, args: ['--sentinel'] });
  const vote = async (candidate) =>
    (await sentinel.connect()).call('SENTINEL', 'IS-MASTER-DOWN-BY-ADDR', '127.0.0.1', masterPort, 7, candidate);
  const client = await sentinel.connect();
  await client.call('SENTINEL', 'SET', 'm', 'auth-pass', 'x\nport 1');
  const myId = await client.call('SENTINEL', 'MYID');
  expect(await vote(id)).toEqual([0, id, 7]);

  await sentinel.restart();
  expect(await vote('b'.repeat(40))).toEqual([0, '*', 7]);
  expect(await (await sentinel.connect()).call('SENTINEL', 'MYID')).toBe(myId);
  const saved = readFileSync(sentinel.file('redis.conf'), 'utf8').split('\r\n');
  expect(saved.slice(0, 6)).toEqual(lines.with(1, 'sentinel down-after-milliseconds m 30000'));
  expect(saved).toContain('sentinel auth-pass m "x\\nport 1"');
});

test('it does not start without a file', async () => {
  await expect(launch({ program: 'redis-sentinel' })).rejects.toThrow('Sentinel needs config file on disk');
});

test('a script gets each event as arguments, and again if it asks', async () => {
  const folder = temporaryFolder();
  const [script, output] = [join(folder, 'notify.sh'), join(folder, 'output')];
  const failOnce = `[ -e '${folder}/tried' ] || { touch '${folder}/tried'; exit 1; }`;
  writeFileSync(script, `#!/bin/sh\n[ "$1" = +set ] || exit 0\necho "$2" >> '${output}'\n${failOnce}\n`);
  chmodSync(script, 0o755);
  const port = await freePort();
  const config = `sentinel monitor m 127.0.0.1 ${port} 2\nsentinel notification-script m "${script}"\n`;
  const client = await (await launch({ program: 'redis-sentinel', config })).connect();
  expect(await client.wire('SENTINEL', 'SET', 'm', 'notification-script', script)).toContain('denied');
  await client.call('SENTINEL', 'DEBUG', 'script-retry-delay', 10);
  await client.call('SENTINEL', 'SET', 'm', 'auth-user', '$(id)');
  await eventually(async () => {
    expect(readFileSync(output, 'utf8')).toBe(`master m 127.0.0.1 ${port} auth-user $(id)\n`.repeat(2));
    expect(await client.call('SENTINEL', 'PENDING-SCRIPTS')).toEqual([]);
  });
});

/** Puts a folder in the place of its file, which stops even root. Returns a function that undoes that. */
function blockSaving(sentinel) {
  const [file, aside] = [sentinel.file('redis.conf'), sentinel.file('aside')];
  renameSync(file, aside);
  mkdirSync(file);
  return () => {
    rmdirSync(file);
    renameSync(aside, file);
  };
}

test('it tells nobody of a vote until it has saved it', async () => {
  const port = await freePort();
  const sentinel = await launch({ program: 'redis-sentinel', config: `sentinel monitor m 127.0.0.1 ${port} 2\n` });
  const client = await sentinel.connect();
  const vote = (candidate) => client.call('SENTINEL', 'IS-MASTER-DOWN-BY-ADDR', '127.0.0.1', port, 7, candidate);
  const unblock = blockSaving(sentinel);
  expect(await vote('a')).toEqual([0, '*', 0]);
  expect(await vote('a')).toEqual([0, '*', 0]);
  unblock();
  expect(await vote('b')).toEqual([0, 'a', 7]);
  expect(readFileSync(sentinel.file('redis.conf'), 'utf8')).toContain('leader-epoch m 7');
});

test('it does not count a vote for itself that it could not save', async () => {
  const { master, sentinels, successor } = await launchWatched({ servers: TWO, sentinels: TWO });
  const [candidate, voter] = sentinels;
  // With a quorum that it cannot reach, this one never stands.
  await (await voter.connect()).call('SENTINEL', 'SET', 'm', 'quorum', 3);
  const unblock = blockSaving(candidate);
  await master.kill();
  await eventually(() => /-failover-abort-not-elected|\+elected-leader/.test(candidate.log), 30_000);
  expect(candidate.log).not.toContain('+elected-leader');
  unblock();
  await successor();
});
