import type { Address } from '../nodes/address.ts';
import { type Connections, ignoreRefusal } from '../nodes/connections.ts';
import { type Operation, onEach, step, TopologyError, waitFor } from '../operation.ts';
import { type Cluster, isMaster, waitForAgreement, waitUntilServing } from './cluster.ts';
import { meet, readNewcomer, replicate } from './newcomer.ts';
import type { Shard } from './plan-cluster.ts';
import { slotsIn } from './slots.ts';
import { type ClusterNode, readView } from './view.ts';

/** Each node is introduced to this many, which is far quicker than leaving it to gossip. */
const MOST_INTRODUCTIONS = 32;

function addressesIn(shards: readonly Shard[]): Address[] {
  return shards.flatMap(({ master, replicas }) => [master, ...replicas]);
}

/** Names every node of a plan that is unreachable, not empty or listed under two names. */
export async function vetNodes(connections: Connections, shards: readonly Shard[]): Promise<ClusterNode[]> {
  const nodes = await onEach(addressesIn(shards), (address) => readNewcomer(connections, address));
  for (const node of nodes) {
    const first = nodes.find(({ id }) => id === node.id)!;
    if (first !== node) throw new TopologyError(`${first.address} and ${node.address} are the same node`);
  }
  return nodes;
}

/** Waits until the nodes answer, and tells whether they have all been in a cluster since an earlier run. */
export async function isFormed(
  connections: Connections,
  shards: readonly Shard[],
  operation: Operation,
): Promise<boolean> {
  const read = () => onEach(addressesIn(shards), (address) => readView(connections, address));
  const views = await waitFor('the nodes to start', read, operation);
  return views.every(({ myself }) => views[0]!.nodes.some(({ id }) => id === myself.id));
}

/** Joins empty nodes as planned. It resolves once every node serves; replicas may still be syncing. */
export async function createCluster(
  connections: Connections,
  shards: readonly Shard[],
  operation: Operation = {},
): Promise<Cluster> {
  const nodes = await vetNodes(connections, shards);
  const nodeAt = (address: Address) => nodes.find((node) => node.address === address)!;

  step(operation, 'Assigning slots and epochs');
  await onEach(shards, ({ master, slots }) => connections.call(master, 'CLUSTER', 'ADDSLOTS', ...slotsIn([slots])));
  // A node that was reset softly keeps its epoch, and the cluster settles any tie itself.
  await onEach(nodes, ({ address }, at) =>
    connections.call(address, 'CLUSTER', 'SET-CONFIG-EPOCH', at + 1).catch(ignoreRefusal(/already non-zero/)),
  );

  step(operation, 'Joining the nodes');
  await onEach(nodes, (node, at) =>
    onEach(nodes.slice(0, Math.min(at, MOST_INTRODUCTIONS)), (other) => meet(connections, node, other, operation)),
  );
  await onEach(shards, ({ master, replicas }) =>
    onEach(replicas, (replica) => replicate(connections, nodeAt(replica), nodeAt(master), operation)),
  );
  const isComplete = ({ members }: Cluster) =>
    members.length === nodes.length && members.filter(isMaster).length === shards.length;
  const cluster = await waitForAgreement(connections, shards[0]!.master, operation, isComplete);
  await onEach(nodes, ({ address }) => waitUntilServing(connections, address, operation));
  return cluster;
}
