import type { Machine } from './machine.ts';
import { type Address, Flag, type Heartbeat, type Message, type Rumour } from './message.ts';
import { ClusterNode, type Link, NO_ADDRESS } from './node.ts';
import { Urgency } from './view.ts';

/** Long enough for every node to hear that one is to be forgotten, before gossip could bring it back. */
const FORGETTING_MS = 60_000;
const SHORTEST_HANDSHAKE_MS = 1000;
/** Anyone who reaches the bus can send MEET, and each one costs a connection. */
const MOST_HANDSHAKES = 1024;

export function randomNodeId(random: () => number): string {
  return Array.from({ length: 40 }, () => Math.floor(random() * 16).toString(16)).join('');
}

function isSameAddress(a: Address, b: Address): boolean {
  return a.ip === b.ip && a.tcpPort === b.tcpPort && a.tlsPort === b.tlsPort && a.busPort === b.busPort;
}

/** Who is in the cluster, and where. A node joins by a MEET, or by the word of one that has joined. */
export class Membership {
  /** Until when each may not come back by gossip. */
  readonly forgotten = new Map<string, number>();
  private readonly machine: Machine;
  private readonly handshakes = new Set<ClusterNode>();

  constructor(machine: Machine) {
    this.machine = machine;
  }

  get handshakeTimeoutMs(): number {
    return Math.max(this.machine.settings.nodeTimeoutMs, SHORTEST_HANDSHAKE_MS);
  }

  meet(address: Address): void {
    this.startHandshake(address).needsMeet = true;
  }

  forget(node: ClusterNode, forMs = FORGETTING_MS): void {
    this.forgotten.set(node.id, this.machine.nowMs + forMs);
    this.remove(node);
  }

  /** Leaves the cluster. A hard reset also makes this another node. */
  reset(isHard: boolean): void {
    const { view, role, random, manualFailover } = this.machine;
    const { myself } = view;
    manualFailover.end();
    if (myself.isReplica) {
      role.becomeMaster();
      this.machine.act({ kind: 'flush' });
    }
    for (const node of view.nodes.filter((other) => other !== myself)) this.remove(node);
    view.releaseSlotsOf(myself);
    this.forgotten.clear();
    myself.shardId = randomNodeId(random);
    myself.wantsReplicas = false;
    if (isHard) {
      view.currentEpoch = view.lastVoteEpoch = myself.configEpoch = 0;
      view.rename(myself, randomNodeId(random));
    }
    view.touch(Urgency.Synced);
    this.machine.log(`Node ${isHard ? 'hard' : 'soft'} reset, now I'm ${myself.id}`);
  }

  /** The member that sent a message, or undefined if what it says is not to be believed. */
  identify(link: Link, message: Message): ClusterNode | undefined {
    const { view, links } = this.machine;
    const { node } = link;
    const found = view.find(message.from.id);
    const sender = found === view.myself || found?.isHandshake ? undefined : found;
    if (link.inbound !== undefined) {
      if (message.type === 'meet' || view.myself.address.ip === '') this.learnOwnIp(link.inbound.localIp);
      if (found === undefined && message.type === 'meet' && this.handshakes.size < MOST_HANDSHAKES) {
        this.startHandshake(addressOfSender(link, message));
      }
      if (sender !== undefined && node === undefined) links.adopt(link, sender);
      // Its sender has been reset, and is someone else now.
      else if (node !== undefined && node !== sender) links.close(link);
      return link.state === 'closed' ? undefined : sender;
    }
    if (node!.isHandshake) return message.type === 'pong' ? this.finishHandshake(node!, message, found) : undefined;
    if (node === sender) return sender;
    this.machine.log(`Node ${node} is no longer at ${node!.address.ip}: ${message.from.id} answers there.`);
    links.close(link);
    node!.hasLostAddress = true;
    node!.address = NO_ADDRESS;
    // Whoever is there now may come to hold another shard's data, which a sync would put in the place of this one's.
    if (node === view.myself.master) this.machine.act({ kind: 'distrust' });
    view.touch();
    return undefined;
  }

