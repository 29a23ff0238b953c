import { randomBytes } from 'node:crypto';
import { BlockPool } from '@cinnabar/bytes';
import type { Config, Parameter, Settings } from '@cinnabar/config';
import type { ReplyValue } from '@cinnabar/resp';
import { Acl } from './acl/acl.ts';
import { renameCommand } from './acl/parameters.ts';
import { Background } from './background.ts';
import { Bag, type BagItem } from './bag.ts';
import { Clients } from './clients/clients.ts';
import { Listeners } from './clients/listeners.ts';
import { type Clock, systemClock } from './clock.ts';
import { CommandTable } from './command/command-table.ts';
import type { CommandDeclaration } from './command/declaration.ts';
import type { SelectedDatabase } from './dispatch/call.ts';
import { Dispatcher } from './dispatch/dispatcher.ts';
import { Gates } from './dispatch/gates.ts';
import { RequestRunner } from './dispatch/request-runner.ts';
import { EffectStream } from './effects.ts';
import type { HeapGuard } from './heap-charge.ts';
import { Hook } from './hook.ts';
import { Info } from './info.ts';
import { Lifecycle } from './lifecycle.ts';
import { type Log, silentLog } from './log.ts';
import { hz } from './parameters.ts';
import { Turn } from './turn.ts';

/** A part of a server. It is a constant: whatever state it needs, `install` makes for each server. */
export interface Feature {
  readonly commands?: readonly CommandDeclaration[];
  readonly parameters?: readonly Parameter<unknown>[];
  /** For a feature that makes another kind of server: where that departs from the defaults of other features. */
  readonly defaults?: Settings;
  /** Called in the order of the features, so it may `get` the services of earlier ones. */
  install?(kernel: Kernel): void;
}

export interface KernelOptions {
  /** Must know the parameters of every feature. */
  readonly config: Config;
  readonly features: readonly Feature[];
  readonly clock?: Clock | undefined;
  readonly log?: Log | undefined;
}

const SHORTEST_STALL_MS = 200;

type ServiceClass<Service> = abstract new (...args: never[]) => Service;

/** A server without features: it accepts clients and runs the commands that it is given. */
export class Kernel {
  readonly config: Config;
  readonly clock: Clock;
  readonly log: Log;
  readonly runId = randomBytes(20).toString('hex');
  readonly startedMs: number;
  /** The time as of this batch. It stands still during a command, so that a key cannot expire half-way through one. */
  nowMs: number;
  mode: 'standalone' | 'cluster' | 'sentinel' = 'standalone';
  role: 'master' | 'replica' = 'master';
  /** What a new client has selected. */
  firstDatabase: SelectedDatabase = { index: 0, prefetch() {} };
  /** The keyspace provides it, or else whoever assembles the server. */
  heapGuard: HeapGuard | undefined;
  /** What HELLO lists. */
  describeModules: () => ReplyValue[] = () => [];

  /** `hz` times a second, and never during a suspended command. */
  readonly everyTick = new Hook();
  readonly everySecond = new Hook();
  /** DEBUG PAUSE-CRON stops the two hooks above. */
  isTicking = true;
  /** So many milliseconds have passed between two readings of the clock, which is more than an idle server lets pass. */
  readonly stalled = new Hook<number>();
  /** CONFIG RESETSTAT. */
  readonly statisticsReset = new Hook();

  readonly pool = new BlockPool();
  readonly info = new Info();
  readonly gates = new Gates();
  readonly turn = new Turn(this);
  readonly effects = new EffectStream(this.pool, () => this.turn.requestEnd());
  readonly dispatcher = new Dispatcher(this);
  readonly runner = new RequestRunner(this);
  readonly background = new Background(this);
  readonly lifecycle = new Lifecycle(this);
  readonly listeners = new Listeners(this);
  readonly commands: CommandTable;
  readonly clients: Clients;
  readonly acl: Acl;

  private readonly services = new Map<unknown, unknown>();
  private readonly timers = new Bag<BagItem & { cancel(): void }>();
  private lastSecondMs: number;

  constructor({ config, features, clock = systemClock, log = silentLog }: KernelOptions) {
    this.config = config;
    this.clock = clock;
    this.log = log;
    this.nowMs = this.startedMs = this.lastSecondMs = clock.now();
    this.commands = new CommandTable(features.flatMap((feature) => feature.commands ?? []));
    for (const [from, to] of config.get(renameCommand)) this.commands.rename(from, to);
    this.clients = new Clients(this);
    this.acl = new Acl(this);
    this.everySecond.add(() => this.pool.trim());
    this.lifecycle.starting.add(() => this.scheduleTick());
    this.lifecycle.stopping.add(() => this.cancelTimers());
    for (const feature of features) feature.install?.(this);
  }

  /** Makes a feature's state reachable from its handlers and from later features, by its class. */
  provide<Service extends object>(service: Service): Service {
    this.services.set(service.constructor, service);
    return service;
  }

  get<Service>(serviceClass: ServiceClass<Service>): Service {
    const service = this.services.get(serviceClass);
    if (service === undefined) throw new Error(`${serviceClass.name} is not installed`);
    return service as Service;
  }

  readClock(): void {
    if (this.dispatcher.suspension !== undefined) return;
    const { nowMs } = this;
    this.nowMs = this.clock.now();
    if (this.nowMs - nowMs > SHORTEST_STALL_MS) this.stalled.emit(this.nowMs - nowMs);
  }

  /**
   * Calls `task` once, unless the server stops first, and returns a function that cancels it. A command may be
   * suspended at that moment, so a task that changes data should start a background job to do it.
   */
  after(delayMs: number, task: () => void): () => void {
    const stopTimer = this.clock.schedule(delayMs, () => {
      cancel();
      this.guard(() => {
        this.readClock();
        task();
        this.dispatcher.settle();
      });
    });
    const cancel = (): void => {
      stopTimer();
      this.timers.delete(timer);
    };
    const timer = { cancel, place: 0 };
    this.timers.add(timer);
    return cancel;
  }

  /** Wraps every way in from the event loop: nothing runs once the server has stopped, and a bug stops it. */
  guard(work: () => void): void {
    if (this.lifecycle.hasStopped) return;
    try {
      work();
    } catch (error) {
      this.crash(error);
    }
  }

  /** An unexpected exception may have left the data half-written, so nothing more is saved or replied. */
  crash(error: unknown): void {
    this.lifecycle.stop(error instanceof Error ? error : new Error(String(error)));
  }

  private scheduleTick(): void {
    this.after(1000 / this.config.get(hz), () => {
      this.scheduleTick();
      if (this.dispatcher.suspension !== undefined || !this.isTicking) return;
      this.dispatcher.currentClient = undefined;
      this.everyTick.emit();
      if (Math.abs(this.nowMs - this.lastSecondMs) < 1000) return;
      this.lastSecondMs = this.nowMs;
      this.everySecond.emit();
    });
  }

  private cancelTimers(): void {
    for (const { cancel } of [...this.timers.items]) cancel();
  }
}
