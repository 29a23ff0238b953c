import type { Machine } from './machine.ts';
import type { Message } from './message.ts';
import { type ClusterNode, Link } from './node.ts';

const FIRST_RECONNECT_MS = 10;
const RECONNECT_MS = 50;

/** Keeps a link open to every other node. */
export class Links {
  private readonly machine: Machine;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  accept(peerIp: string, localIp: string): Link {
    return new Link(this.machine.nowMs, undefined, { peerIp, localIp });
  }

  connect(node: ClusterNode): void {
    if (node.link !== undefined) return;
    // A node that cannot be reached is as silent as one that does not answer.
    node.pingSentMs ||= this.machine.nowMs;
    if (node.hasLostAddress) return;
    node.link = new Link(this.machine.nowMs, node);
    this.machine.act({ kind: 'connect', link: node.link, address: node.address });
  }

  established(link: Link): void {
    if (link.state !== 'connecting') return;
    link.state = 'open';
    this.machine.gossip.ping(link.node!);
  }

  /** A known node has spoken on a link that it opened. */
  adopt(link: Link, node: ClusterNode): void {
    this.close(node.inboundLink);
    link.node = node;
    node.inboundLink = link;
    node.needsMeet = false;
    this.connect(node);
  }

  lost(link: Link): void {
    const { node, state } = link;
    const { nowMs } = this.machine;
    link.state = 'closed';
    if (node?.inboundLink === link) node.inboundLink = undefined;
    if (node?.link !== link) return;
    node.link = undefined;
    node.connectAtMs = nowMs + (state === 'open' && node.pingSentMs === 0 ? FIRST_RECONNECT_MS : RECONNECT_MS);
    if (node.pingSentMs !== 0) return;
    // The timeout of a killed node runs from its death, not from the next ping.
    node.pingSentMs = nowMs;
    this.machine.wakeAt(node.connectAtMs);
  }

  close(link: Link | undefined): void {
    if (link === undefined || link.state === 'closed') return;
    this.lost(link);
    this.machine.act({ kind: 'close', link });
  }

  send(link: Link, message: Message): void {
    if (link.state !== 'closed') this.machine.act({ kind: 'send', links: [link], message });
  }

  sendTo(nodes: readonly ClusterNode[], message: Message): void {
    const links: Link[] = [];
    for (const { link, isHandshake } of nodes) if (link?.state === 'open' && !isHandshake) links.push(link);
    if (links.length > 0) this.machine.act({ kind: 'send', links, message });
  }

  tick(): void {
    const { view, nowMs, settings } = this.machine;
    const { nodeTimeoutMs } = settings;
    for (const node of view.nodes) {
      if (node === view.myself) continue;
      const { link, pingSentMs } = node;
      if (link === undefined) {
        if (nowMs >= node.connectAtMs) this.connect(node);
      } else if (pingSentMs !== 0 && nowMs - link.createdMs > nodeTimeoutMs) {
        // The fault may be in the connection, so a new one is tried before the node is suspected.
        const isSilent = nowMs - Math.max(pingSentMs, node.heardMs) > nodeTimeoutMs / 2;
        if (isSilent || link.state === 'connecting') this.close(link);
      }
    }
  }
}
