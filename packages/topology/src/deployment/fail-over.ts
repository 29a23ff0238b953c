import { waitForAgreement } from '../cluster/cluster.ts';
import { type Address, addressOf, splitAddress } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { type Operation, onEach, step, TopologyError, waitFor } from '../operation.ts';
import { answers, type Deployment, type NodeStatus } from './deployment.ts';

export interface FailOverOptions extends Operation {
  /**
   * By default the master hands over, and no write is lost. `force` goes ahead without the master, and in a cluster
   * `takeover` also without the other masters' votes. Sentinel has one way only.
   */
  readonly mode?: 'force' | 'takeover' | undefined;
}

/** A master pauses its writes for at most this long while the replica catches up. */
const HAND_OVER_MS = 5000;
const PROMOTION_WAIT_MS = 15_000;

async function throughSentinel(
  connections: Connections,
  { nodes }: Deployment,
  { address, role, service }: NodeStatus,
  options: Operation,
): Promise<Address> {
  if (role !== 'master') throw new TopologyError('The sentinels choose the replica: name the master to be replaced');
  const sentinel = nodes.find((node) => node.role === 'sentinel' && answers(node));
  if (sentinel === undefined || service === undefined) throw new TopologyError(`No sentinel is watching ${address}`);
  step(options, `Asking the sentinel ${sentinel.address} to replace ${address}`);
  await connections.call(sentinel.address, 'SENTINEL', 'FAILOVER', service);
  const successor = async () => {
    const reply = await connections.call(sentinel.address, 'SENTINEL', 'GET-MASTER-ADDR-BY-NAME', service);
    const named = addressOf(...(reply as [string, string]));
    return named !== address && named;
  };
  return waitFor('the sentinel to name another master', successor, options);
}

function chooseReplica({ nodes }: Deployment, node: NodeStatus): NodeStatus {
  if (node.role === 'replica') return node;
  const replicas = nodes.filter((other) => other.master === node.address && answers(other));
  const [furthest] = replicas.sort((a, b) => b.offset! - a.offset!);
  if (furthest === undefined) throw new TopologyError(`${node.address} has no replica that answers`);
  return furthest;
}

/** Promotes the replica at `address`, or replaces the master there by its best replica. Gives the new master. */
export async function failOver(
  connections: Connections,
  deployment: Deployment,
  address: Address,
  options: FailOverOptions = {},
): Promise<Address> {
  const { kind, nodes } = deployment;
  const { mode } = options;
  const node = nodes.find((candidate) => candidate.address === address);
  if (node === undefined) throw new TopologyError(`${address} is not one of ${nodes.map((n) => n.address).join(', ')}`);
  if (mode === 'takeover' ? kind !== 'cluster' : mode === 'force' && kind === 'sentinel') {
    throw new TopologyError(`A ${kind} deployment has no ${mode} mode`);
  }
  if (kind === 'sentinel') return throughSentinel(connections, deployment, node, options);

  const replica = chooseReplica(deployment, node);
  const { host, port } = splitAddress(replica.address);
  if (mode === undefined && replica.health !== 'ok') {
    throw new TopologyError(`${replica.address} is ${replica.health}: forcing it to take over may lose writes`);
  }
  step(options, `Promoting ${replica.address} in place of ${replica.master}`);
  if (kind === 'cluster') await connections.call(replica.address, 'CLUSTER', 'FAILOVER', ...(mode ? [mode] : []));
  else if (mode === 'force') await connections.call(replica.address, 'REPLICAOF', 'NO', 'ONE');
  else await connections.call(replica.master!, 'FAILOVER', 'TO', host, port, 'TIMEOUT', HAND_OVER_MS);
  const isPromoted = async () => (await connections.info(replica.address, 'replication')).role === 'master';
  await waitFor(`${replica.address} to become a master`, isPromoted, { ...options, timeoutMs: PROMOTION_WAIT_MS });

  if (kind === 'cluster') await waitForAgreement(connections, replica.address, options);
  else {
    const mustFollow = (other: NodeStatus) =>
      other.address === replica.master ? mode === 'force' : other !== replica && other.master === replica.master;
    await onEach(nodes.filter(answers).filter(mustFollow), (other) =>
      connections.call(other.address, 'REPLICAOF', host, port),
    );
  }
  return replica.address;
}
