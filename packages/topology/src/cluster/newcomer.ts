/** Nodes that are about to join a cluster. */
import { performance } from 'node:perf_hooks';
import { type Address, splitAddress } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { countKeys } from '../nodes/replies.ts';
import { type Operation, TopologyError, waitFor } from '../operation.ts';
import { type ClusterNode, readView } from './view.ts';

const MEET_AGAIN_MS = 2000;

/** Refuses a node that has anything to lose. */
export async function readNewcomer(connections: Connections, address: Address): Promise<ClusterNode> {
  const { myself, nodes } = await readView(connections, address);
  const keys = countKeys(await connections.info(address, 'keyspace'));
  const possessions = [
    ...(nodes.length > 1 ? [`knows ${nodes.length - 1} other node(s)`] : []),
    ...(myself.slots.length > 0 ? ['has slots'] : []),
    ...(keys > 0 ? [`holds ${keys} key(s)`] : []),
  ];
  if (possessions.length > 0) throw new TopologyError(`${address} is not empty: it ${possessions.join(' and ')}`);
  return { ...myself, address };
}

/** Resolves once each knows the other. A node gives up a handshake that is slow, so the MEET is repeated. */
export async function meet(
  connections: Connections,
  node: ClusterNode,
  other: ClusterNode,
  operation: Operation,
): Promise<void> {
  // MEET takes no host name.
  const ip = (await connections.client(other.address)).socket.remoteAddress!;
  const busPort = other.busPort === undefined ? [] : [other.busPort];
  // The cheapest command that is refused for a stranger.
  const requireKnown = ({ address }: ClusterNode, { id }: ClusterNode) =>
    connections.call(address, 'CLUSTER', 'COUNT-FAILURE-REPORTS', id);
  const introduce = () =>
    connections.call(node.address, 'CLUSTER', 'MEET', ip, splitAddress(other.address).port, ...busPort);
  await introduce();
  let metMs = performance.now();
  const areAcquainted = async () => {
    if (performance.now() - metMs > MEET_AGAIN_MS) {
      await introduce();
      metMs = performance.now();
    }
    return Promise.all([requireKnown(node, other), requireKnown(other, node)]);
  };
  await waitFor(`${node.address} to meet ${other.address}`, areAcquainted, operation);
}

/** REPLICATE is refused until the handshake with the master is over. */
export async function replicate(
  connections: Connections,
  replica: ClusterNode,
  master: ClusterNode,
  operation: Operation,
): Promise<void> {
  const follow = () => connections.call(replica.address, 'CLUSTER', 'REPLICATE', master.id);
  await waitFor(`${replica.address} to follow ${master.address}`, follow, operation);
}
