/** A cluster whose machines misbehave: clocks are set, disks are lost, and strangers dial the bus. */
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { formCluster, launchCluster, launchMember, lineOf, meet, restartAsNew, untilUp } from './support/cluster.ts';
import { eventually, freePort } from './support/index.ts';

const HOUR_MS = 3_600_000;

/** A node whose own idea of the time of day moves by `stepMs` at each SIGWINCH. */
function launchWithSettableClock(stepMs) {
  const preload = `
    const { now } = Date;
    let offsetMs = 0;
    Date.now = () => now() + offsetMs;
    process.on('SIGWINCH', () => (offsetMs += ${stepMs}));`;
  return launchMember({ files: { 'clock.cjs': preload }, env: { NODE_OPTIONS: '--require ./clock.cjs' } });
}

const timeOf = async ({ client }) => 1000 * Number((await client.call('TIME'))[0]);
const untilPromoted = ({ client }) => eventually(async () => (await client.call('ROLE'))[0] === 'master', 30_000);

test.each([
  { way: 'back', stepMs: -HOUR_MS },
  { way: 'forward', stepMs: HOUR_MS },
])('a dead master is replaced although the clocks are set $way', async ({ stepMs }) => {
  const members = await Promise.all([0, 1, 2, 3].map(() => launchWithSettableClock(stepMs)));
  await formCluster(members, 3);
  const [master, voter, , replica] = members;
  await replica.client.call('CONFIG', 'SET', 'cluster-replica-no-failover', 'yes');
  await master.server.kill();
  await eventually(async () => (await replica.client.info('replication')).master_link_status === 'down');
  for (const member of members.slice(1)) {
    member.server.signal('SIGWINCH');
    await eventually(async () => Math.abs((await timeOf(member)) - Date.now()) > HOUR_MS / 2);
  }
  await replica.client.call('CONFIG', 'SET', 'cluster-replica-no-failover', 'no');
  await untilPromoted(replica);
  const pongMs = Number((await lineOf(voter, replica))[5]);
  expect(Math.abs(pongMs - (await timeOf(voter)))).toBeLessThan(HOUR_MS / 2);
});

async function startWithReplicatedKey() {
  const members = await launchCluster(3, 1);
  await members[0].client.call('SET', 'b', 'kept');
  await eventually(async () => (await members[3].client.call('DBSIZE')) === 1);
  return members;
}

test('a master that comes back as a new node is replaced by its replica, with the data', async () => {
  const [master, , , replica] = await startWithReplicatedKey();
  await restartAsNew(master);
  await untilPromoted(replica);
  await eventually(async () => expect(await replica.client.call('GET', 'b')).toBe('kept'));
});

test("a replica takes no data from another node at its master's address", async () => {
  const [master, other, , replica] = await startWithReplicatedKey();
  await replica.client.call('CONFIG', 'SET', 'cluster-replica-no-failover', 'yes');
  await restartAsNew(master);
  await eventually(async () => (await lineOf(replica, master))[2].includes('noaddr'));
  await meet(master, other);
  await eventually(() => master.client.call('CLUSTER', 'REPLICATE', other.id));
  await eventually(async () => (await master.client.info('replication')).master_link_status === 'up');
  await eventually(() => expect(replica.server.log).toContain('Another node has taken its address'));
  await replica.client.call('CONFIG', 'SET', 'cluster-replica-no-failover', 'no');
  expect(await replica.client.call('DBSIZE')).toBe(1);
  await untilPromoted(replica);
  await eventually(async () => expect(await replica.client.call('GET', 'b')).toBe('kept'));
});

test('links on the bus count towards maxclients', async () => {
  const [{ server, client }] = await launchCluster(2, 0, ['--cluster-node-timeout', 60_000]);
  await eventually(async () => (await client.info('clients')).cluster_connections === '2');
  await client.call('CONFIG', 'SET', 'maxclients', 3);
  await expect((await server.connect()).call('PING')).rejects.toThrow();
});

test('strangers on the bus are bounded, and cannot keep a node out', async () => {
  const busPort = await freePort();
  const [crowded, newcomer] = [
    await launchMember({ args: ['--cluster-port', busPort, '--maxclients', 30] }),
    await launchMember(),
  ];
  let closedCount = 0;
  for (let i = 0; i < 60; i++) {
    const socket = connect(busPort, crowded.server.host).on('close', () => closedCount++);
    onTestFinished(() => void socket.destroy());
    await once(socket, 'connect');
  }
  await eventually(() => expect(closedCount).toBeGreaterThanOrEqual(30));
  expect(await (await crowded.server.connect()).call('PING')).toBe('PONG');
  await newcomer.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  await newcomer.client.call('CLUSTER', 'MEET', crowded.server.host, crowded.server.port, busPort);
  await untilUp([crowded]);
});
