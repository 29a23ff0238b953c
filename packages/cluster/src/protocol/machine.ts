/**
 * One node's part in the cluster protocol. It has no I/O, clock or randomness of its own: each event is a `step` with
 * the time, and what must be done about it comes back as actions. Each part below has one job, and reaches the others
 * through this.
 */
import { Availability } from './availability.ts';
import { Election } from './election.ts';
import { FailureDetector } from './failure-detector.ts';
import { Gossip } from './gossip.ts';
import type { Action, ReplicationFacts, Settings } from './host.ts';
import { Links } from './links.ts';
import { ManualFailover } from './manual-failover.ts';
import { Membership } from './membership.ts';
import { Flag, type Header, type Heartbeat, type Message, type Publication } from './message.ts';
import type { ClusterNode, Link } from './node.ts';
import { Ownership } from './ownership.ts';
import { ReplicaMigration } from './replica-migration.ts';
import { Role } from './role.ts';
import { Succession } from './succession.ts';
import { Urgency, type View } from './view.ts';
import { Voter } from './voter.ts';

/** The longest time between ticks. Whatever has a deadline asks for one of its own. */
const TICK_MS = 100;

interface Parts {
  readonly view: View;
  readonly settings: Settings;
  readonly replication: ReplicationFacts;
  /** From 0 up to 1. */
  readonly random: () => number;
  readonly nowMs: number;
}

export class Machine {
  readonly view: View;
  readonly replication: ReplicationFacts;
  readonly random: () => number;
  settings: Settings;
  nowMs: number;
  /** When it next wants `tick`. */
  wakeMs: number;
  /** Puts events in order, where milliseconds are too coarse. */
  serial = 0;

  readonly links = new Links(this);
  readonly membership = new Membership(this);
  readonly gossip = new Gossip(this);
  readonly failures = new FailureDetector(this);
  readonly ownership = new Ownership(this);
  readonly role = new Role(this);
  readonly succession = new Succession(this);
  readonly election = new Election(this);
  readonly voter = new Voter(this);
  readonly manualFailover = new ManualFailover(this);
  readonly availability = new Availability(this);
  private readonly replicaMigration = new ReplicaMigration(this);
  private actions: Action[] = [];

  constructor({ view, settings, replication, random, nowMs }: Parts) {
    this.view = view;
    this.settings = settings;
    this.replication = replication;
    this.random = random;
    this.nowMs = this.wakeMs = nowMs;
    this.configure(settings);
  }

  /** Runs `event`, which calls into this machine, and then whatever follows from it. */
  step(nowMs: number, event: () => void): Action[] {
    const { view } = this;
    this.nowMs = nowMs;
    event();
    this.availability.update();
    this.role.update();
    this.manualFailover.update();
    this.election.update();
    this.availability.update();
    const { actions } = this;
    if (view.unsaved !== Urgency.None) actions.unshift({ kind: 'save', urgency: view.unsaved });
    view.unsaved = Urgency.None;
    this.actions = [];
    return actions;
  }

  tick(): void {
    const lateMs = this.nowMs - this.wakeMs;
    this.wakeMs = this.nowMs + TICK_MS;
    if (lateMs > TICK_MS) this.failures.excuse(lateMs);
    this.membership.tick();
    this.links.tick();
    this.gossip.tick();
    this.failures.tick();
    this.replicaMigration.tick();
  }

  configure(settings: Settings): void {
    const { myself } = this.view;
    const keepsIp = settings.address.ip === '' && this.settings.address.ip === '';
    this.settings = settings;
    myself.address = keepsIp ? { ...settings.address, ip: myself.address.ip } : settings.address;
    myself.hostname = settings.hostname;
    myself.name = settings.name;
    myself.neverFailsOver = settings.neverFailsOver;
    this.view.touch();
    this.gossip.announce();
  }

  receive(link: Link, message: Message): void {
    if (link.state === 'closed') return;
    const { view } = this;
    const { from } = message;
    const sender = this.membership.identify(link, message);
    if (sender !== undefined) {
      sender.heardMs = this.nowMs;
      sender.offset = from.offset;
      if (from.currentEpoch > view.currentEpoch) {
        view.currentEpoch = from.currentEpoch;
        view.touch();
      }
      this.manualFailover.hear(sender, from);
      this.dispatch(sender, link, message);
    }
    // Last, so that a stale master has been corrected by the time it has its answer.
    if (message.type === 'ping' || message.type === 'meet') this.gossip.answer(link);
  }

  publish(type: Publication['type'], channel: Uint8Array, payload: Uint8Array): void {
    const { nodes, myMaster } = this.view;
    const audience = type === 'publish' ? nodes : [myMaster, ...myMaster.replicas];
    this.links.sendTo(audience, { type, from: this.header(), channel, payload });
  }

  header(): Header {
    const { myself, myMaster, currentEpoch } = this.view;
    return {
      id: myself.id,
      address: this.settings.address,
      flags: myself.flags | Flag.Myself,
      masterId: myself.master?.id,
      currentEpoch,
      configEpoch: myMaster.configEpoch,
      slots: this.view.slotsOf(myMaster),
      offset: this.role.offset,
      isClusterUp: this.availability.isUp,
      isPaused: this.manualFailover.isPaused,
    };
  }

  act(action: Action): void {
    this.actions.push(action);
  }

  /** Whether this step has asked for such an action, which has yet to be performed. */
  isAbout(kind: Action['kind']): boolean {
    return this.actions.some((action) => action.kind === kind);
  }

  log(text: string, level: 'verbose' | 'notice' | 'warning' = 'notice'): void {
    this.act({ kind: 'log', level, text });
  }

  /** Whether the time has come. If not, a tick is arranged for it, as long as each step asks again. */
  hasReached(timeMs: number): boolean {
    if (this.nowMs >= timeMs) return true;
    this.wakeAt(timeMs);
    return false;
  }

  wakeAt(timeMs: number): void {
    this.wakeMs = Math.min(this.wakeMs, timeMs);
  }

  private dispatch(sender: ClusterNode, link: Link, message: Message): void {
    switch (message.type) {
      case 'ping':
      case 'pong':
      case 'meet':
        return this.hearHeartbeat(sender, link, message);
      case 'fail':
        return this.failures.hearVerdict(sender, message.failedId);
      case 'update':
        return this.ownership.hearUpdate(message);
      case 'auth-req':
        return this.voter.consider(sender, link, message);
      case 'auth-ack':
        return this.election.countVote(sender, message.from.currentEpoch);
      case 'mfstart':
        return this.manualFailover.pauseFor(sender, link);
      case 'publish':
      case 'publishshard':
        return this.act({ kind: 'deliver', publication: message });
    }
  }

  private hearHeartbeat(sender: ClusterNode, link: Link, heartbeat: Heartbeat): void {
    const isAnswer = heartbeat.type === 'pong' && link.inbound === undefined;
    if (isAnswer) sender.answeredSerial = link.pings.shift() ?? sender.answeredSerial;
    // Rumours first, since the sender's master may be among them.
    this.gossip.hear(sender, heartbeat, isAnswer);
    this.ownership.hear(sender, link, heartbeat.from, isAnswer);
    this.membership.hear(sender, link, heartbeat);
    if (isAnswer) this.failures.hearAnswer(sender);
  }
}
