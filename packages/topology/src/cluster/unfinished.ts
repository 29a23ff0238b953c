/** Tells a creation that was interrupted from a cluster that has had a life of its own. */
import type { Address } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { countKeys } from '../nodes/replies.ts';
import { type Operation, onEach, waitFor } from '../operation.ts';
import { isMaster, type Member } from './cluster.ts';
import type { Shard } from './plan-cluster.ts';
import { formatRanges } from './slots.ts';
import { readView } from './view.ts';

/** The nodes need not know each other. */
export function readMembers(connections: Connections, addresses: readonly Address[]): Promise<Member[]> {
  return onEach(addresses, async (address) => {
    const view = await readView(connections, address);
    return { ...view.myself, address, view };
  });
}

/** Whether every role, slot and acquaintance so far is the plan's, and some are still missing. */
function isPartOfPlan(shards: readonly Shard[], nodes: readonly Member[]): boolean {
  const nodeAt = (address: Address) => nodes.find((node) => node.address === address)!;
  const ids = new Set(nodes.map(({ id }) => id));
  const isUndisturbed = ({ view, migrating, importing }: Member) =>
    migrating.size + importing.size === 0 && view.nodes.every(({ id }) => ids.has(id));
  const fits = (shard: Shard): boolean => {
    const master = nodeAt(shard.master);
    const mayFollow = (node: Member) => node.slots.length === 0 && (isMaster(node) || node.masterId === master.id);
    const hasNoOtherSlots = master.slots.length === 0 || formatRanges(master.slots) === formatRanges([shard.slots]);
    return isMaster(master) && hasNoOtherSlots && shard.replicas.map(nodeAt).every(mayFollow);
  };
  if (!nodes.every(isUndisturbed) || !shards.every(fits)) return false;
  if (shards.some(({ master }) => nodeAt(master).slots.length === 0)) return true;

  // Creation hands out the epochs up to the number of nodes. A failover or a reshard takes a later one, even if undone.
  if (nodes.some(({ view, configEpoch }) => view.nodes.length > 1 && configEpoch > nodes.length)) return false;
  return nodes.filter(isMaster).length > shards.length || nodes.some(({ view }) => view.nodes.length < nodes.length);
}

/** True also of nodes on which nothing has been done yet. */
export async function isUnfinished(
  connections: Connections,
  shards: readonly Shard[],
  nodes: readonly Member[],
  operation: Operation,
): Promise<boolean> {
  if (!isPartOfPlan(shards, nodes)) return false;
  const infos = await onEach(nodes, ({ address }) => {
    const readLoaded = async () => {
      const info = await connections.info(address);
      return info.loading === '0' && info;
    };
    return waitFor(`${address} to load its data`, readLoaded, operation);
  });
  return infos.every((info) => countKeys(info) === 0);
}
