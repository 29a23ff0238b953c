import { randomInt } from 'node:crypto';
import { Slice } from '@cinnabar/bytes';
import { ConfigError, describeSystemError } from '@cinnabar/config';
import { Hook, type Kernel, PubSub } from '@cinnabar/kernel';
import { Replication } from '@cinnabar/replication';
import { Bus } from './bus/bus.ts';
import { DataSide } from './data-side.ts';
import { configFile } from './parameters.ts';
import type { Action } from './protocol/host.ts';
import { Machine } from './protocol/machine.ts';
import { randomNodeId } from './protocol/membership.ts';
import type { Message } from './protocol/message.ts';
import { ClusterNode, type Link, NO_ADDRESS } from './protocol/node.ts';
import { formatNodesFile, parseNodesFile } from './protocol/nodes-file.ts';
import { Urgency, View } from './protocol/view.ts';
import { busPortOf, readSettings, SETTINGS_SOURCES } from './settings.ts';
import { Store } from './store.ts';

/** Changes that can wait are written together. */
const SAVE_DELAY_MS = 200;
/** Two clocks are read one after the other, so they seem to drift by this much when neither has been set. */
const CLOCK_JITTER_MS = 10;
const RANDOM_RANGE = 2 ** 32;

/** Runs the protocol in a server: gives it its events, and performs its actions. */
export class Cluster {
  readonly machine: Machine;
  readonly view: View;
  readonly bus: Bus;
  readonly data: DataSide;
  /** The protocol has taken a step. */
  readonly stepped = new Hook();
  private readonly kernel: Kernel;
  private readonly store: Store | undefined;
  busPort: number;
  private hasStarted = false;
  private timer: { readonly dueMs: number; readonly cancel: () => void } | undefined;
  private isSaveScheduled = false;

  /** `nodesText` stands in for the file, for a node that has none. */
  constructor(kernel: Kernel, nodesText?: string) {
    const { config, lifecycle } = kernel;
    const nowMs = kernel.clock.steadyNow();
    const replication = kernel.get(Replication);
    if (replication.master !== undefined) throw new ConfigError('replicaof directive not allowed in cluster mode');
    this.kernel = kernel;
    this.busPort = busPortOf(config);
    this.bus = new Bus(kernel, {
      accepted: (peerIp, localIp) => (this.hasStarted ? this.machine.links.accept(peerIp, localIp) : undefined),
      established: (link) => this.react(({ links }) => links.established(link)),
      lost: (link) => this.react(({ links }) => links.lost(link)),
      received: (link, message) => this.receive(link, message),
    });
    this.store = config.get(configFile) === '' ? undefined : new Store(config.resolvePath(config.get(configFile)));
    // Ids must differ between processes, whatever seed Math.random has.
    const random = (): number => randomInt(RANDOM_RANGE) / RANDOM_RANGE;
    const { isTls } = this.bus;
    const saved = nodesText ? parseNodesFile(nodesText.split('\n'), isTls, nowMs) : this.store?.load(isTls, nowMs);
    this.view = saved ?? createView(random);
    this.data = new DataSide(kernel);
    const settings = readSettings(config, this.busPort);
    this.machine = new Machine({ view: this.view, settings, replication: this.data, random, nowMs });
    const { master } = this.view.myself;
    if (master !== undefined) replication.followAtStart(this.data.replicationAddress(master.address));

    config.onChange(SETTINGS_SOURCES, () => this.reconfigure());
    replication.changed.add(() => {
      // At once, or a link that broke before a timer had fired would never count as having been up.
      if (this.hasStarted && replication.link?.isUp) this.react((machine) => machine.tick());
      else this.tickAt(this.machine.nowMs);
    });
    kernel.get(PubSub).published.add((channel, payload, isToShard) => {
      this.run((machine) =>
        machine.publish(isToShard ? 'publishshard' : 'publish', channel.asBuffer(), payload.asBuffer()),
      );
    });
    // Replies go out after this too, so no client learns of a change before the disk and the other nodes.
    kernel.turn.ending.add(() => {
      if (this.hasStarted && this.machine.gossip.isAnnouncementDue) this.run(({ gossip }) => gossip.tick());
      this.save(Urgency.Written);
      this.bus.flush();
    });
    lifecycle.starting.add(() => this.start());
    lifecycle.shuttingDown.add(() => this.save(Urgency.Soon));
    lifecycle.stopping.add(() => {
      this.bus.close();
      this.store?.close();
    });
  }

  /** What the file would hold now. */
  get nodesText(): string {
    return formatNodesFile(this.view);
  }

