import { type Client, GatePlace, HANDLED, Hook, type Kernel, ReplyModes } from '@cinnabar/kernel';
import type { History, Position } from '../history.ts';
import { replDisableTcpNodelay, replTimeout } from '../parameters.ts';
import { FullSyncs } from './full-syncs.ts';
import { Introduction, Replica, ReplicaState } from './replica.ts';

/** The replicas of this server, which may itself be one. */
export class Replicas {
  readonly all = new Map<Client, Replica>();
  /** One has acknowledged more, come online or gone. */
  readonly changed = new Hook();
  fullSyncCount = 0;
  continuedCount = 0;
  notContinuedCount = 0;
  sentBytes = 0;
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly fullSyncs: FullSyncs;
  private readonly introductions = new WeakMap<Client, Introduction>();

  constructor(kernel: Kernel, history: History) {
    this.kernel = kernel;
    this.history = history;
    this.fullSyncs = new FullSyncs(kernel, history, this);
    history.grew.add((bytes) => {
      for (const replica of this.all.values()) replica.feed(bytes);
      this.sentBytes += bytes.length * this.all.size;
    });
    history.forked.add(() => this.disconnectAll());
    kernel.clients.released.add((client) => this.remove(client));
    kernel.everySecond.add(() => this.checkAll());
    kernel.statisticsReset.add(() => {
      this.fullSyncCount = this.continuedCount = this.notContinuedCount = this.sentBytes = 0;
    });
    kernel.gates.install(GatePlace.ReplicaLink, {
      before: ({ client, command }) => {
        if (command.name === 'replconf') return undefined;
        client.drop(
          `Replica generated a reply to command '${command.name}', disconnecting it: its link carries only the stream`,
        );
        return HANDLED;
      },
    });
  }

  online(): Replica[] {
    return [...this.all.values()].filter((replica) => replica.isOnline && replica.client.isOpen);
  }

  /** How many have the stream up to `offset`: in memory, or if `isSynced`, on disk. */
  countAt(offset: number, isSynced = false): number {
    return this.online().filter((replica) => (isSynced ? replica.syncedOffset : replica.ackedOffset) >= offset).length;
  }

  introductionOf(client: Client): Introduction {
    const introduction = this.introductions.get(client) ?? new Introduction();
    this.introductions.set(client, introduction);
    return introduction;
  }

  /** Makes a replica of the client, and sends it what it lacks: from `position` on if that can be done, or everything. */
  attach(client: Client, position: Position | undefined): Replica {
    const { kernel, history } = this;
    kernel.effects.flush();
    const replica = new Replica(client, this.introductionOf(client));
    kernel.log.notice(`Replica ${replica.name} asks for synchronization`);
    this.all.set(client, replica);
    client.kind = 'replica';
    client.gates.set(GatePlace.ReplicaLink, true);
    kernel.get(ReplyModes).set(client, 'off');
    if (kernel.config.get(replDisableTcpNodelay)) client.connection?.allowDelay();

    const missed = position && history.since(position);
    if (missed !== undefined) {
      kernel.log.notice(`Partial resynchronization request from ${replica.name} accepted.`);
      this.continuedCount++;
      replica.sendText(
        replica.introduction.capabilities.has('psync2') ? `+CONTINUE ${history.id}\r\n` : '+CONTINUE\r\n',
      );
      replica.startStreaming();
      for (const bytes of missed) replica.feed(bytes);
      this.changed.emit();
    } else {
      if (position !== undefined) this.notContinuedCount++;
      this.fullSyncCount++;
      this.fullSyncs.schedule();
    }
    return replica;
  }

  acknowledge(replica: Replica, offset: number, syncedOffset: number): void {
    replica.ackedOffset = Math.max(replica.ackedOffset, offset);
    replica.syncedOffset = Math.max(replica.syncedOffset, syncedOffset);
    replica.lastAckMs = this.kernel.nowMs;
    if (replica.state === ReplicaState.Loading) replica.startStreaming();
    this.changed.emit();
  }

  disconnectAll(): void {
    for (const client of this.all.keys()) client.close();
  }

  private remove(client: Client): void {
    const replica = this.all.get(client);
    if (replica === undefined) return;
    this.all.delete(client);
    this.kernel.log.notice(`Connection with replica ${replica.name} lost.`);
    this.changed.emit();
  }

  private checkAll(): void {
    const { config, log } = this.kernel;
    for (const replica of this.all.values()) {
      // It would otherwise take the silence for a dead master.
      if (replica.state <= ReplicaState.Saving) replica.sendText('\n');
      const silentMs = this.kernel.nowMs - Math.max(replica.lastAckMs, replica.client.lastActiveMs);
      if (!replica.isOnline || replica.introduction.isOld || silentMs <= config.get(replTimeout) * 1000) continue;
      log.warning(`Disconnecting timedout replica (streaming sync): ${replica.name}`);
      replica.client.close();
    }
    this.fullSyncs.schedule();
  }
}
