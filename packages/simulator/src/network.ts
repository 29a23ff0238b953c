/**
 * Hosts joined by links that behave as TCP connections do. A link keeps its messages in order. Across a partition they
 * wait, and arrive once it heals unless an end has given up. A lost message takes its link with it.
 */
import type { Simulation } from './simulation.ts';

export interface Link<Message> {
  /** The name of the host at the other end. */
  readonly peer: string;
  send(message: Message): void;
  /** What is still held up by a partition is lost. This end's handler hears nothing more. */
  close(): void;
}

export interface LinkHandler<Message> {
  /** Only the end that dialled is told. It may send sooner. */
  opened?(): void;
  received(message: Message): void;
  /** The link was refused, broke, or was closed by the other end. */
  closed(): void;
}

export type Accept<Message> = (link: Link<Message>) => LinkHandler<Message>;

/** Starts a host's process, at first and after each crash. What should survive a crash is kept outside it. */
type Boot<Message> = (host: Host<Message>) => Accept<Message>;

export class Network<Message> {
  readonly hosts = new Map<string, Host<Message>>();
  /** A message takes from 1 ms to this long. */
  maxDelayMs = 2;
  /** The chance that a message is lost, and its link broken. */
  lossRate = 0;
  private readonly cuts = new Set<(from: string, to: string) => boolean>();
  private stalled: (() => void)[] = [];

  constructor(readonly simulation: Simulation) {}

  add(name: string, boot: Boot<Message>): Host<Message> {
    const host = new Host(this, name, boot);
    this.hosts.set(name, host);
    host.start();
    return host;
  }

  /** Holds up the traffic that `blocks` picks out. Returns the function that heals the cut. */
  cut(blocks: (from: string, to: string) => boolean): () => void {
    this.cuts.add(blocks);
    return () => {
      this.cuts.delete(blocks);
      for (const retry of this.stalled.splice(0)) this.simulation.after(this.delayMs(), retry);
    };
  }

  /** Cuts these hosts off from all the others. */
  partition(side: readonly string[]): () => void {
    return this.cut((from, to) => side.includes(from) !== side.includes(to));
  }

  delayMs(): number {
    return this.simulation.random.between(1, this.maxDelayMs);
  }

  /** If the way is cut, says so, and calls `retry` when some cut has healed. */
  stalls(from: string, to: string, retry: () => void): boolean {
    for (const blocks of this.cuts) {
      if (!blocks(from, to)) continue;
      this.stalled.push(retry);
      return true;
    }
    return false;
  }
}

export class Host<Message> {
  /** Undefined while the process is down. */
  accept: Accept<Message> | undefined;
  /** Those whose handlers may still be called. */
  readonly ends = new Set<End<Message>>();
  /** What has become due during a pause. */
  private backlog: (() => void)[] | undefined;
  private crashes = 0;

  constructor(
    readonly network: Network<Message>,
    readonly name: string,
    private readonly boot: Boot<Message>,
  ) {}

  get isRunning(): boolean {
    return this.accept !== undefined && this.backlog === undefined;
  }

  /** A timer of this process: late if it is paused, forgotten if it crashes. */
  after(delayMs: number, run: () => void): void {
    const { crashes } = this;
    this.network.simulation.after(delayMs, () => {
      if (crashes === this.crashes) this.perform(run);
    });
  }

  every(periodMs: number, run: () => void): void {
    this.after(periodMs, () => {
      this.every(periodMs, run);
      run();
    });
  }

  connect(to: string, handler: LinkHandler<Message>): Link<Message> {
    return End.dial(this, to, handler);
  }

  start(): void {
    this.accept ??= this.boot(this);
  }

  crash(): void {
    this.crashes++;
    this.accept = this.backlog = undefined;
    for (const end of this.ends) end.close();
  }

  pause(): void {
    this.backlog ??= [];
  }

  resume(): void {
    const { backlog = [], crashes } = this;
    this.backlog = undefined;
    for (const run of backlog) if (crashes === this.crashes) this.perform(run);
  }

  perform(run: () => void): void {
    if (this.backlog === undefined) run();
    else this.backlog.push(run);
  }
}

interface Packet {
  readonly dueMs: number;
  readonly arrive: () => void;
  next: Packet | undefined;
}

/** One end of a link. A thousand hosts have two million, so it holds little while it is idle. */
class End<Message> implements Link<Message> {
  private other: End<Message> | undefined;
  private handler: LinkHandler<Message> | undefined;
  private isOpen = true;
  /** The ends of the list of what has been sent and has not arrived. */
  private oldest: Packet | undefined;
  private newest: Packet | undefined;

  private constructor(
    private readonly host: Host<Message>,
    readonly peer: string,
  ) {
    host.ends.add(this);
  }

  static dial<Message>(host: Host<Message>, to: string, handler: LinkHandler<Message>): End<Message> {
    const near = new End(host, to);
    near.handler = handler;
    near.transmit(() => {
      const target = host.network.hosts.get(to);
      if (target?.accept === undefined) return near.hangUp();
      // The operating system accepts a connection even while the process is paused.
      const far = new End(target, host.name);
      near.other = far;
      far.other = near;
      far.transmit(() => host.perform(() => near.handler?.opened?.()));
      target.perform(() => {
        far.handler = target.accept?.(far);
      });
    });
    return near;
  }

  send(message: Message): void {
    const { network } = this.host;
    if (!this.isOpen) return;
    if (network.lossRate > 0 && network.simulation.random.chance(network.lossRate)) {
      this.sever();
      this.host.after(network.delayMs(), () => this.hangUp());
      return;
    }
    this.transmit(() => {
      const { other } = this;
      other?.host.perform(() => other.handler?.received(message));
    });
  }

  close(): void {
    this.handler = undefined;
    this.host.ends.delete(this);
    this.sever();
  }

  private sever(): void {
    if (this.isOpen) this.transmit(() => this.other?.hangUp());
    this.isOpen = false;
  }

  private hangUp(): void {
    this.host.perform(() => {
      const { handler } = this;
      this.handler = undefined;
      this.isOpen = false;
      this.host.ends.delete(this);
      handler?.closed();
    });
  }

  private transmit(arrive: () => void): void {
    const { network } = this.host;
    const delayMs = network.delayMs();
    const packet = { dueMs: network.simulation.nowMs + delayMs, arrive, next: undefined };
    if (this.newest === undefined) {
      this.oldest = packet;
      network.simulation.after(delayMs, () => this.deliver());
    } else this.newest.next = packet;
    this.newest = packet;
  }

  private deliver(): void {
    const { network, name } = this.host;
    const { simulation } = network;
    if (network.stalls(name, this.peer, () => this.retransmit())) return;
    for (; this.oldest !== undefined && this.oldest.dueMs <= simulation.nowMs; this.oldest = this.oldest.next) {
      this.oldest.arrive();
    }
    if (this.oldest === undefined) this.newest = undefined;
    else simulation.after(this.oldest.dueMs - simulation.nowMs, () => this.deliver());
  }

  private retransmit(): void {
    // Of an end that closed during the partition, only the news of that gets through.
    if (!this.isOpen) this.oldest = this.newest;
    this.deliver();
  }
}
