import type { Machine } from './machine.ts';
import { Flag, type Heartbeat, type Rumour } from './message.ts';
import type { ClusterNode, Link } from './node.ts';
import type { View } from './view.ts';

/** A heartbeat tells of a tenth of the nodes, or of this many, which is all of a small cluster. */
const FEWEST_RUMOURS = 12;
/** For this long after a MEET, the two nodes tell each other of everyone. */
const INTRODUCTION_MS = 1000;
/**
 * Each node is pinged up to this share of the interval early, so that news of the first pongs saves the later pings.
 * Otherwise links that were opened together would all be pinged at once, for ever.
 */
const EARLIEST = 1 / 3;
/** Steps of this length spread any number of points evenly around a circle. */
const GOLDEN_STEP = 0.618034;
const EXTRA_PING_MS = 1000;
const EXTRA_PING_CHOICES = 5;
/** How far ahead another node's clock may be for its times to be of use. */
const CLOCK_SKEW_MS = 500;

const UNREACHABLE = Flag.Suspected | Flag.Failed;

/** Heartbeats: when they are sent, what they say of other nodes, and what is made of that. */
export class Gossip {
  private readonly machine: Machine;
  private announceAtMs = Infinity;
  private newcomers: ClusterNode[] = [];
  private extraPingMs = 0;
  private firstEarliness: number | undefined;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** Returns a serial which the node's `answeredSerial` reaches once it has answered this ping or a later one. */
  ping(node: ClusterNode): number {
    const { machine } = this;
    const { link } = node;
    const serial = ++machine.serial;
    if (link?.state !== 'open') return serial;
    // A MEET is repeated if its receiver has given up the handshake that it started in return.
    const isMeet =
      node.needsMeet && (node.isHandshake || machine.nowMs - node.metMs > machine.membership.handshakeTimeoutMs);
    link.pings.push(serial);
    node.pingSentMs ||= machine.nowMs;
    this.send(link, isMeet ? 'meet' : 'ping');
    return serial;
  }

  answer(link: Link): void {
    this.send(link, 'pong');
  }

  send(link: Link, type: Heartbeat['type']): void {
    const { view, links, nowMs } = this.machine;
    const isNew = link.node !== undefined && nowMs - link.node.metMs < INTRODUCTION_MS;
    // A node that joins or restarts opens all its links at once, and would hear of each node a hundred times over.
    const share = nowMs - link.createdMs < INTRODUCTION_MS ? 0 : Math.floor(view.nodes.length / 10);
    links.send(link, this.heartbeat(type, isNew ? view.nodes : this.draw(Math.max(FEWEST_RUMOURS, share))));
  }

  /** Has every node told of a change in this one. Changes that come within `delayMs` share a message. */
  announce(delayMs = 0): void {
    this.announceAtMs = Math.min(this.announceAtMs, this.machine.nowMs + delayMs);
    this.machine.wakeAt(this.announceAtMs);
  }

  get isAnnouncementDue(): boolean {
    return this.announceAtMs <= this.machine.nowMs;
  }

  /** Sends news of this node, of those that it cannot reach and of `subjects`, with no answer wanted. */
  tell(audience: readonly ClusterNode[], subjects: readonly ClusterNode[] = []): void {
    this.machine.links.sendTo(audience, this.heartbeat('pong', subjects));
  }

  /** A handshake has finished. Whichever side finishes last is understood by the other, and so is its answer. */
  introduce(node: ClusterNode): void {
    this.ping(node);
    this.newcomers.push(node);
    this.announce();
  }

