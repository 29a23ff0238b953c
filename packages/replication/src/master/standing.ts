import {
  type Call,
  type Client,
  GatePlace,
  Hook,
  type Kernel,
  POSTPONED,
  ReplyError,
  type Verdict,
} from '@cinnabar/kernel';
import type { History } from '../history.ts';
import { explain, type Refusal } from '../lineage.ts';
import type { Replicas } from './replicas.ts';
import type { Source } from './source.ts';
import { WatchersFile } from './watchers-file.ts';
import { replicaWitness, Sentinels, type Testimony, type Witness } from './witnesses.ts';

/** A stall this long may have been taken for death: by sentinels or cluster peers, or else by a person. */
const SUPERVISED_STALL_MS = 250;
const UNSUPERVISED_STALL_MS = 750;
/** Keeps an idle server reading its clock, so that a gap between readings is a stall. */
const HEARTBEAT_MS = 50;
const ASK_AGAIN_MS = 50;
/** How long it goes on asking when nobody answers, and when the answer is that a failover may be under way. */
const SILENCE_LIMIT_MS = 2000;
const UNDECIDED_LIMIT_MS = 30_000;
/** How long after a start it waits for a replica that it had. Ours dial every 250 ms, and Redis's every second. */
const RETURN_LIMIT_MS = 5000;
/** How long a replica that has left is still one to wait for. */
const REPLICA_MEMORY_MS = 60_000;
const MOST_RUN_IDS = 8;
/** A replica repeats its refusal at least once a second. */
const REFUSAL_MEMORY_MS = 5000;

const STOOD_DOWN = new ReplyError(
  'READONLY This master has stood down, since writes made here would be lost. See its log.',
);

/**
 * Whether a master may still acknowledge writes. After a stall it may have been replaced, so it asks before it goes on.
 * After a restart under Sentinel it does the same, and waits for its replicas, any of which may refuse its data. If it has
 * been replaced, or is refused while sentinels or a cluster can fail over, it stands down: it takes no writes until
 * REPLICAOF says what it is.
 */
export class Standing {
  /** Why it has stood down, if it has. */
  stoodDown: string | undefined;
  /** It has just stood down. */
  readonly stepsDown = new Hook();
  /** By the replica's name. */
  readonly refusals = new Map<string, { readonly refusal: Refusal; readonly heardMs: number }>();
  /** In a cluster, gives the peers to ask. */
  clusterWitnesses: (() => Witness[]) | undefined;
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly replicas: Replicas;
  private readonly sentinels: Sentinels;
  private readonly file: WatchersFile;
  /** When each replica was last attached, by name. It is kept up only while sentinels watch. */
  private readonly replicaSeenMs = new Map<string, number>();
  /** The replicas of its last run that have yet to take or refuse its data. */
  private readonly absent = new Set<string>();
  private isBeating = false;
  /** While it is asking: the clients whose writes ran before it noticed. */
  private unsure: Set<Client> | undefined;
  private isSending = false;

  constructor(kernel: Kernel, history: History, source: Source, replicas: Replicas) {
    this.kernel = kernel;
    this.history = history;
    this.replicas = replicas;
    this.sentinels = new Sentinels(kernel);
    this.file = new WatchersFile(kernel);
    kernel.gates.install(GatePlace.Standing, { before: (call) => this.admit(call) });
    kernel.stalled.add((gapMs) => this.onStall(gapMs));
    kernel.everyTick.add(() => this.tend());
    replicas.changed.add(() => this.beat());
    // The stall may have come between a write and its sending.
    source.sent.add(() => {
      this.isSending = true;
      kernel.readClock();
      this.isSending = false;
    });
  }

  private get isSupervised(): boolean {
    return this.clusterWitnesses !== undefined || this.sentinels.isWatching;
  }

  /** The data is loaded, and no write has been taken yet. */
  start(): void {
    const { kernel, sentinels, file } = this;
    const watchers = file.open();
    if (watchers === undefined) return;
    if (kernel.role !== 'master' || kernel.mode === 'cluster') return file.keep(undefined);
    sentinels.runIds = [...watchers.runIds, kernel.runId].slice(-MOST_RUN_IDS);
    for (const sentinel of watchers.sentinels) sentinels.add(sentinel);
    for (const name of watchers.replicas) {
      this.absent.add(name);
      this.replicaSeenMs.set(name, kernel.nowMs);
    }
    this.recordWatchers();
    kernel.log.notice('Sentinels watched this master. Writes wait until they and its replicas have been heard.');
    this.beginDoubt(new Set());
  }

  noteRefusal(replicaName: string, refusal: Refusal): void {
    if (!this.refusals.has(replicaName))
      this.kernel.log.warning(`Replica ${replicaName} refuses to sync: ${explain(refusal)}.`);
    this.refusals.set(replicaName, { refusal, heardMs: this.kernel.nowMs });
    this.tend();
  }

  /** The replica takes this master's data: if it had refused, it has been told to accept the loss. */
  noteAcceptance(replicaName: string): void {
    this.absent.delete(replicaName);
    if (this.refusals.delete(replicaName) && this.refusals.size === 0) this.reset();
  }

  /** Someone has said what this server is, which settles every doubt. */
  reset(): void {
    const isMaster = this.kernel.role === 'master';
    if (!isMaster) {
      this.sentinels.forget();
      this.replicaSeenMs.clear();
    }
    this.refusals.clear();
    this.stoodDown = undefined;
    this.endDoubt(isMaster);
  }

