import { open, rm } from 'node:fs/promises';
import { describeSystemError } from '@cinnabar/config';
import type { Hook, Kernel } from '@cinnabar/kernel';
import { Aof, Saver, Snapshots } from '@cinnabar/persistence';
import { type History, randomId } from '../history.ts';
import {
  rdbDelSyncFiles,
  replDisklessSync,
  replDisklessSyncDelay,
  replDisklessSyncMaxReplicas,
  replTimeout,
} from '../parameters.ts';
import { type Replica, ReplicaState } from './replica.ts';

const FILE_PIECE_BYTES = 2 ** 20;
const ALL_DROPPED = 'Diskless rdb transfer, last replica dropped';

interface Audience {
  readonly all: ReadonlyMap<unknown, Replica>;
  readonly changed: Hook;
}

const stillThere = (replicas: readonly Replica[]): Replica[] => replicas.filter(({ client }) => client.isOpen);

/** Sends snapshots to the replicas that need one. Those that are waiting at the same time share one. */
export class FullSyncs {
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly replicas: Audience;
  private isScheduled = false;

  constructor(kernel: Kernel, history: History, replicas: Audience) {
    this.kernel = kernel;
    this.history = history;
    this.replicas = replicas;
  }

  schedule(): void {
    if (this.isScheduled || this.nextGroup().length === 0) return;
    this.isScheduled = true;
    this.kernel.get(Snapshots).whenFree(() => {
      this.isScheduled = false;
      const group = this.nextGroup();
      if (group.length > 0) void this.serve(group);
    });
  }

  private isDiskless({ introduction }: Replica): boolean {
    return introduction.capabilities.has('eof') && (introduction.omitsKeys || this.kernel.config.get(replDisklessSync));
  }

  /** The one that has waited longest, with those that want the same; nobody while it is worth waiting for more. */
  private nextGroup(): Replica[] {
    const { config } = this.kernel;
    const waiting = stillThere([...this.replicas.all.values()]).filter(({ state }) => state === ReplicaState.Waiting);
    const [first] = waiting;
    if (first === undefined) return [];
    const group = waiting.filter(
      (other) =>
        this.isDiskless(other) === this.isDiskless(first) &&
        other.introduction.omitsKeys === first.introduction.omitsKeys,
    );
    const isFull = group.length >= (config.get(replDisklessSyncMaxReplicas) || Infinity);
    return !this.isDiskless(first) || isFull || first.lagSeconds >= config.get(replDisklessSyncDelay) ? group : [];
  }

  private async serve(group: readonly Replica[]): Promise<void> {
    const { kernel } = this;
    const isDiskless = this.isDiskless(group[0]!);
    kernel.log.notice(`Starting BGSAVE for SYNC with target: ${isDiskless ? 'replicas sockets' : 'disk'}`);
    try {
      await (isDiskless ? this.sendDirectly(group) : this.sendThroughFile(group));
    } catch (error) {
      kernel.log.warning(`SYNC failed: ${describeSystemError(error)}`);
      kernel.guard(() => {
        for (const { client } of group) client.close();
      });
    }
    kernel.guard(() => this.schedule());
  }

  /** Call it just after the snapshot has started, when the history is exactly as far as the data in it. */
  private announce(group: readonly Replica[], state: ReplicaState): void {
    const { id, offset } = this.history;
    for (const replica of group) {
      if (!replica.introduction.isOld) replica.sendText(`+FULLRESYNC ${id} ${offset}\r\n`);
      replica.state = state;
    }
  }

  /** The length is not known ahead, so a random mark stands at both ends. */
  private async sendDirectly(group: readonly Replica[]): Promise<void> {
    const { log } = this.kernel;
    const mark = randomId();
    const write = async (bytes: Buffer): Promise<void> => {
      await Promise.all(stillThere(group).map((replica) => replica.transfer(bytes, this.timeoutMs)));
      if (stillThere(group).length === 0) throw new Error(ALL_DROPPED);
    };
    const snapshots = this.kernel.get(Snapshots);
    const keyless: Buffer[] = [];
    const { omitsKeys } = group[0]!.introduction;
    if (omitsKeys) snapshots.writeNow((bytes) => keyless.push(Buffer.from(bytes)), undefined, { omitsKeys });
    const snapshot = omitsKeys ? undefined : snapshots.start('replication', { write });
    log.notice(`Background RDB transfer started by pid ${process.pid}`);
    this.announce(group, ReplicaState.SavingToSocket);
    for (const replica of group) replica.sendText(`$EOF:${mark}\r\n`);
    const abort = (): void => snapshot?.abort(new Error(ALL_DROPPED));
    await this.whileWanted(group, snapshot?.done ?? write(Buffer.concat(keyless)), abort);
    log.notice(`Diskless rdb transfer done, ${stillThere(group).length} replicas still up.`);
    for (const replica of stillThere(group)) {
      replica.sendText(mark);
      this.finish(replica, ReplicaState.Loading);
    }
  }

  private async sendThroughFile(group: readonly Replica[]): Promise<void> {
    const { kernel } = this;
    const saver = kernel.get(Saver);
    const { path } = saver;
    const saved = saver.saveInBackground();
    this.announce(group, ReplicaState.Saving);
    const { saveCount } = saver;
    const { current } = kernel.get(Snapshots);
    const cancel = (): void => {
      if (!saver.hasSavePoints && kernel.get(Snapshots).current === current) saver.cancel();
    };
    if (!(await this.whileWanted(group, saved, cancel))) throw new Error('The snapshot could not be saved');
    const file = await open(path);
    try {
      if (saver.saveCount !== saveCount) throw new Error('A later snapshot may have taken its place');
      const isOnlyForSync = !saver.hasSavePoints && !kernel.get(Aof).isEnabled;
      if (isOnlyForSync && kernel.config.get(rdbDelSyncFiles)) await rm(path);
      const { size } = await file.stat();
      const send = async (replica: Replica): Promise<void> => {
        const piece = Buffer.allocUnsafe(Math.min(size, FILE_PIECE_BYTES));
        replica.state = ReplicaState.Transferring;
        replica.sendText(`$${size}\r\n`);
        for (let at = 0; at < size && replica.client.isOpen; ) {
          const { bytesRead } = await file.read(piece, 0, piece.length, at);
          if (bytesRead === 0) throw new Error('The snapshot has been cut short');
          await replica.transfer(piece.subarray(0, bytesRead), this.timeoutMs);
          at += bytesRead;
        }
        if (replica.client.isOpen) this.finish(replica, ReplicaState.Streaming);
      };
      await Promise.all(stillThere(group).map(send));
    } finally {
      await file.close();
    }
  }

  /** Calls `giveUp` if the last of the group leaves before `work` is done. */
  private whileWanted<Result>(group: readonly Replica[], work: Promise<Result>, giveUp: () => void): Promise<Result> {
    return work.finally(this.replicas.changed.add(() => stillThere(group).length === 0 && giveUp()));
  }

  private get timeoutMs(): number {
    return this.kernel.config.get(replTimeout) * 1000;
  }

  private finish(replica: Replica, state: ReplicaState.Loading | ReplicaState.Streaming): void {
    const { kernel } = this;
    kernel.log.notice(`Synchronization with replica ${replica.name} succeeded`);
    if (replica.introduction.isSnapshotOnly) return replica.client.closeAfterReply();
    replica.lastAckMs = kernel.nowMs;
    if (state === ReplicaState.Streaming) replica.startStreaming();
    else replica.state = state;
    kernel.guard(() => this.replicas.changed.emit());
  }
}
