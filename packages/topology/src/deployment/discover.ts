import { findProblems } from '../cluster/check.ts';
import { isMaster, readCluster } from '../cluster/cluster.ts';
import type { ClusterNode } from '../cluster/view.ts';
import { type Address, compareAddresses } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { modeOf } from '../nodes/replies.ts';
import { attempt, TopologyError } from '../operation.ts';
import { crawl } from './crawl.ts';
import { absent, answers, type Deployment, examine, type Hearsay, withLag } from './deployment.ts';

async function discoverCluster(connections: Connections, entry: Address): Promise<Deployment> {
  const cluster = await readCluster(connections, entry);
  const addresses = new Map([...cluster.members, ...cluster.absentees].map(({ id, address }) => [id, address]));
  const hearsayOf = (node: ClusterNode): Hearsay => ({
    address: node.address,
    role: isMaster(node) ? 'master' : 'replica',
    master: node.masterId && addresses.get(node.masterId),
    id: node.id,
    slots: node.slots,
  });
  const present = await Promise.all(cluster.members.map((member) => examine(connections, hearsayOf(member))));
  const nodes = [...present, ...cluster.absentees.map((node) => absent(hearsayOf(node), node.problem))];
  const problems = findProblems(cluster).flatMap(({ kind, message }) => (kind === 'unreachable' ? [] : message));
  return { kind: 'cluster', nodes, problems };
}

async function discoverFrom(connections: Connections, entry: Address, previous?: Deployment): Promise<Deployment> {
  const info = await connections.info(entry, 'server');
  return modeOf(info) === 'cluster' ? discoverCluster(connections, entry) : crawl(connections, entry, previous);
}

/**
 * Finds the whole deployment that the node at `seed` belongs to, be it a master, a replica, a sentinel or a cluster node.
 *
 * To follow a deployment, pass the last result as `previous`: then any known node serves when the seed is down, nodes
 * that nobody lists any more stay as `down`, and it never rejects. Without it, an unreachable seed is a NodeError.
 */
export async function discover(connections: Connections, seed: Address, previous?: Deployment): Promise<Deployment> {
  const known = previous?.nodes ?? [];
  // A node that hangs costs a whole timeout, so those that answered last time come first.
  const alive = new Set(known.filter(answers).map(({ address }) => address));
  const entries = [...new Set([seed, ...known.map(({ address }) => address)])];
  const failures = new Map<Address, TopologyError>();
  for (const entry of entries.sort((a, b) => Number(alive.has(b)) - Number(alive.has(a)))) {
    const found = await attempt(discoverFrom(connections, entry, previous));
    if (found instanceof TopologyError) failures.set(entry, found);
    else return { ...found, nodes: withLag(found.nodes).sort((a, b) => compareAddresses(a.address, b.address)) };
  }
  if (previous === undefined) throw failures.get(seed);
  const nodes = known.map((node) => absent(node, failures.get(node.address)!.message));
  return { kind: previous.kind, nodes, problems: ['No node answers'] };
}
