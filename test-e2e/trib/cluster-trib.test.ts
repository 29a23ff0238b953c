import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Connections, createCluster, planCluster } from '@cinnabar/topology';
import { expect, onTestFinished, test } from 'vitest';
import { issueCertificate } from '../support/certificates.ts';
import { launchCluster, launchMember } from '../support/cluster.ts';
import { eventually, executable, freePort, launch, run, temporaryFolder } from '../support/index.ts';
import { testRepairs } from './repairs.ts';
import { trib, tribOk } from './support.ts';

testRepairs('cinnabar');

test('create repeats a MEET that a stalled node let expire', async () => {
  const members = await Promise.all([launchMember(), launchMember(), launchMember()]);
  const connections = new Connections({ timeoutMs: 60_000 });
  onTestFinished(() => connections.close());
  const shards = planCluster(
    members.map(({ server }) => `${server.host}:${server.port}`),
    0,
  );
  const [stalled, other] = [0, 1].map((at) =>
    members.find(({ server }) => shards[at].master.endsWith(`:${server.port}`)),
  );
  const report = ({ message }) => message === 'Joining the nodes' && stalled.server.signal('SIGSTOP');
  const creating = createCluster(connections, shards, { report });
  const isShakingHands = async () => (await other.client.call('CLUSTER', 'NODES')).includes(`:${stalled.server.port}@`);
  await eventually(isShakingHands);
  await eventually(async () => !(await isShakingHands()));
  stalled.server.signal('SIGCONT');
  expect((await creating).members).toHaveLength(3);
});

test('a reshard asks for the keys of occupied slots only', async () => {
  const [source, target] = await launchCluster(3, 0);
  await source.client.call('SET', 'key:20', 'in slot 243');
  const entry = `${source.server.host}:${source.server.port}`;
  const output = await tribOk('reshard', entry, '--from', source.id, '--to', target.id, '--slots', 500, '--yes');
  expect(output).toContain('Moved 500 slots and 1 key in');
  expect(await source.client.call('INFO', 'commandstats')).toContain('getkeysinslot:calls=2,');
});

test('info counts keys for a user who may not run INFO', async () => {
  const [{ server, client }] = await launchCluster(1, 0);
  await client.call('SET', 'key', 'value');
  await client.call('ACL', 'SETUSER', 'viewer', 'on', '>secret', '+@all', '-@dangerous');
  const output = await tribOk('info', `${server.host}:${server.port}`, '--json', '--user', 'viewer', '-a', 'secret');
  expect(JSON.parse(output).keys).toBe(1);
});

test('what a script reads is whole and clean, or the exit code says that it is not', async () => {
  const [[{ server }], plain] = await Promise.all([launchCluster(1, 0), launch()]);
  const entry = `${server.host}:${server.port}`;
  const library = '#!lua name=kept\nredis.register_function("f", function() end)';
  await (await plain.connect()).call('FUNCTION', 'LOAD', library);
  const inShell = (line) => run('sh', ['-c', `"$0" ${line}`, executable('cinnabar', 'cluster-trib')]);
  const [asked, full, binary, imported] = await Promise.all([
    trib(['info', entry, '--json', '--askpass'], { input: 'secret\n' }),
    inShell(`info ${entry} --json > /dev/full`),
    inShell(`call ${entry} del "$(printf '\\377')"`),
    tribOk('import', entry, '--from', `${plain.host}:${plain.port}`),
  ]);
  expect(JSON.parse(asked.stdout).keys).toBe(0);
  expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('ENOSPC') });
  expect(binary).toMatchObject({ code: 1, stderr: expect.stringContaining('not UTF-8') });
  expect(imported).toContain('[WARNING] Functions are left behind');
});

test('up serves, with a dashboard, until it is interrupted, and --dir keeps the data', async () => {
  const port = await freePort();
  const args = [
    'up',
    'replica',
    '--replicas',
    '0',
    '--port',
    String(port),
    '--dashboard',
    '0',
    '--dir',
    temporaryFolder(),
  ];
  const connections = new Connections();
  onTestFinished(() => connections.close());
  for (const count of [1, 2]) {
    const child = spawn(executable('cinnabar', 'cluster-trib'), args);
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    await eventually(() => /\[OK\] Ready.*#login=/s.test(output));
    expect(await connections.call(`127.0.0.1:${port}`, 'INCR', 'runs')).toBe(count);
    child.kill('SIGINT');
    expect(await once(child, 'close')).toEqual([0, null]);
    await expect(connections.call(`127.0.0.1:${port}`, 'PING')).rejects.toThrow('is unreachable');
  }
});

test('up does not take a server that has its port for its own', async () => {
  const { port } = await launch();
  expect(await trib(['up', 'replica', '--port', port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ended as it started'),
  });
});

test('status connects with TLS, and only to a server that the authority signed', async () => {
  const authority = issueCertificate('authority');
  const { cert, key } = issueCertificate('node', authority);
  const port = await freePort();
  const server = await launch({
    files: { 'ca.pem': authority.cert, 'other.pem': issueCertificate('other').cert, 'node.pem': cert + key },
    config: `tls-port ${port}\ntls-cert-file node.pem\ntls-key-file node.pem\ntls-ca-cert-file ca.pem\n`,
  });
  const args = ['status', `127.0.0.1:${port}`, '--cert', server.file('node.pem'), '--cacert'];
  expect(await tribOk(...args, server.file('ca.pem'))).toMatch(/master +ok/);
  expect(await trib([...args, server.file('other.pem')])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('certificate'),
  });
});

test.each([
  ['create 127.0.0.1:1 127.0.0.1:2 127.0.0.1:3 --replicas 1', 'that is 6 nodes, not 3'],
  ['create 127.0.0.1:1 127.0.0.1:2 127.0.0.1:1', '127.0.0.1:1 is listed twice'],
  ['reshard 127.0.0.1:1 --slots 1.5', 'a whole number from 1 to 16384'],
  ['drill cluster --min-replicas-to-ack 1', 'needs 2 replica(s)'],
])('%s is refused', async (line, message) => {
  expect(await trib(line.split(' '))).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('a Sentinel drill that partitions the master loses nothing', async () => {
  const result = JSON.parse(await tribOk('drill', 'sentinel', '--fault', 'partition', '--timeout', 500, '--json'));
  expect(result).toMatchObject({ minReplicasToAck: 1, lost: 0, rounds: [{ failedOver: true }] });
  expect(result.acknowledged).toBeGreaterThan(0);
  const names = result.rounds[0].timeline.map(({ name }) => name);
  expect(names.sort()).toEqual('agreed election fault first-write promotion rejoin return suspected'.split(' '));
});
