/** Discovery outside a cluster, where no node knows all the others: follow each one's links until none is new. */
import { type Address, addressOf } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { type Fields, modeOf, numberedFields, parseRecords } from '../nodes/replies.ts';
import { attempt, TopologyError, waitFor } from '../operation.ts';
import { answers, type Deployment, examine, type Hearsay, type NodeStatus } from './deployment.ts';

const HELLO_CHANNEL = '__sentinel__:hello';
/** Sentinels say hello every two seconds. */
const HELLO_WAIT_MS = 2500;

async function askSentinel(connections: Connections, address: Address): Promise<Hearsay[]> {
  const ask = async (...words: string[]) => parseRecords(await connections.call(address, 'SENTINEL', ...words));
  const addressIn = ({ ip, port }: Fields) => addressOf(ip!, port!);
  const services = (await ask('MASTERS')).map(async (record): Promise<Hearsay[]> => {
    const service = record.name!;
    const master = addressIn(record);
    const [replicas, sentinels] = await Promise.all([ask('SLAVES', service), ask('SENTINELS', service)]);
    return [
      { address: master, role: 'master', service },
      ...replicas.map((replica): Hearsay => ({ address: addressIn(replica), role: 'replica', master, service })),
      ...sentinels.map((sentinel): Hearsay => ({ address: addressIn(sentinel), role: 'sentinel' })),
    ];
  });
  return (await Promise.all(services)).flat();
}

/** A server does not know its sentinels' addresses, but they publish them on it. */
async function overhearSentinel(connections: Connections, address: Address): Promise<Hearsay[]> {
  const [, listeners] = (await connections.call(address, 'PUBSUB', 'NUMSUB', HELLO_CHANNEL)) as [string, number];
  if (listeners === 0) return [];
  let heard: Hearsay[] | undefined;
  const subscriber = await connections.subscribe(address, HELLO_CHANNEL, (_, hello) => {
    const [, host, port] = /^([^,]+),(\d+),/.exec(hello) ?? [];
    if (port !== undefined) heard = [{ address: addressOf(host!, port), role: 'sentinel' }];
  });
  return waitFor('a hello', async () => heard, { timeoutMs: HELLO_WAIT_MS }).finally(() => subscriber.close());
}

/** A node's word on its own role outranks what others say. */
function withOwnRole(node: NodeStatus): NodeStatus {
  const { info } = node;
  if (!answers(node)) return node;
  if (modeOf(info) === 'sentinel') return { ...node, role: 'sentinel', master: undefined };
  if (info.role === 'master') return { ...node, role: 'master', master: undefined };
  return { ...node, role: 'replica', master: addressOf(info.master_host!, info.master_port!) };
}

async function neighboursOf(connections: Connections, node: NodeStatus): Promise<Hearsay[]> {
  if (!answers(node)) return [];
  if (node.role === 'sentinel') return orNothing(askSentinel(connections, node.address));
  // A tool that only streams from a master, such as `redis-cli --rdb`, is listed with port 0.
  const replicas = numberedFields(node.info, 'slave')
    .filter(({ port }) => Number(port) > 0)
    .map(({ ip, port }): Hearsay => ({ address: addressOf(ip!, port!), role: 'replica', master: node.address }));
  return node.master === undefined ? replicas : [...replicas, { address: node.master, role: 'master' }];
}

async function orNothing(asking: Promise<Hearsay[]>): Promise<Hearsay[]> {
  const heard = await attempt(asking);
  return heard instanceof TopologyError ? [] : heard;
}

/** One server may go by several addresses, such as `localhost` and 127.0.0.1. The one that its peers use is kept. */
function withoutAliases(nodes: readonly NodeStatus[], usedByPeers: ReadonlySet<Address>): NodeStatus[] {
  const identity = ({ info, address }: NodeStatus) => info.run_id ?? address;
  const kept = new Map<string, NodeStatus>();
  for (const node of nodes)
    if (!kept.has(identity(node)) || usedByPeers.has(node.address)) kept.set(identity(node), node);
  const renamed = new Map(nodes.map((node) => [node.address, kept.get(identity(node))!.address]));
  return [...kept.values()].map((node) => ({ ...node, master: node.master && renamed.get(node.master) }));
}

export async function crawl(connections: Connections, entry: Address, previous?: Deployment): Promise<Deployment> {
  const visits = new Map<Address, Promise<NodeStatus>>();
  const mentions: Hearsay[] = [];
  const follow = async (leads: readonly Hearsay[]): Promise<void> => {
    await Promise.all(
      leads.map(async ({ address, role, master }) => {
        if (visits.has(address)) return;
        const visit = examine(connections, { address, role, master }).then(withOwnRole);
        visits.set(address, visit);
        const neighbours = await neighboursOf(connections, await visit);
        mentions.push(...neighbours);
        await follow(neighbours);
      }),
    );
  };
  const hasSentinel = (nodes: readonly NodeStatus[]) => nodes.some(({ role }) => role === 'sentinel');

  await follow([...(previous?.nodes ?? []), { address: entry, role: 'master' }]);
  if (!hasSentinel(await Promise.all(visits.values())))
    await follow(await orNothing(overhearSentinel(connections, entry)));

  const watched = new Map(mentions.flatMap((mention) => (mention.service ? [[mention.address, mention]] : [])));
  const nodes = withoutAliases(await Promise.all(visits.values()), new Set(mentions.map(({ address }) => address))).map(
    (node) =>
      answers(node)
        ? { ...node, service: watched.get(node.address)?.service }
        : { ...node, ...watched.get(node.address) },
  );
  const kind = hasSentinel(nodes) ? 'sentinel' : nodes.length > 1 ? 'replica' : 'standalone';
  const lostMasters = nodes.filter((node) => node.role === 'master' && !answers(node));
  const isFollowed = ({ address }: NodeStatus) => nodes.some((node) => answers(node) && node.master === address);
  return {
    kind,
    nodes,
    problems: lostMasters.filter(isFollowed).map(({ address }) => `The master ${address} does not answer`),
  };
}