  /** PING fails too, which is how sentinels that know nothing of this come to fail over. */
  private admit(call: Call): Verdict {
    if (call.client.isReplaying) return undefined;
    if (this.stoodDown !== undefined)
      return call.anyHas('write') || (this.refusals.size > 0 && call.command.name === 'ping') ? STOOD_DOWN : undefined;
    const mayWrite = call.anyHas('write') || (call.anyHas('may_replicate') && !call.command.has('pubsub'));
    return mayWrite && call.parent === undefined && call.client.blocked === undefined ? POSTPONED : undefined;
  }

  private tend(): void {
    const { kernel, refusals } = this;
    if (kernel.role !== 'master' || this.stoodDown !== undefined) return;
    if (this.unsure === undefined) this.sentinels.expire();
    this.recordWatchers();
    this.beat();
    for (const [name, { heardMs }] of refusals) if (kernel.nowMs - heardMs > REFUSAL_MEMORY_MS) refusals.delete(name);
    if (refusals.size > 0 && this.isSupervised) this.standDown('a replica has data that this master has lost');
  }

  private recordWatchers(): void {
    const { sentinels, replicaSeenMs, file } = this;
    const { nowMs } = this.kernel;
    if (!sentinels.isWatching) return file.keep(undefined);
    for (const { name, introduction } of this.replicas.all.values())
      if (introduction.port !== 0) replicaSeenMs.set(name, nowMs);
    for (const [name, seenMs] of replicaSeenMs) if (nowMs - seenMs > REPLICA_MEMORY_MS) replicaSeenMs.delete(name);
    file.keep({ runIds: sentinels.runIds, sentinels: sentinels.all, replicas: [...replicaSeenMs.keys()] });
  }

  private beat(): void {
    if (this.isBeating || this.kernel.role !== 'master' || this.replicas.all.size === 0) return;
    this.isBeating = true;
    this.kernel.after(HEARTBEAT_MS, () => {
      this.isBeating = false;
      this.beat();
    });
  }

  private onStall(gapMs: number): void {
    if (gapMs >= (this.isSupervised ? SUPERVISED_STALL_MS : UNSUPERVISED_STALL_MS))
      this.doubt(`was stalled for ${gapMs} ms`);
  }

  /** Holds writes until it has asked whether it is still the master. */
  doubt(cause: string): void {
    const { kernel } = this;
    if (!this.isBeating || kernel.role !== 'master' || this.stoodDown !== undefined) return;
    kernel.log.notice(`This master ${cause}. Writes wait until it knows that it was not replaced.`);
    // What was heard before now no longer counts, so any earlier asking is abandoned.
    const unsure = new Set(this.unsure);
    if (this.isSending || kernel.effects.pendingBytes > 0) {
      for (const client of kernel.clients.connected.values()) {
        if (unsure.has(client) || client.lastEffectPosition === 0 || client.output.writer.length === 0) continue;
        unsure.add(client);
        client.output.withhold();
      }
    }
    this.beginDoubt(unsure);
  }

  private beginDoubt(unsure: Set<Client>): void {
    this.unsure = unsure;
    this.kernel.gates.set(GatePlace.Standing, true);
    void this.inquire(unsure);
  }

  private async inquire(unsure: Set<Client>): Promise<void> {
    const { kernel, history, absent } = this;
    const startedMs = kernel.clock.steadyNow();
    const supervisors = this.clusterWitnesses?.() ?? this.sentinels.witnesses();
    const replicas = [...this.replicas.all.values()]
      .filter(({ introduction }) => introduction.port !== 0)
      .map((replica) => replicaWitness(kernel, history, replica));
    while (this.unsure === unsure && !kernel.lifecycle.hasStopped) {
      // Supervisors know of a failover before any replica does, and can tell one from a replica being detached by hand.
      const [bySupervisors, byReplicas] = await Promise.all([hearAll(supervisors), hearAll(replicas)]);
      const testimony = bySupervisors ?? byReplicas;
      const patienceMs = absent.size > 0 ? RETURN_LIMIT_MS : SILENCE_LIMIT_MS;
      const limitMs = testimony === 'undecided' ? UNDECIDED_LIMIT_MS : patienceMs;
      const givesUp =
        kernel.clock.steadyNow() - startedMs > limitMs || supervisors.length + replicas.length + absent.size === 0;
      if (this.unsure !== unsure) return;
      if (testimony === 'replaced') return kernel.guard(() => this.standDown('it was replaced while it was away'));
      if ((testimony === 'master' && absent.size === 0) || givesUp) return kernel.guard(() => this.endDoubt(true));
      await new Promise<void>((resolve) => kernel.after(ASK_AGAIN_MS, resolve));
    }
  }

  private standDown(cause: string): void {
    this.kernel.log.warning(
      `This master takes no more writes: ${cause}. REPLICAOF ends that, with NO ONE if it is to stay a master.`,
    );
    this.stoodDown = cause;
    this.endDoubt(false);
    this.stepsDown.emit();
  }

  /** A client whose write may be lost gets no reply, as if the master had died. */
  private endDoubt(isStillMaster: boolean): void {
    const { gates, dispatcher } = this.kernel;
    for (const client of this.unsure ?? []) {
      if (isStillMaster) client.output.release();
      else client.close();
    }
    this.unsure = undefined;
    this.absent.clear();
    gates.set(GatePlace.Standing, this.stoodDown !== undefined);
    dispatcher.resumePostponed();
  }
}

/** The gravest thing that any of them says, or undefined if none answers. */
async function hearAll(witnesses: readonly Witness[]): Promise<Testimony | undefined> {
  const answers = await Promise.all(witnesses.map((witness) => witness().catch(() => undefined)));
  return (['replaced', 'undecided', 'master'] as const).find((testimony) => answers.includes(testimony));
}
