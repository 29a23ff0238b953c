/** Lays out a new cluster. Nothing here touches a node. */
import { SLOT_COUNT, type SlotRange } from '@cinnabar/bytes';
import { type Address, splitAddress } from '../nodes/address.ts';
import { TopologyError } from '../operation.ts';

export interface Shard {
  readonly master: Address;
  readonly slots: SlotRange;
  readonly replicas: readonly Address[];
}

interface Pairing {
  readonly master: Address;
  replica: Address;
}

/** With fewer, the loss of one master leaves no majority to elect its successor. */
export const FEWEST_MASTERS = 3;

export function addressesIn(shards: readonly Shard[]): Address[] {
  return shards.flatMap(({ master, replicas }) => [master, ...replicas]);
}

export function shareHost(a: Address, b: Address): boolean {
  return splitAddress(a).host === splitAddress(b).host;
}

/** The first node of each host, then the second of each, and so on. */
function interleaveHosts(addresses: readonly Address[]): Address[] {
  const seen = new Map<string, number>();
  const ranked = addresses.map((address) => {
    const { host } = splitAddress(address);
    seen.set(host, (seen.get(host) ?? 0) + 1);
    return { address, rank: seen.get(host)! };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ address }) => address);
}

/** When no swap helps a pairing, its host is in every pairing, so no arrangement has fewer on one host. */
function separateHosts(pairings: readonly Pairing[]): void {
  for (const pairing of pairings) {
    const { master, replica } = pairing;
    if (!shareHost(master, replica)) continue;
    const other = pairings.find((it) => !shareHost(it.master, replica) && !shareHost(master, it.replica));
    if (other !== undefined) [pairing.replica, other.replica] = [other.replica, replica];
  }
}

/** Nodes that are left over become further replicas. */
export function planCluster(addresses: readonly Address[], replicasEach: number): Shard[] {
  const repeated = addresses.find((address, at) => addresses.indexOf(address) !== at);
  if (repeated !== undefined) throw new TopologyError(`${repeated} is listed twice`);
  const masterCount = Math.floor(addresses.length / (replicasEach + 1));
  if (masterCount < FEWEST_MASTERS) {
    throw new TopologyError(
      `A cluster needs at least ${FEWEST_MASTERS} masters. With ${replicasEach} replica(s) each, that is ` +
        `${FEWEST_MASTERS * (replicasEach + 1)} nodes, not ${addresses.length}`,
    );
  }
  const ordered = interleaveHosts(addresses);
  const masters = ordered.slice(0, masterCount);
  const pairings = ordered.slice(masterCount).map((replica, at) => ({ master: masters[at % masterCount]!, replica }));
  separateHosts(pairings);
  const boundary = (at: number) => Math.round((at * SLOT_COUNT) / masterCount);
  return masters.map((master, at) => ({
    master,
    slots: [boundary(at), boundary(at + 1) - 1],
    replicas: pairings.filter((pairing) => pairing.master === master).map(({ replica }) => replica),
  }));
}
