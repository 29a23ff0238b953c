import { bytesInFlight } from '@cinnabar/net';
import { RespWriter } from '@cinnabar/resp';
import type { Kernel } from '../kernel.ts';
import { LARGEST_BUFFER } from '../parameters.ts';
import type { Client } from './client.ts';
import { ClientState } from './client-state.ts';

/** More than this is sent between commands, while it is still in the cache, rather than at the end of the turn. */
const LARGE_OUTPUT_BYTES = 125_000;
/** A write up to this long is not worth checking against the output limits by itself. */
const MOST_UNCHECKED_BYTES = 60_000;

/** A client's replies. It holds a block only between a first write and the flush that this write schedules. */
export class ClientOutput {
  readonly writer = new RespWriter(
    (_, bytes) => this.grow(bytes),
    (parts) => this.bypass(parts),
  );
  totalBytes = 0;
  private readonly client: Client;
  private readonly kernel: Kernel;
  private isScheduled = false;
  /** While above zero, nothing is sent. */
  private withholdings = 0;
  /** Pushes that wait for the client's own command to end. */
  private held: RespWriter | undefined;
  private overSoftLimitSinceMs: number | undefined;
  /** Changes whenever the client takes some of its queued output. Undefined while there is none. */
  private downloadMark: number | undefined;

  constructor(client: Client) {
    this.client = client;
    this.kernel = client.kernel;
  }

  get unsentBytes(): number {
    return this.writer.length + (this.client.connection?.queuedBytes ?? 0);
  }

  /** Where to write a message that is not a reply. It never lands inside one: it waits if the client's command is running. */
  forPush(): RespWriter {
    const { client } = this;
    const isBetweenReplies = client !== this.kernel.dispatcher.currentClient && client.state !== ClientState.Suspended;
    return isBetweenReplies && this.held === undefined ? this.writer : this.hold();
  }

  flushLater(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    this.kernel.turn.flushLater(this.client);
  }

  /** Called at the end of the turn, once the effects are out. */
  flush(): void {
    const { client } = this;
    const isSuspended = client.state === ClientState.Suspended;
    if (this.held !== undefined && !isSuspended) this.releaseHeld();
    this.isScheduled = false;
    // What a suspended command has replied so far may depend on effects that are not out yet.
    if (isSuspended) return;
    this.send();
    if (client.state !== ClientState.Closing || this.withholdings > 0) return;
    if (client.connection === undefined) client.close();
    else client.connection.end();
  }

  /** Call only between commands. */
  sendIfLarge(): void {
    if (this.writer.length < LARGE_OUTPUT_BYTES) return;
    this.kernel.effects.flush();
    this.send();
    this.kernel.dispatcher.executor.noteGap();
  }

  /** Keeps its replies back until `release`, as when they acknowledge a write that is not safe yet. */
  withhold(): void {
    this.withholdings++;
  }

  release(): void {
    this.withholdings--;
    this.flushLater();
  }

  /** From now on whatever is written is dropped. */
  discard(): void {
    this.writer.isDiscarding = true;
    this.flushLater();
  }

  /** Whether the client has taken any queued output since the last call. One that is downloading is not idle. */
  hasProgressed(): boolean {
    const { connection } = this.client;
    const before = this.downloadMark;
    this.downloadMark = connection?.queuedBytes
      ? this.totalBytes - connection.queuedBytes - bytesInFlight(connection)
      : undefined;
    return this.downloadMark !== before;
  }

