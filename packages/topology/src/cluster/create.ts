import { slotsIn } from '@cinnabar/bytes';
import type { Address } from '../nodes/address.ts';
import { type Connections, ignoreRefusal } from '../nodes/connections.ts';
import { type Operation, onEach, step, TopologyError, waitFor } from '../operation.ts';
import { type Cluster, isMaster, waitForAgreement, waitUntilServing } from './cluster.ts';
import { meet, readNewcomer, replicate } from './newcomer.ts';
import { addressesIn, type Shard } from './plan-cluster.ts';
import { isUnfinished, readMembers } from './unfinished.ts';
import type { ClusterNode } from './view.ts';

/** Each node is introduced to this many, which is far quicker than leaving it to gossip. */
const MOST_INTRODUCTIONS = 32;

export interface CreateOptions extends Operation {
  /** Also accepts the nodes as an interrupted creation with the same plan has left them. */
  readonly resumes?: boolean | undefined;
}

/** Names every node of a plan that is unreachable, not empty or listed under two names. */
export async function vetNodes(
  connections: Connections,
  shards: readonly Shard[],
  options: CreateOptions = {},
): Promise<ClusterNode[]> {
  const addresses = addressesIn(shards);
  const found = options.resumes && (await readMembers(connections, addresses));
  const isResumed = found && (await isUnfinished(connections, shards, found, options));
  const nodes = isResumed ? found : await onEach(addresses, (address) => readNewcomer(connections, address));
  for (const node of nodes) {
    const first = nodes.find(({ id }) => id === node.id)!;
    if (first !== node) throw new TopologyError(`${first.address} and ${node.address} are the same node`);
  }
  return nodes;
}

/** Waits until the nodes answer, and tells whether they are all in a cluster whose creation was finished. */
export async function isFormed(
  connections: Connections,
  shards: readonly Shard[],
  operation: Operation,
): Promise<boolean> {
  const nodes = await waitFor('the nodes to start', () => readMembers(connections, addressesIn(shards)), operation);
  const haveMet = nodes.every((node) => nodes[0]!.view.nodes.some(({ id }) => id === node.id));
  return haveMet && !(await isUnfinished(connections, shards, nodes, operation));
}

/**
 * Joins empty nodes as planned. It resolves once every node serves; replicas may still be syncing.
 *
 * A master gets its slots only when its replicas follow it. So a half-made cluster takes no keys, and fails `check`.
 */
export async function createCluster(
  connections: Connections,
  shards: readonly Shard[],
  options: CreateOptions = {},
): Promise<Cluster> {
  const nodes = await vetNodes(connections, shards, options);
  const nodeAt = (address: Address) => nodes.find((node) => node.address === address)!;
  const slotless = shards.filter(({ master }) => nodeAt(master).slots.length === 0);
  const assignSlots = (isDue: (shard: Shard) => boolean) =>
    onEach(slotless.filter(isDue), ({ master, slots }) =>
      connections.call(master, 'CLUSTER', 'ADDSLOTS', ...slotsIn([slots])),
    );

  step(options, 'Assigning epochs');
  // A node that was reset softly keeps its epoch, and the cluster settles any tie itself.
  const keepsEpoch = ignoreRefusal(/already non-zero|does not know any other node/);
  await onEach(nodes, ({ address }, at) =>
    connections.call(address, 'CLUSTER', 'SET-CONFIG-EPOCH', at + 1).catch(keepsEpoch),
  );
  // The handshakes spread these, where Redis would take seconds to gossip them.
  await assignSlots(({ replicas }) => replicas.length === 0);

  step(options, 'Joining the nodes');
  await onEach(nodes, (node, at) =>
    onEach(nodes.slice(0, Math.min(at, MOST_INTRODUCTIONS)), (other) => meet(connections, node, other, options)),
  );
  await onEach(shards, ({ master, replicas }) =>
    onEach(replicas.map(nodeAt).filter(isMaster), (node) => replicate(connections, node, nodeAt(master), options)),
  );
  await assignSlots(({ replicas }) => replicas.length > 0);

  const isComplete = ({ members }: Cluster) =>
    members.length === nodes.length && members.filter(isMaster).length === shards.length;
  const cluster = await waitForAgreement(connections, shards[0]!.master, options, isComplete);
  await onEach(nodes, ({ address }) => waitUntilServing(connections, address, options));
  return cluster;
}