  /** Takes the file and the port, which is better found impossible before the data has been loaded. */
  async open(): Promise<void> {
    await this.store?.lock();
    this.busPort = await this.bus.listen(this.busPort);
    this.reconfigure();
    this.kernel.log.notice(`Cluster node ${this.view.myself.id}, with its bus on port ${this.busPort}`);
  }

  /** For an event that comes from a command. What it does to the data follows when the command has ended. */
  run(event: (machine: Machine) => void): void {
    const { machine } = this;
    const { clock } = this.kernel;
    const nowMs = clock.steadyNow();
    const skewMs = clock.now() - nowMs;
    if (Math.abs(skewMs - this.view.clockSkewMs) > CLOCK_JITTER_MS) this.view.clockSkewMs = skewMs;
    for (const action of machine.step(nowMs, () => event(machine))) this.perform(action);
    this.tickAt(machine.wakeMs);
    this.stepped.emit();
  }

  /** Throws if the file cannot be written. */
  saveNow(): void {
    if (this.store === undefined) throw new Error('cluster-config-file is empty');
    const { wanted } = this.store;
    this.store.wanted = Urgency.Synced;
    try {
      this.store.save(this.view, Urgency.Synced);
    } catch (error) {
      this.store.wanted = Math.max(wanted, Urgency.Soon);
      throw error;
    }
  }

  private start(): void {
    this.hasStarted = true;
    this.react(({ ownership, availability, view }) => {
      if (!view.myself.isReplica) ownership.accountForKeys(this.data.occupiedSlots());
      availability.start();
      view.touch(Urgency.Synced);
    });
    this.save(Urgency.Synced);
  }

  private reconfigure(): void {
    this.run((machine) => machine.configure(readSettings(this.kernel.config, this.busPort)));
  }

  /** For an event that comes from the event loop. */
  private react(event: (machine: Machine) => void): void {
    const { dispatcher } = this.kernel;
    if (dispatcher.suspension === undefined) dispatcher.currentClient = undefined;
    this.kernel.readClock();
    this.run(event);
    dispatcher.settle();
  }

  private receive(link: Link, message: Message): void {
    const { dispatcher } = this.kernel;
    const event = (machine: Machine): void => machine.receive(link, message);
    // The offset that answers it must be the last, and a suspended script may yet write.
    if (message.type === 'mfstart' && dispatcher.suspension !== undefined)
      dispatcher.afterCommand(() => this.run(event));
    else this.react(event);
  }

  private tickAt(dueMs: number): void {
    if (!this.hasStarted || (this.timer !== undefined && this.timer.dueMs <= dueMs)) return;
    const { kernel } = this;
    this.timer?.cancel();
    const cancel = kernel.after(Math.max(0, dueMs - this.machine.nowMs), () => {
      this.timer = undefined;
      this.react((machine) => machine.tick());
    });
    this.timer = { dueMs, cancel };
  }

  private perform(action: Action): void {
    const { kernel } = this;
    switch (action.kind) {
      case 'log':
        return kernel.log[action.level](action.text);
      case 'save':
        return this.requestSave(action.urgency);
      case 'connect':
      case 'close':
      case 'send':
        this.bus.perform(action);
        return kernel.turn.requestEnd();
      case 'deliver': {
        const { type, channel, payload } = action.publication;
        const pubSub = kernel.get(PubSub);
        return void pubSub[type === 'publish' ? 'publish' : 'publishToShard'](Slice.of(channel), Slice.of(payload));
      }
      default:
        return this.data.perform(action);
    }
  }

  private requestSave(urgency: Urgency): void {
    const { store, kernel } = this;
    if (store === undefined) return;
    store.wanted = Math.max(store.wanted, urgency);
    kernel.turn.requestEnd();
    if (this.isSaveScheduled) return;
    this.isSaveScheduled = true;
    kernel.after(SAVE_DELAY_MS, () => {
      this.isSaveScheduled = false;
      this.save(Urgency.Soon);
    });
  }

  /** A node that cannot keep its word must not go on giving it, so a failure stops the server. */
  private save(least: Urgency): void {
    try {
      if (this.hasStarted) this.store?.save(this.view, least);
    } catch (error) {
      throw new ConfigError(`Cannot update the cluster config file ${this.store!.path}: ${describeSystemError(error)}`);
    }
  }
}

function createView(random: () => number): View {
  const myself = new ClusterNode(randomNodeId(random), NO_ADDRESS);
  myself.shardId = randomNodeId(random);
  return new View(myself);
}
