/** A deployment at one moment, as plain data that can be sent as JSON. */
import type { SlotRange } from '@cinnabar/bytes';
import type { Address } from '../nodes/address.ts';
import { type Connections, NodeError } from '../nodes/connections.ts';
import { countKeys, type Fields } from '../nodes/replies.ts';

export type Role = 'master' | 'replica' | 'sentinel';

/** A replica is `syncing` during a full sync and `unlinked` without its master. `refused` is as for a bad password. */
export type Health = 'ok' | 'loading' | 'syncing' | 'unlinked' | 'refused' | 'down';

/** What others say of a node, which is all there is while it is down. */
export interface Hearsay {
  readonly address: Address;
  readonly role: Role;
  /** Whom a replica follows. */
  readonly master?: Address | undefined;
  /** A cluster node's id and slots. */
  readonly id?: string | undefined;
  readonly slots?: readonly SlotRange[] | undefined;
  /** The name under which sentinels watch a server. */
  readonly service?: string | undefined;
}

export interface NodeStatus extends Hearsay {
  readonly health: Health;
  /** Why it is `down` or `refused`. */
  readonly problem?: string | undefined;
  readonly keys?: number | undefined;
  /** How far it is in the replication stream, and for a replica how far that is behind its master. */
  readonly offset?: number | undefined;
  readonly lagBytes?: number | undefined;
  /** Its INFO, which is empty if it gave none. */
  readonly info: Fields;
}

export interface Deployment {
  readonly kind: 'standalone' | 'replica' | 'sentinel' | 'cluster';
  /** In order of address. */
  readonly nodes: readonly NodeStatus[];
  /** Faults of the whole, such as slots without a master. */
  readonly problems: readonly string[];
}

export function answers({ health }: NodeStatus): boolean {
  return health !== 'down' && health !== 'refused';
}

function healthOf(info: Fields): Health {
  if (info.master_sync_in_progress === '1') return 'syncing';
  if (info.loading === '1') return 'loading';
  return info.master_link_status === 'down' ? 'unlinked' : 'ok';
}

export function absent(hearsay: Hearsay, problem: string, health: Health = 'down'): NodeStatus {
  const { address, role, master, id, slots, service } = hearsay;
  return { address, role, master, id, slots, service, health, problem, info: {} };
}

/** Adds a node's own figures to what is said of it. */
export async function examine(connections: Connections, hearsay: Hearsay): Promise<NodeStatus> {
  try {
    const info = await connections.info(hearsay.address);
    const offset = info.slave_repl_offset ?? info.master_repl_offset;
    const figures = offset === undefined ? {} : { offset: Number(offset), keys: countKeys(info) };
    return { ...hearsay, ...figures, health: healthOf(info), info };
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    return absent(hearsay, error.reason, error.isRefusal ? 'refused' : 'down');
  }
}

export function withLag(nodes: readonly NodeStatus[]): NodeStatus[] {
  const offsets = new Map<Address | undefined, number | undefined>(nodes.map((node) => [node.address, node.offset]));
  return nodes.map((node) => {
    const ahead = offsets.get(node.master);
    // The two offsets were not read at the same instant.
    return ahead === undefined || node.offset === undefined
      ? node
      : { ...node, lagBytes: Math.max(0, ahead - node.offset) };
  });
}