  hear(sender: ClusterNode, { rumours }: Heartbeat, isAnswer: boolean): void {
    const { view, membership, failures, nowMs } = this.machine;
    if (isAnswer) sender.doubtsMe = sender.hasGivenUpMyMaster = false;
    for (const rumour of rumours) {
      const node = view.find(rumour.id);
      const isUnreachable = (rumour.flags & UNREACHABLE) !== 0;
      if (node === undefined) membership.admit(rumour);
      else if (node === view.myself) sender.doubtsMe ||= isAnswer && isUnreachable;
      else if (node !== sender) {
        if (isAnswer && node === view.myself.master) sender.hasGivenUpMyMaster = (rumour.flags & Flag.Failed) !== 0;
        failures.hearReport(sender, node, isUnreachable);
        if (isUnreachable || (rumour.flags & Flag.NoAddress) !== 0) continue;
        if (node.health !== 'ok' && rumour.address.ip !== '') membership.move(node, rumour.address);
        // Another's pong saves a ping, which is what keeps a large cluster's traffic down.
        const isQuiet = node.pingSentMs === 0 && node.reports === undefined && node.health === 'ok';
        const pongMs = rumour.pongMs && rumour.pongMs - view.clockSkewMs;
        if (isQuiet && pongMs > node.pongMs && pongMs <= nowMs + CLOCK_SKEW_MS) node.pongMs = pongMs;
      }
    }
  }

  tick(): void {
    const { machine } = this;
    const { view, settings, nowMs } = machine;
    if (machine.hasReached(this.announceAtMs)) {
      this.tell(view.nodes, this.newcomers);
      this.announceAtMs = Infinity;
      this.newcomers = [];
    }
    this.firstEarliness ??= machine.random();
    let earliness = this.firstEarliness;
    for (const node of view.nodes) {
      earliness += earliness > 1 - GOLDEN_STEP ? GOLDEN_STEP - 1 : GOLDEN_STEP;
      if (nowMs - node.pongMs > settings.pingIntervalMs * (1 - earliness * EARLIEST) && isIdle(node)) this.ping(node);
    }
    if (Math.abs(nowMs - this.extraPingMs) < EXTRA_PING_MS) return;
    this.extraPingMs = nowMs;
    const [stalest] = this.draw(EXTRA_PING_CHOICES)
      .filter(isIdle)
      .sort((a, b) => a.pongMs - b.pongMs);
    if (stalest !== undefined) this.ping(stalest);
  }

  /** So many different nodes, or all: evenly spaced in the list, from a random place. */
  private draw(count: number): readonly ClusterNode[] {
    const { view, random } = this.machine;
    const { nodes } = view;
    if (nodes.length <= count) return nodes;
    const start = Math.floor(random() * nodes.length);
    const stride = 1 + Math.floor(random() * Math.floor(nodes.length / count));
    const drawn: ClusterNode[] = [];
    for (let i = 0; i < count; i++) drawn.push(nodes[(start + i * stride) % nodes.length]!);
    return drawn;
  }

  private heartbeat(type: Heartbeat['type'], subjects: readonly ClusterNode[]): Heartbeat {
    const { machine } = this;
    const { view, membership, nowMs } = machine;
    const { myself } = view;
    const rumours = view.unreachable.map((node) => rumourOf(view, node));
    // Whoever did not know this node's master could not place it until the next heartbeat.
    const { master } = myself;
    for (const node of master === undefined || subjects.includes(master) ? subjects : [master, ...subjects]) {
      const isWorthTelling = node.link?.state === 'open' || node.isVoter;
      if (isWorthTelling && node !== myself && node.health === 'ok' && !node.isHandshake)
        rumours.push(rumourOf(view, node));
    }
    const forgotten = [];
    for (const [id, untilMs] of membership.forgotten)
      if (untilMs > nowMs) forgotten.push({ id, ttlMs: untilMs - nowMs });
    const { hostname, name, shardId } = myself;
    return { type, from: machine.header(), rumours, hostname, name, shardId, forgotten };
  }
}

function isIdle({ link, pingSentMs }: ClusterNode): boolean {
  return pingSentMs === 0 && link?.state === 'open';
}

function rumourOf(view: View, { id, address, flags, pingSentMs, pongMs }: ClusterNode): Rumour {
  return { id, address, flags, pingSentMs: view.timeOfDay(pingSentMs), pongMs: view.timeOfDay(pongMs) };
}
