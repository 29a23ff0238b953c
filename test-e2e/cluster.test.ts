import { connect } from 'node:tls';
import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from './support/certificates.ts';
import { launchCluster, launchMember, lineOf, moveSlot, untilFollowing, untilUp } from './support/cluster.ts';
import { Client, eventually, freePort, toValue } from './support/index.ts';

/** Their tags are in slots 3300, 7365 and 15495: one for each of three masters. */
const KEYS = ['{b}', '{c}', '{a}'].flatMap((tag) => Array.from({ length: 15 }, (_, i) => `${tag}${i}`));
/** For a test in which no node fails, so that a busy machine does not make one seem to. */
const PATIENT = ['--cluster-node-timeout', 15_000];

test('clients lose nothing through a reshard, a manual failover, a kill and an empty restart', async () => {
  const members = await launchCluster(3, 3);
  const [first, second, third, firstReplica, secondReplica, thirdReplica] = members;
  const { host, port } = third.server;
  const ioredis = new Cluster([{ host, port }], { maxRedirections: 200 }).on('error', () => {});
  const nodeRedis = await createCluster({ rootNodes: [{ socket: { host, port } }] })
    .on('error', () => {})
    .connect();
  onTestFinished(() => {
    ioredis.disconnect();
    nodeRedis.destroy();
  });
  let rounds = 0;
  const increment = async () => {
    await Promise.all(KEYS.map((key, i) => (i % 2 === 0 ? ioredis : nodeRedis).incr(key)));
    rounds++;
  };
  const underLoad = async (change) => {
    let isDone = false;
    const changing = change().finally(() => (isDone = true));
    while (!isDone) await increment();
    await changing;
  };
  const expectAllWrites = async () => {
    expect(await Promise.all(KEYS.map((key) => ioredis.get(key)))).toEqual(KEYS.map(() => `${rounds}`));
  };

  await increment();
  await underLoad(() => moveSlot(3300, first, second));
  expect([await first.client.call('DBSIZE'), await second.client.call('DBSIZE')]).toEqual([0, 30]);
  await underLoad(async () => {
    await secondReplica.client.call('CLUSTER', 'FAILOVER');
    await untilFollowing(second, secondReplica);
  });
  await expectAllWrites();

  await secondReplica.server.kill();
  await eventually(async () => (await second.client.info('replication')).role === 'master');
  await expectAllWrites();
  await secondReplica.server.start();
  secondReplica.client = await secondReplica.server.connect();
  await untilFollowing(secondReplica, second);

  for (const { client } of [first, second, firstReplica, thirdReplica])
    await client.call('CONFIG', 'SET', 'cluster-node-timeout', 600_000);
  await third.server.restart();
  third.client = await third.server.connect();
  await untilFollowing(third, thirdReplica);
  await untilUp(members);
  await expectAllWrites();
  await eventually(async () => (await nodeRedis.get(KEYS.at(-1))) === `${rounds}`);
});

test('a half-finished move survives the failover of both its ends', async () => {
  const [source, target, sourceReplica, targetReplica] = await launchCluster(2, 2, PATIENT);
  const { host, port } = target.server;
  await source.client.call('MSET', '{b}moved', 1, '{b}left', 2);
  await target.client.call('CLUSTER', 'SETSLOT', 3300, 'IMPORTING', source.id);
  await source.client.call('CLUSTER', 'SETSLOT', 3300, 'MIGRATING', target.id);
  await source.client.call('MIGRATE', host, port, '{b}moved', 0, 10_000);
  // One replica hears of the move as it begins, and the other when it comes back.
  await targetReplica.server.restart();
  targetReplica.client = await targetReplica.server.connect();
  await untilFollowing(targetReplica, target);
  for (const [master, replica] of [
    [source, sourceReplica],
    [target, targetReplica],
  ]) {
    await eventually(() => replica.client.call('CLUSTER', 'FAILOVER'));
    await untilFollowing(master, replica);
  }
  await untilUp([sourceReplica, targetReplica]);
  await eventually(async () =>
    expect(await sourceReplica.client.wire('INCR', '{b}moved')).toBe(
      `-ASK 3300 ${host}:${targetReplica.server.port}\r\n`,
    ),
  );
  expect(await sourceReplica.client.call('GET', '{b}left')).toBe('2');
  await targetReplica.client.call('ASKING');
  expect(await targetReplica.client.call('INCR', '{b}moved')).toBe(2);
});

test('a master that was frozen and replaced acknowledges no write when it wakes', async () => {
  const [master, other, , replica] = await launchCluster(3, 1);
  await master.client.call('SET', '{b}', 'before');
  await master.client.call('WAIT', 1, 0);
  master.server.signal('SIGSTOP');
  const late = master.client.wire('SET', '{b}', 'late').catch(() => '-closed');
  await eventually(async () => (await lineOf(other, replica))[2] === 'master');
  master.server.signal('SIGCONT');
  expect(await late).toMatch(/^-/);
  // Only a refusal, such as CLUSTERDOWN, is tried again.
  expect(await eventually(() => replica.client.call('GET', '{b}'))).toBe('before');
});

test('the bus runs over TLS, and a malformed message costs only its own link', async () => {
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('node', authority);
  const files = { 'ca.pem': authority.cert, 'cert.pem': cert, 'key.pem': key };
  const config = 'tls-ca-cert-file ca.pem\ntls-cert-file cert.pem\ntls-key-file key.pem\ntls-cluster yes\n';
  const ports = [await freePort(), await freePort()];
  const [first, second] = await Promise.all(
    ports.map((port) => launchMember({ files, config, args: [...PATIENT, '--tls-port', port] })),
  );
  const dial = (port) => new Client(connect({ host: '127.0.0.1', port, ca: authority.cert, cert, key }));
  await second.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  await first.client.call('CLUSTER', 'MEET', '127.0.0.1', ports[1]);
  await untilUp([first, second]);

  const prefix = (hexLength) => Buffer.from(`52436d62${hexLength}`, 'hex');
  const namelessPing = Buffer.concat([prefix('000008d00001')], 2256);
  for (const bytes of ['GET / HTTP/1.1\r\n', prefix('00000008'), prefix('ffffffff'), namelessPing]) {
    await dial(ports[0] + 10_000).write(bytes).closed;
  }
  await first.client.call('SUBSCRIBE', 'news');
  await eventually(async () => (await lineOf(second, first))[7] === 'connected');
  await second.client.call('PUBLISH', 'news', 'hello');
  expect(toValue(await first.client.read())).toEqual(['message', 'news', 'hello']);
  // Each client is sent to a port of its own kind.
  expect(await (await first.server.connect()).wire('GET', 'a')).toBe(
    `-MOVED 15495 127.0.0.1:${second.server.port}\r\n`,
  );
  expect(await dial(ports[0]).wire('GET', 'a')).toBe(`-MOVED 15495 127.0.0.1:${ports[1]}\r\n`);
});