  /** Drops the client if its unsent output, with `moreBytes`, breaks the limits of its kind. */
  enforceLimits(moreBytes: number): void {
    // Nothing is kept for it, and it may be replaying a write whose reply was too long for whoever made it.
    if (this.writer.isDiscarding) return;
    const { kind } = this.client;
    const { clients, nowMs } = this.kernel;
    const { hard, soft, softSeconds } = clients.outputLimits[kind === 'master' ? 'normal' : kind];
    const bytes = this.unsentBytes + moreBytes;
    this.overSoftLimitSinceMs = soft > 0 && bytes >= soft ? (this.overSoftLimitSinceMs ?? nowMs) : undefined;
    const isOverSoft = nowMs - (this.overSoftLimitSinceMs ?? nowMs) > softSeconds * 1000;
    const isOverHard = hard > 0 && bytes >= (kind === 'replica' ? Math.max(hard, clients.leastReplicaLimit) : hard);
    if (!isOverSoft && !isOverHard && this.writer.length + moreBytes < LARGEST_BUFFER) return;
    clients.outputLimitDrops++;
    this.client.drop('it overcame the output buffer limits');
  }

  private hold(): RespWriter {
    if (this.held === undefined) {
      this.held = new RespWriter();
      this.kernel.dispatcher.afterCommand(() => this.releaseHeld());
      this.flushLater();
    }
    const { held, writer } = this;
    if (held.length > MOST_UNCHECKED_BYTES) this.enforceLimits(held.length);
    if (writer.isDiscarding) held.length = 0;
    held.protocol = writer.protocol;
    return held;
  }

  private releaseHeld(): void {
    const { held } = this;
    this.held = undefined;
    if (held !== undefined) this.writer.raw(held.block.view, 0, held.length);
  }

  /** Sends at once. Only for output that depends on no effect, such as the debugger's. */
  send(): void {
    const { writer, kernel } = this;
    const { connection } = this.client;
    const { length } = writer;
    // Otherwise the limits are checked only when the block grows, which a long reply may stop just short of.
    if (length > MOST_UNCHECKED_BYTES) this.enforceLimits(0);
    // A reply that went straight to the socket leaves an empty block, and writing to that would schedule no flush.
    if (connection === undefined || writer.isDiscarding || length === 0) return kernel.pool.give(writer.detach());
    if (this.withholdings > 0) return;
    this.count(length);
    connection.send(writer.detach(), length);
    if (connection.queuedBytes === 0) return;
    this.enforceLimits(0);
    this.client.recountHeld();
  }

  /** Sends what the OS takes of `bytes` at once, with no copy, and returns how many. Only for what depends on no effect. */
  sendAhead(bytes: Buffer): number {
    const { connection, isOpen } = this.client;
    const isClear = isOpen && this.writer.length === 0 && this.withholdings === 0 && !this.writer.isDiscarding;
    return isClear && connection?.queuedBytes === 0 ? this.count(connection.trySend([bytes])) : 0;
  }

  /** Sends a long string straight from where it is stored, unless the reply so far may depend on effects. */
  private bypass(parts: readonly Buffer[]): number {
    const { connection, call, kind } = this.client;
    const { effects, dispatcher } = this.kernel;
    this.enforceLimits(parts[1]!.length);
    if (connection === undefined || kind !== 'normal' || this.writer.isDiscarding) return 0;
    if (effects.isActive) {
      if (dispatcher.currentClient !== this.client || !call.command.has('readonly')) return 0;
      effects.flush();
    }
    return this.withholdings > 0 ? 0 : this.count(connection.trySend(parts));
  }

  private count(sentBytes: number): number {
    this.totalBytes += sentBytes;
    this.kernel.clients.outputBytes += sentBytes;
    this.kernel.clients.writeCount++;
    return sentBytes;
  }

  private grow(bytes: number): void {
    const { writer } = this;
    const { pool } = this.kernel;
    this.flushLater();
    if (writer.length > 0 || bytes > MOST_UNCHECKED_BYTES) this.enforceLimits(bytes);
    if (writer.isDiscarding) writer.length = 0;
    const needed = writer.length + bytes;
    if (needed <= writer.block.capacity) return;
    pool.give(writer.moveTo(pool.take(Math.max(needed, Math.min(writer.length * 2, LARGEST_BUFFER)))));
  }
}
