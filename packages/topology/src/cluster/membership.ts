import { countSlots } from '@cinnabar/bytes';
import type { Address } from '../nodes/address.ts';
import { type Connections, ignoreRefusal } from '../nodes/connections.ts';
import { countKeys } from '../nodes/replies.ts';
import { type Operation, onEach, step, TopologyError } from '../operation.ts';
import { requireSound } from './check.ts';
import {
  type Cluster,
  findMaster,
  findNode,
  type Member,
  mastersOf,
  replicasOf,
  waitForAgreement,
  waitUntilServing,
} from './cluster.ts';
import { meet, readNewcomer, replicate } from './newcomer.ts';

export interface AddNodeOptions extends Operation {
  readonly asReplica?: boolean | undefined;
  /** Whom the replica follows. The default is the master with the fewest replicas. */
  readonly master?: string | undefined;
}

function neediestMaster(cluster: Cluster, extraReplicas: readonly Member[] = []): Member {
  const count = (master: Member) =>
    replicasOf(cluster, master).length + extraReplicas.filter((it) => it === master).length;
  const [neediest] = mastersOf(cluster)
    .filter(({ slots }) => slots.length > 0)
    .sort((a, b) => count(a) - count(b));
  if (neediest === undefined) throw new TopologyError('No master has slots');
  return neediest;
}

/** Functions are not keys, so no resharding would bring them. */
async function copyFunctions(connections: Connections, source: Address, target: Address): Promise<void> {
  const list = async (address: Address) =>
    ((await connections.call(address, 'FUNCTION', 'LIST').catch(ignoreRefusal(/unknown command/))) ?? []) as unknown[];
  if ((await list(target)).length > 0) {
    throw new TopologyError(`New node already contains functions: run FUNCTION FLUSH on ${target} first`);
  }
  if ((await list(source)).length === 0) return;
  await connections.call(target, 'FUNCTION', 'RESTORE', String(await connections.call(source, 'FUNCTION', 'DUMP')));
}

/** A new master has no slots until a reshard or rebalance gives it some. */
export async function addNode(
  connections: Connections,
  cluster: Cluster,
  address: Address,
  options: AddNodeOptions = {},
): Promise<Cluster> {
  requireSound(cluster);
  const node = await readNewcomer(connections, address);
  const master = options.master === undefined ? neediestMaster(cluster) : findMaster(cluster, options.master);
  const isReplica = options.asReplica || options.master !== undefined;
  if (!isReplica) await copyFunctions(connections, master.address, address);

  step(options, `Adding ${address} as ${isReplica ? `a replica of ${master.address}` : 'a master'}`);
  await onEach(cluster.members, (member) => meet(connections, node, member, options));
  if (isReplica) await replicate(connections, node, master, options);
  await waitUntilServing(connections, address, options);
  return waitForAgreement(connections, cluster.entry, options, ({ members }) =>
    members.some(({ id }) => id === node.id),
  );
}

/** Takes a node without slots out of the cluster, even a dead one. A live one is reset, and keeps running. */
export async function removeNode(
  connections: Connections,
  cluster: Cluster,
  name: string,
  operation: Operation = {},
): Promise<void> {
  const node = findNode([...cluster.members, ...cluster.absentees], name);
  if (node.slots.length > 0) {
    throw new TopologyError(`${node.address} still has ${countSlots(node.slots)} slots: reshard them away first`);
  }
  const isAlive = 'view' in node;
  if (isAlive && node.masterId === undefined && countKeys(await connections.info(node.address, 'keyspace')) > 0) {
    throw new TopologyError(`${node.address} still holds keys: run fix --search-multiple-owners first`);
  }
  const adopters: Member[] = [];
  for (const replica of replicasOf(cluster, node)) {
    const master = neediestMaster(cluster, adopters);
    adopters.push(master);
    step(operation, `Making ${replica.address} a replica of ${master.address}`);
    await replicate(connections, replica, master, operation);
  }
  step(operation, `Removing ${node.address}`);
  await onEach(
    cluster.members.filter((member) => member !== node),
    ({ address }) => connections.call(address, 'CLUSTER', 'FORGET', node.id).catch(ignoreRefusal(/Unknown node/)),
  );
  if (isAlive) await connections.call(node.address, 'CLUSTER', 'RESET', 'SOFT');
}