  hear(sender: ClusterNode, link: Link, heartbeat: Heartbeat): void {
    const { view } = this.machine;
    const { hostname, name } = heartbeat;
    const neverFailsOver = (heartbeat.from.flags & Flag.NoFailover) !== 0;
    if (link.inbound !== undefined) this.move(sender, addressOfSender(link, heartbeat));
    if (sender.hostname !== hostname || sender.name !== name || sender.neverFailsOver !== neverFailsOver) {
      Object.assign(sender, { hostname, name, neverFailsOver });
      view.touch();
    }
    const shardId = sender.master?.shardId ?? heartbeat.shardId ?? sender.shardId;
    if (shardId !== sender.shardId) {
      for (const node of [sender, ...sender.replicas]) node.shardId = shardId;
      view.touch();
    }
    for (const { id, ttlMs } of heartbeat.forgotten) {
      const node = view.find(id);
      if (node !== undefined && node !== sender && node !== view.myself && node !== view.myMaster) {
        this.forget(node, Math.min(ttlMs, FORGETTING_MS));
      }
    }
  }

  /** A member has spoken of a node that this one does not know. */
  admit({ id, address, flags }: Rumour): void {
    if ((flags & (Flag.NoAddress | Flag.Handshake)) !== 0 || address.ip === '' || this.forgotten.has(id)) return;
    const node = new ClusterNode(id, address);
    node.isReplica = (flags & Flag.Replica) !== 0;
    this.machine.links.connect(this.machine.view.add(node));
  }

  move(node: ClusterNode, address: Address): void {
    if (isSameAddress(node.address, address)) return;
    const { view, links, role } = this.machine;
    node.address = address;
    node.hasLostAddress = false;
    view.touch();
    this.machine.log(`Address updated for node ${node}, now ${address.ip}:${address.tcpPort || address.tlsPort}`);
    links.close(node.link);
    links.connect(node);
    if (node === view.myself.master) role.reconnect();
  }

  tick(): void {
    const { nowMs } = this.machine;
    for (const node of this.handshakes) if (nowMs - node.metMs > this.handshakeTimeoutMs) this.remove(node);
    for (const [id, untilMs] of this.forgotten) if (nowMs >= untilMs) this.forgotten.delete(id);
  }

  private startHandshake(address: Address): ClusterNode {
    for (const node of this.handshakes) if (isSameAddress(node.address, address)) return node;
    const { view, links, random, nowMs } = this.machine;
    const node = new ClusterNode(randomNodeId(random), address);
    node.isHandshake = true;
    node.metMs = nowMs;
    this.handshakes.add(view.add(node));
    links.connect(node);
    return node;
  }

  private finishHandshake(
    node: ClusterNode,
    { from }: Message,
    known: ClusterNode | undefined,
  ): ClusterNode | undefined {
    const { view, gossip, nowMs } = this.machine;
    if (known !== undefined) {
      this.remove(node);
      // It has been met again because it moved or was reset, and needs to hear of the others in either case.
      if (known === view.myself) return undefined;
      known.metMs = nowMs;
      if (known.link?.state !== 'open') this.move(known, { ...from.address, ip: from.address.ip || node.address.ip });
      return undefined;
    }
    this.handshakes.delete(node);
    view.rename(node, from.id);
    node.isHandshake = false;
    node.metMs = nowMs;
    node.address = { ...from.address, ip: node.address.ip, busPort: node.address.busPort };
    gossip.introduce(node);
    return node;
  }

  private learnOwnIp(ip: string): void {
    const { view, settings } = this.machine;
    if (settings.address.ip !== '' || view.myself.address.ip === ip) return;
    view.myself.address = { ...view.myself.address, ip };
    view.touch();
    this.machine.log(`IP address for this node updated to ${ip}`);
  }

  private remove(node: ClusterNode): void {
    const { view, links } = this.machine;
    links.close(node.link);
    links.close(node.inboundLink);
    this.handshakes.delete(node);
    view.remove(node);
  }
}

function addressOfSender(link: Link, { from: { address } }: Message): Address {
  return address.ip === '' ? { ...address, ip: link.inbound!.peerIp } : address;
}
