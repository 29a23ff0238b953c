import {
  type Call,
  type Feature,
  GatePlace,
  type Job,
  type Kernel,
  LatencyMonitor,
  stopwatchMs,
  type Verdict,
} from '@cinnabar/kernel';
import { Keyspace, OUT_OF_MEMORY } from '../keyspace.ts';
import { Candidates } from './candidates.ts';
import { Headroom } from './headroom.ts';
import {
  evictionTenacity,
  maxmemory,
  maxmemoryPolicy,
  maxmemorySamples,
  replicaIgnoreMaxmemory,
} from './parameters.ts';

const KEYS_A_STEP = 16;

/** As in Redis: up to half a millisecond at the default of 10, then 15% more for each point. */
function timeLimitMs(tenacity: number): number {
  if (tenacity === 100) return Number.POSITIVE_INFINITY;
  return tenacity <= 10 ? 0.05 * tenacity : 0.5 * 1.15 ** (tenacity - 10);
}

/** Keeps the data within `maxmemory`: before each command it evicts keys, or else refuses what would add more. */
export class Eviction {
  evictedCount = 0;
  /** The latest top-level command found memory over the limit, with nothing to evict. */
  isOutOfMemory = false;
  private readonly kernel: Kernel;
  private readonly keyspace: Keyspace;
  private readonly headroom: Headroom;
  private limitBytes = 0;
  private timeLimitMs = 0;
  private candidates: Candidates | undefined;
  private isCatchingUp = false;

  constructor(kernel: Kernel) {
    const { config, gates } = kernel;
    this.kernel = kernel;
    this.keyspace = kernel.get(Keyspace);
    this.headroom = new Headroom(this.keyspace.arena);
    kernel.everySecond.add(() => this.headroom.relax());
    gates.install(GatePlace.Eviction, { before: (call) => this.admit(call) });
    config.watchAll([maxmemory, maxmemoryPolicy, maxmemorySamples, evictionTenacity], () => {
      const policy = config.get(maxmemoryPolicy);
      this.limitBytes = config.get(maxmemory);
      this.timeLimitMs = timeLimitMs(config.get(evictionTenacity));
      this.candidates =
        policy === 'noeviction' ? undefined : new Candidates(this.keyspace, policy, config.get(maxmemorySamples));
      this.isOutOfMemory = false;
      this.headroom.reset();
      this.keyspace.compactor.limitBytes = this.limitBytes;
      gates.set(GatePlace.Eviction, this.limitBytes > 0);
      if (this.isOverLimit) this.catchUpLater();
    });
  }

  private get isOverLimit(): boolean {
    const { kernel, limitBytes } = this;
    if (limitBytes === 0 || this.keyspace.usedBytes <= limitBytes - this.headroom.bytes) return false;
    return kernel.role === 'master' || !kernel.config.get(replicaIgnoreMaxmemory);
  }

  /** Nothing is evicted inside EXEC or a script. A script that declares nothing is refused at its first command to grow. */
  private admit(call: Call): Verdict {
    const { kernel } = this;
    if (call.origin === 'script') {
      return this.isOutOfMemory && call.command.has('denyoom') && !call.client.isReplaying ? OUT_OF_MEMORY : undefined;
    }
    if (call.parent !== undefined || kernel.dispatcher.suspension !== undefined) return undefined;
    if (call.client.isReplaying && kernel.role === 'master') return undefined;
    // A pause keeps keys from being evicted, which is no reason to refuse a write that it is about to hold back.
    const isStuck = this.isOverLimit && this.keyspace.expiry.holds === 0 && !this.makeRoomFor(call);
    this.isOutOfMemory = isStuck && this.keyspace.usedBytes > this.limitBytes;
    this.keyspace.compactor.keepUp();
    if (!this.isOutOfMemory || call.client.isReplaying) return undefined;
    // A queued command takes memory, whatever it is.
    const isQueued = call.client.transaction !== undefined && !call.command.has('never_queued');
    return isQueued || call.anyHas('denyoom') ? OUT_OF_MEMORY : undefined;
  }

  /** The command has not begun, so its client hears of evicted keys before the reply, like any other. */
  private makeRoomFor({ client }: Call): boolean {
    const { dispatcher } = this.kernel;
    dispatcher.currentClient = undefined;
    const hasRoom = this.kernel.get(LatencyMonitor).time('eviction-cycle', () => this.makeRoom());
    dispatcher.currentClient = client;
    return hasRoom;
  }

  /** Returns false if memory is still over the limit and will stay so. */
  private makeRoom(): boolean {
    // The stopwatch is first read after one step, which nearly always suffices.
    for (let endMs = 0; this.step(); ) {
      if (!this.isOverLimit) return true;
      endMs ||= stopwatchMs() + this.timeLimitMs;
      if (stopwatchMs() < endMs) continue;
      this.catchUpLater();
      return true;
    }
    return false;
  }

  /** Frees some memory, and returns whether it could. */
  private step(): boolean {
    const { keyspace, kernel } = this;
    // What is deleted but not yet freed still counts. Evicting more on its account would lose keys for nothing.
    if (keyspace.reclaimer.hurry()) return true;
    if (keyspace.expiry.holds > 0 || this.candidates === undefined) return false;
    this.headroom.update(this.limitBytes);
    for (let evicted = 0; evicted < KEYS_A_STEP; evicted++) {
      const victim = this.candidates.take();
      if (victim === undefined) return evicted > 0;
      const { db, entry, hash } = victim;
      const key = keyspace.copyKeyOf(entry);
      key.knownHash = hash;
      db.purge(key, entry, 'evicted');
      kernel.effects.endUnit();
      this.evictedCount++;
      if (!this.isOverLimit || !keyspace.reclaimer.isIdle) break;
    }
    return true;
  }

  private catchUpLater(): void {
    if (this.isCatchingUp) return;
    this.isCatchingUp = true;
    void this.kernel.background.start(this.catchUp());
  }

  private *catchUp(): Job {
    while (this.isOverLimit && this.step()) yield;
    this.isCatchingUp = false;
  }
}

export const evictionFeature: Feature = {
  install(kernel) {
    const eviction = kernel.provide(new Eviction(kernel));
    kernel.info.add('Stats', () => ({ evicted_keys: eviction.evictedCount }));
    kernel.statisticsReset.add(() => {
      eviction.evictedCount = 0;
    });
  },
};
