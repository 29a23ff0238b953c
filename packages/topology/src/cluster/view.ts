/** One node's view of its cluster: the reply to CLUSTER NODES. */
import type { SlotRange } from '@cinnabar/bytes';
import { type Address, addressOf } from '../nodes/address.ts';
import { type Connections, NodeError } from '../nodes/connections.ts';
import { TopologyError } from '../operation.ts';

export interface ClusterNode {
  readonly id: string;
  readonly address: Address;
  readonly busPort: number | undefined;
  readonly flags: readonly string[];
  /** Set for a replica. */
  readonly masterId: string | undefined;
  readonly configEpoch: number;
  readonly slots: readonly SlotRange[];
  /** The id of the other node, by slot. Only a node's own line has these. */
  readonly migrating: ReadonlyMap<number, string>;
  readonly importing: ReadonlyMap<number, string>;
}

export interface View {
  readonly myself: ClusterNode;
  /** With `myself`, and without nodes that are still being met. */
  readonly nodes: readonly ClusterNode[];
}

function parseLine(line: string, askedAt: Address): ClusterNode {
  const [id, endpoint = '', flagList = '', masterId, , , configEpoch, , ...slotWords] = line.split(' ');
  const [, host, port, busPort] = /^([^@,]*):(\d+)(?:@(\d+))?/.exec(endpoint) ?? [];
  if (port === undefined) throw new TopologyError(`${askedAt} sent a bad line of CLUSTER NODES: ${line}`);
  const flags = flagList.split(',');
  const slots: SlotRange[] = [];
  const open = { '>': new Map<number, string>(), '<': new Map<number, string>() };
  for (const word of slotWords) {
    const [, slot, arrow, otherId] = /^\[(\d+)-([<>])-(\w+)\]$/.exec(word) ?? [];
    const [first, last = first] = word.split('-');
    if (arrow === '<' || arrow === '>') open[arrow].set(Number(slot), otherId!);
    else slots.push([Number(first), Number(last)]);
  }
  return {
    id: id!,
    // A node learns its own address from the first node that it meets.
    address: host === '' && flags.includes('myself') ? askedAt : addressOf(host!, port),
    busPort: busPort === undefined ? undefined : Number(busPort),
    flags,
    masterId: masterId === '-' ? undefined : masterId,
    configEpoch: Number(configEpoch),
    slots,
    migrating: open['>'],
    importing: open['<'],
  };
}

export function parseView(text: string, askedAt: Address): View {
  const nodes = (text.match(/\S.*\S/g) ?? [])
    .map((line) => parseLine(line, askedAt))
    .filter(({ flags }) => !flags.includes('handshake'));
  const myself = nodes.find(({ flags }) => flags.includes('myself'));
  if (myself === undefined) throw new TopologyError(`${askedAt} left itself out of CLUSTER NODES`);
  return { myself, nodes };
}

export async function readView(connections: Connections, address: Address): Promise<View> {
  const reply = await connections.call(address, 'CLUSTER', 'NODES').catch((error: unknown) => {
    if (!(error instanceof NodeError && /cluster support disabled|unknown command/.test(error.reason))) throw error;
    throw new TopologyError(`${address} is not a cluster node: start it with cluster-enabled yes`);
  });
  return parseView(String(reply), address);
}
