import { type Address, Flag } from './message.ts';
import type { SlotRanges } from './slot-ranges.ts';

export const NO_ADDRESS: Address = { ip: '', tcpPort: 0, tlsPort: 0, busPort: 0 };

/** One connection of the bus. Each pair of nodes has two: each pings on the one that it opened. */
export class Link {
  /** For an inbound link, undefined until a known node has spoken on it. */
  node: ClusterNode | undefined;
  readonly createdMs: number;
  /** The addresses of an inbound link's two ends. */
  readonly inbound: { readonly peerIp: string; readonly localIp: string } | undefined;
  state: 'connecting' | 'open' | 'closed';
  /** The serials of the pings that await their pongs, which come in order. */
  readonly pings: number[] = [];

  constructor(createdMs: number, node: ClusterNode | undefined, inbound?: Link['inbound']) {
    this.createdMs = createdMs;
    this.node = node;
    this.inbound = inbound;
    this.state = inbound === undefined ? 'connecting' : 'open';
  }
}

/** What one node knows of another, or of itself. A time of 0 means never. */
export class ClusterNode {
  /** Made up while `isHandshake`. */
  id: string;
  shardId: string;
  address: Address;
  hostname = '';
  /** For people to read in logs. */
  name = '';

  isReplica = false;
  /** Undefined for a master, and for a replica whose master is not known. */
  master: ClusterNode | undefined;
  replicas: readonly ClusterNode[] = [];
  /** Of two claims to a slot, the one with the greater config epoch stands. */
  configEpoch = 0;
  slotCount = 0;
  /** For `view.slotsOf`: its slots, unless they have changed, and a slot that none of them comes before. */
  cachedSlots: SlotRanges | undefined;
  lowestSlot = 0;
  offset = 0;
  neverFailsOver = false;
  /** It is meant to have replicas, so one may move to it when it has none. */
  wantsReplicas = false;

  /** It has been met at an address, and has not answered with its id yet. */
  isHandshake = false;
  /** When a MEET brought it, in either direction. */
  metMs = 0;
  /** We met it, and it has not shown that it knows us. */
  needsMeet = false;
  /** Another node answers where it was. */
  hasLostAddress = false;

  link: Link | undefined;
  inboundLink: Link | undefined;
  connectAtMs = 0;
  /** Since when an answer has been awaited. */
  pingSentMs = 0;
  pongMs = 0;
  heardMs = 0;
  /** The serial of the latest ping that it has answered: what it said then is newer than anything before that ping. */
  answeredSerial = 0;
  /** Where and when its latest change of role was heard. */
  roleLink: Link | undefined;
  roleSerial = 0;

  /** Suspected by this node alone, or failed by agreement of the masters. */
  health: 'ok' | 'suspected' | 'failed' = 'ok';
  failedMs = 0;
  /** The masters that cannot reach it, and when each last said so. */
  reports: Map<ClusterNode, number> | undefined;
  /** What its latest pong said: that this node is suspected or failed, and that this node's master has failed. */
  doubtsMe = false;
  hasGivenUpMyMaster = false;

  constructor(id: string, address: Address) {
    this.id = id;
    // Until it says which shard it is in, it is in one of its own.
    this.shardId = id;
    this.address = address;
  }

  /** The masters that have slots are the ones whose reports and votes count. */
  get isVoter(): boolean {
    return this.slotCount > 0;
  }

  get flags(): number {
    if (this.isHandshake) return Flag.Handshake;
    return (
      (this.isReplica ? Flag.Replica : Flag.Master) |
      (this.health === 'ok' ? 0 : this.health === 'failed' ? Flag.Failed : Flag.Suspected) |
      (this.hasLostAddress ? Flag.NoAddress : 0) |
      (this.neverFailsOver ? Flag.NoFailover : 0)
    );
  }

  /** For logs, as Redis names a node. */
  toString(): string {
    return `${this.id} (${this.name})`;
  }
}

export function byId(a: ClusterNode, b: ClusterNode): number {
  return a.id < b.id ? -1 : 1;
}
