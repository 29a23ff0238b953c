/** A whole cluster at one moment: what each of its nodes says of itself and of the others. */
import { parseInfo } from '@cinnabar/resp';
import { type Address, compareAddresses } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import type { Fields } from '../nodes/replies.ts';
import { attempt, type Operation, TopologyError, waitFor } from '../operation.ts';
import { formatRanges } from './slots.ts';
import { type ClusterNode, readView, type View } from './view.ts';

/** A node that answered, as it describes itself. */
export interface Member extends ClusterNode {
  readonly view: View;
}

/** A node that did not, as another describes it. */
export interface Absentee extends ClusterNode {
  readonly problem: string;
}

export interface Cluster {
  /** The address that it was read from. */
  readonly entry: Address;
  readonly members: readonly Member[];
  readonly absentees: readonly Absentee[];
}

export function isMaster(node: Pick<ClusterNode, 'flags'>): boolean {
  return node.flags.includes('master');
}

export function mastersOf(cluster: Cluster): Member[] {
  return cluster.members.filter(isMaster);
}

export function replicasOf(cluster: Cluster, master: ClusterNode): Member[] {
  return cluster.members.filter(({ masterId }) => masterId === master.id);
}

async function visit(connections: Connections, node: ClusterNode): Promise<Member | Absentee> {
  if (node.flags.includes('noaddr')) return { ...node, problem: `Node ${node.id} has no address` };
  const view = await attempt(readView(connections, node.address));
  if (view instanceof TopologyError) return { ...node, problem: view.message };
  if (view.myself.id !== node.id) return { ...node, problem: `${node.address} is no longer node ${node.id}` };
  return { ...view.myself, address: node.address, view };
}

export async function readCluster(connections: Connections, entry: Address): Promise<Cluster> {
  const view = await readView(connections, entry);
  const nodes = await Promise.all(
    view.nodes.map((node) => (node === view.myself ? { ...node, view } : visit(connections, node))),
  );
  nodes.sort((a, b) => compareAddresses(a.address, b.address));
  return {
    entry,
    members: nodes.filter((node) => 'view' in node),
    absentees: nodes.filter((node) => 'problem' in node),
  };
}

/** The node with this address, this id, or an id that starts so. */
export function findNode<T extends ClusterNode>(nodes: readonly T[], name: string): T {
  const isPrefix = (id: string): boolean => name !== '' && id.startsWith(name.toLowerCase());
  const [found, another] = nodes.filter(({ id, address }) => address === name || isPrefix(id));
  if (found === undefined) throw new TopologyError(`No node is known as '${name}'`);
  if (another !== undefined) throw new TopologyError(`More than one node is known as '${name}'`);
  return found;
}

export function findMaster(cluster: Cluster, name: string): Member {
  const node = findNode([...cluster.members, ...cluster.absentees], name);
  if ('problem' in node) throw new TopologyError(node.problem);
  if (!isMaster(node)) throw new TopologyError(`${node.address} is a replica, not a master`);
  return node;
}

function summarise({ view }: Member, describe: (node: ClusterNode) => string | undefined): string {
  return view.nodes
    .flatMap((node) => describe(node) ?? [])
    .sort()
    .join(' ');
}

function allSay(cluster: Cluster, describe: (node: ClusterNode) => string | undefined): boolean {
  return new Set(cluster.members.map((member) => summarise(member, describe))).size === 1;
}

export function agreesOnSlots(cluster: Cluster): boolean {
  return allSay(cluster, ({ id, slots }) => (slots.length > 0 ? `${id}:${formatRanges(slots)}` : undefined));
}

/** Waits until the nodes that answer agree on members, roles and slots, and `isDone` holds. */
export function waitForAgreement(
  connections: Connections,
  entry: Address,
  operation: Operation,
  isDone: (cluster: Cluster) => boolean = () => true,
): Promise<Cluster> {
  const read = async (): Promise<Cluster | false> => {
    const cluster = await readCluster(connections, entry);
    // A node that joined after another died never learns that one's role.
    const living = new Set(cluster.members.map(({ id }) => id));
    const agreesOnRoles = allSay(cluster, ({ id, masterId }) => (living.has(id) ? `${id}:${masterId}` : undefined));
    return agreesOnRoles && agreesOnSlots(cluster) && isDone(cluster) && cluster;
  };
  return waitFor('the nodes to agree', read, operation);
}

export async function readClusterInfo(connections: Connections, address: Address): Promise<Fields> {
  return parseInfo(String(await connections.call(address, 'CLUSTER', 'INFO')));
}

/** Redis keeps a master that has just started from serving for two seconds. */
export async function waitUntilServing(
  connections: Connections,
  address: Address,
  operation: Operation,
): Promise<void> {
  const isServing = async () => (await readClusterInfo(connections, address)).cluster_state === 'ok';
  await waitFor(`${address} to serve`, isServing, operation);
}
