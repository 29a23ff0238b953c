/** What a cluster node must not carry over from an abandoned move, an earlier setting or a failed save. */
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { issueCertificate } from './support/certificates.ts';
import { launchCluster, launchMember, lineOf, untilUp } from './support/cluster.ts';
import { eventually, freePort, launch } from './support/index.ts';

const PATIENT = ['--cluster-node-timeout', 60_000];
/** The slot of the key b, which the first of two masters has. */
const SLOT = 3300;

test.each([
  { how: 'by SETSLOT NODE', abandon: (source) => [['CLUSTER', 'SETSLOT', SLOT, 'NODE', source.id]] },
  {
    how: 'just before a full sync',
    abandon: () => [
      ['CLIENT', 'KILL', 'TYPE', 'replica'],
      ['CLUSTER', 'SETSLOT', SLOT, 'STABLE'],
      ['DEBUG', 'CHANGE-REPL-ID'],
    ],
  },
])('a successor does not take up a move that was abandoned $how', async ({ abandon }) => {
  const [source, target, replica] = await launchCluster(2, 1, [...PATIENT, '--enable-debug-command', 'yes']);
  const untilReplicated = async () => {
    await eventually(async () => /state=online/.test((await source.client.info('replication')).slave0));
    await source.client.call('INCR', 'c');
    await eventually(async () => (await source.client.call('WAIT', 1, 100)) === 1);
  };
  await source.client.call('CLUSTER', 'SETSLOT', SLOT, 'MIGRATING', target.id);
  await untilReplicated();
  for (const words of [['MULTI'], ...abandon(source), ['EXEC']]) await source.client.call(...words);
  await untilReplicated();
  await replica.client.call('CLUSTER', 'FAILOVER', 'TAKEOVER');
  expect(await replica.client.wire('SET', 'b', 1)).toBe('+OK\r\n');
});

test('a node that CONFIG SET has moved to TLS agrees on ports with one that started so', async () => {
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('node', authority);
  const files = { 'ca.pem': authority.cert, 'cert.pem': cert, 'key.pem': key };
  const config = 'tls-ca-cert-file ca.pem\ntls-cert-file cert.pem\ntls-key-file key.pem\n';
  const start = async (...more) => {
    const ports = ['--tls-port', await freePort(), '--cluster-port', await freePort()];
    return { ...(await launchMember({ files, config, args: [...PATIENT, ...ports, ...more] })), ports };
  };
  const [changed, fresh] = [await start(), await start('--tls-cluster', 'yes')];
  await changed.client.call('CONFIG', 'SET', 'tls-cluster', 'yes');
  await fresh.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  await changed.client.call('CLUSTER', 'MEET', '127.0.0.1', fresh.ports[1], fresh.ports[3]);
  await untilUp([changed]);
  expect(await changed.client.wire('GET', 'b')).toBe(`-MOVED ${SLOT} 127.0.0.1:${fresh.server.port}\r\n`);
  const [, address] = await eventually(async () => {
    const line = await lineOf(fresh, changed);
    return line.length > 0 && line;
  });
  expect(address).toBe(`127.0.0.1:${changed.server.port}@${changed.ports[3]}`);
});

test('a failed SAVECONFIG does not let an unsaved change be acknowledged', async () => {
  const { server, client } = await launchMember();
  // This leaves no save waiting on a timer, which would stop the node too soon.
  await client.call('CLUSTER', 'SAVECONFIG');
  rmSync(server.dir, { recursive: true });
  for (const words of [['MULTI'], ['CLUSTER', 'BUMPEPOCH'], ['CLUSTER', 'SAVECONFIG']]) await client.call(...words);
  await expect(client.wire('EXEC')).rejects.toThrow();
  await server.exited;
});

test('a replica outside the cluster goes on following a master that moves a slot', async () => {
  const [source, target] = await launchCluster(2, 0, PATIENT);
  const outsider = await (await launch({ args: ['--replicaof', source.server.host, source.server.port] })).connect();
  await eventually(async () => (await outsider.info('replication')).master_link_status === 'up');
  await source.client.call('CLUSTER', 'SETSLOT', SLOT, 'MIGRATING', target.id);
  await source.client.call('SET', 'c', 'after');
  await eventually(async () => expect(await outsider.call('GET', 'c')).toBe('after'));
});
