import {
  Connections,
  createCluster,
  findProblems,
  isFormed,
  moveSlots,
  planCluster,
  planReshard,
  readCluster,
  removeNode,
} from '@cinnabar/topology';
import { expect, onTestFinished, test } from 'vitest';
import { attach, launchMember, meet, untilUp } from '../support/cluster.ts';
import { eventually } from '../support/index.ts';
import { trib } from './support.ts';

/** Lets so many commands that change a node through, and then fails as if the tool had been killed. */
class DoomedConnections extends Connections {
  constructor(
    private readonly fatalCommand: string,
    private allowed: number,
  ) {
    super();
  }

  override async call(address, ...words) {
    if (words[1] === this.fatalCommand && this.allowed-- <= 0) throw new Error('Killed');
    return super.call(address, ...words);
  }
}

async function launchSix() {
  // A failover that load alone brought about would be taken for the cluster's own history.
  const args = ['--cluster-node-timeout', 60_000];
  const members = await Promise.all(Array.from({ length: 6 }, () => launchMember({ args })));
  const addresses = members.map(({ server }) => `${server.host}:${server.port}`);
  const connections = new Connections();
  onTestFinished(() => connections.close());
  const shards = planCluster(addresses, 1);
  const read = () => readCluster(connections, addresses[0]);
  const readLayout = () =>
    Promise.all(
      addresses.map(async (address) => {
        const { members: known } = await readCluster(connections, address);
        const { masterId, slots } = known.find((node) => node.address === address);
        return { masterId, slots };
      }),
    );
  const planned = members.map((_, at) =>
    at < 3 ? { masterId: undefined, slots: [shards[at].slots] } : { masterId: members[at - 3].id, slots: [] },
  );
  const createIfNeeded = () => trib(['create', '--if-needed', '--yes', '--replicas', 1, ...addresses]);
  /** As Redis's own tool begins: slots, epochs, then MEET. */
  const joinAsMasters = async () => {
    for (const [at, { client }] of members.entries()) {
      if (at < 3) await client.call('CLUSTER', 'ADDSLOTSRANGE', ...shards[at].slots);
      await client.call('CLUSTER', 'SET-CONFIG-EPOCH', at + 1);
    }
    for (const member of members.slice(1)) await meet(members[0], member);
    await eventually(async () => (await read()).members.length === 6);
    await untilUp(members);
  };
  return { members, addresses, connections, shards, read, readLayout, planned, createIfNeeded, joinAsMasters };
}

test('create --if-needed goes on from every step, and the cluster fails its check until the last', async () => {
  const { addresses, connections, shards, read, readLayout, planned, createIfNeeded } = await launchSix();
  for (const command of ['SET-CONFIG-EPOCH', 'MEET', 'REPLICATE', 'ADDSLOTS']) {
    for (const allowed of [0, 1]) {
      const doomed = new DoomedConnections(command, allowed);
      await expect(createCluster(doomed, shards, { resumes: true })).rejects.toThrow('Killed');
      doomed.close();
      expect(await isFormed(connections, shards, {})).toBe(false);
      expect(findProblems(await read()).map(({ kind }) => kind)).toContain('uncovered-slots');
    }
  }
  expect((await trib(['create', '--yes', '--replicas', 1, ...addresses])).stderr).toContain('is not empty');
  expect(await createIfNeeded()).toMatchObject({ code: 0, stdout: expect.stringContaining('slots covered') });
  expect(await readLayout()).toEqual(planned);
  expect(await createIfNeeded()).toMatchObject({ code: 0, stdout: expect.stringContaining('a cluster already') });
});

test('six masters get their replicas, but not while they hold keys, move a slot or have other roles', async () => {
  const { members, connections, shards, readLayout, planned, createIfNeeded, joinAsMasters } = await launchSix();
  await joinAsMasters();
  const isLeftAlone = () => isFormed(connections, shards, {});
  const [first, second] = members;
  expect(await isLeftAlone()).toBe(false);

  await first.client.call('SET', 'b', 'in slot 3300');
  expect(await isLeftAlone()).toBe(true);
  await first.client.call('DEL', 'b');
  await eventually(() => first.client.call('CLUSTER', 'SETSLOT', 0, 'MIGRATING', second.id));
  expect(await isLeftAlone()).toBe(true);
  await first.client.call('CLUSTER', 'SETSLOT', 0, 'STABLE');
  await attach(members[3], second, members);
  expect(await isLeftAlone()).toBe(true);
  await attach(members[3], first, members);

  expect((await createIfNeeded()).code).toBe(0);
  expect(await readLayout()).toEqual(planned);
});

test('a cluster that was resharded, even there and back, or has failed over is left as it is', async () => {
  const { members, addresses, connections, shards, read, readLayout, createIfNeeded, joinAsMasters } =
    await launchSix();
  await joinAsMasters();
  await attach(members[3], members[0], members);
  for (const [from, to] of [addresses, addresses.slice(0, 2).reverse()]) {
    const cluster = await read();
    await moveSlots(connections, cluster, planReshard(cluster, { from: [from], to, slotCount: 1 }));
    expect(await isFormed(connections, shards, {})).toBe(true);
  }

  await members[3].client.call('CLUSTER', 'FAILOVER', 'TAKEOVER');
  await eventually(async () => (await readLayout())[0].masterId === members[3].id);
  const before = await readLayout();
  expect(await createIfNeeded()).toMatchObject({ code: 0, stdout: expect.stringContaining('a cluster already') });
  await removeNode(connections, await read(), addresses[5]);
  expect(await createIfNeeded()).toMatchObject({ code: 1, stderr: expect.stringContaining('is not empty') });
  expect(await readLayout()).toEqual(before);
});
