import { type Call, type Client, ClientState, GatePlace, type Kernel, POSTPONED, type Verdict } from '@cinnabar/kernel';
import { minReplicasAckTimeout, minReplicasToAck } from '../parameters.ts';
import type { Replicas } from './replicas.ts';
import type { Source } from './source.ts';

const UNKNOWN_OUTCOME =
  '-UNCONFIRMED Too few replicas confirmed this write. Its outcome is unknown: it was made here, and may be lost in a failover.\r\n';

/** The writes of one client in one turn. */
interface Hold {
  /** Where each one's reply starts and ends in the client's output. */
  readonly bounds: number[];
  /** The turn has ended, and the client's next commands wait. */
  isSealed: boolean;
  readonly deadlineMs: number;
}

/** `min-replicas-to-ack`: holds a write's reply, and those behind it, until enough replicas have the write. */
export class AcknowledgedWrites {
  private readonly kernel: Kernel;
  private readonly source: Source;
  private readonly replicas: Replicas;
  private readonly holds = new Map<Client, Hold>();
  private needed = 0;
  private timeoutMs = 0;
  /** Whose top-level command is running, not counting those that a busy script lets in; and how things stood before it. */
  private running: Client | undefined;
  private replyStart = 0;
  private changeCount = 0;
  private isSealing = false;
  private cancelTimer: (() => void) | undefined;

  constructor(kernel: Kernel, source: Source, replicas: Replicas) {
    const { config, gates } = kernel;
    this.kernel = kernel;
    this.source = source;
    this.replicas = replicas;
    gates.install(GatePlace.Acknowledgement, { before: (call) => this.admit(call), after: (call) => this.note(call) });
    config.watchAll([minReplicasToAck, minReplicasAckTimeout], () => {
      this.needed = config.get(minReplicasToAck);
      this.timeoutMs = config.get(minReplicasAckTimeout);
      gates.set(GatePlace.Acknowledgement, this.needed > 0);
      this.releaseConfirmed();
    });
    replicas.changed.add(() => this.releaseConfirmed());
  }

  /** The server has stopped being a master, so what it holds will never be confirmed. */
  failAll(): void {
    for (const [client, hold] of this.holds) this.fail(client, hold);
  }

  private admit(call: Call): Verdict {
    const { client } = call;
    if (call.parent !== undefined || this.kernel.dispatcher.suspension !== undefined) return undefined;
    if (client.state === ClientState.Ready && this.holds.get(client)?.isSealed) return POSTPONED;
    if (this.kernel.role === 'master' && !client.isReplaying) this.source.open();
    this.running = client;
    this.replyStart = client.output.writer.length;
    this.changeCount = this.kernel.effects.changeCount;
    return undefined;
  }

  private note({ client, parent }: Call): void {
    const { kernel } = this;
    if (parent !== undefined || client !== this.running) return;
    this.running = undefined;
    if (kernel.dispatcher.currentClient !== client || kernel.effects.changeCount === this.changeCount) return;
    if (kernel.role !== 'master' || client.isReplaying || client.connection === undefined) return;
    let hold = this.holds.get(client);
    if (hold === undefined) {
      hold = { bounds: [], isSealed: false, deadlineMs: kernel.nowMs + this.timeoutMs };
      this.holds.set(client, hold);
      client.output.withhold();
    }
    const end = client.output.writer.length;
    if (end > this.replyStart) hold.bounds.push(this.replyStart, end);
    this.sealLater();
  }

  private sealLater(): void {
    if (this.isSealing) return;
    this.isSealing = true;
    this.source.askForAcks();
    const stopListening = this.kernel.turn.ending.add(() => {
      stopListening();
      this.isSealing = false;
      for (const hold of this.holds.values()) hold.isSealed = true;
    });
    this.cancelTimer ??= this.kernel.after(this.timeoutMs, () => this.failOverdue());
  }

  private releaseConfirmed(): void {
    if (this.holds.size === 0) return;
    const online = this.replicas.online();
    // A replica that has reconnected may still have its old link here too, and must count once.
    const distinct = this.needed > 1 ? [...new Map(online.map((replica) => [replica.name, replica])).values()] : online;
    const offsets = distinct.map(({ ackedOffset }) => ackedOffset);
    const confirmed = this.needed === 0 ? Infinity : (offsets.sort((a, b) => b - a)[this.needed - 1] ?? -1);
    for (const client of this.holds.keys()) if (this.source.offsetOf(client) <= confirmed) this.release(client);
  }

  private failOverdue(): void {
    const { kernel } = this;
    this.cancelTimer = undefined;
    for (const [client, hold] of this.holds) {
      if (hold.deadlineMs <= kernel.nowMs) this.fail(client, hold);
      else this.cancelTimer ??= kernel.after(hold.deadlineMs - kernel.nowMs, () => this.failOverdue());
    }
  }

  private fail(client: Client, { bounds }: Hold): void {
    const { writer } = client.output;
    if (!writer.isDiscarding) {
      const { length } = writer;
      const { view } = writer.detach();
      for (let i = 0; i <= bounds.length; i += 2) {
        const start = bounds[i - 1] ?? 0;
        writer.raw(view, start, (bounds[i] ?? length) - start);
        if (i < bounds.length) writer.rawText(UNKNOWN_OUTCOME);
      }
    }
    this.release(client);
  }

  private release(client: Client): void {
    this.holds.delete(client);
    client.output.release();
    this.kernel.dispatcher.stopPostponing(client);
  }
}
