import type { Connection } from '@cinnabar/net';
import { RequestSource } from '@cinnabar/resp';
import type { User } from '../acl/users.ts';
import type { BlockedCall } from '../dispatch/blocked-call.ts';
import { Call, type SelectedDatabase } from '../dispatch/call.ts';
import type { CommandQueue } from '../dispatch/command-queue.ts';
import { GateSwitches } from '../dispatch/gates.ts';
import type { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import type { Permission } from '../parameters.ts';
import { ClientInput } from './client-input.ts';
import { ClientOutput } from './client-output.ts';
import { ClientState } from './client-state.ts';
import type { ClientKind } from './output-limits.ts';

export const LOOPBACK = /^(::1|(::ffff:)?127\.\d+\.\d+\.\d+)$/;

/** One session. A feature keeps its own state for a client in a map, and clears it on `clients.released`. */
export class Client {
  readonly kernel: Kernel;
  readonly id: number;
  /** Undefined for a client inside the process, such as the one that replays the AOF. */
  readonly connection: Connection | undefined;
  readonly source = new RequestSource();
  readonly input: ClientInput;
  readonly output: ClientOutput;
  readonly call: Call;
  /** The gates that are on for this client alone. */
  readonly gates = new GateSwitches();
  readonly createdMs: number;

  state = ClientState.Ready;
  blocked: BlockedCall | undefined;
  /** Its queued requests, from MULTI until EXEC has ended. */
  transaction: CommandQueue | undefined;
  db: SelectedDatabase;
  kind: ClientKind = 'normal';
  /** It repeats a master's or a log's commands: they never block, and no key counts as expired for them. */
  isReplaying = false;
  /** It is postponed by a pause, which may last so long that it gives up. */
  isPaused = false;
  /** `timeout` does not close it, as when it only listens. */
  mayIdle = false;
  /** Undefined for a client that ACL does not apply to, such as a master's link. */
  user: User | undefined;
  name = '';
  libraryName = '';
  libraryVersion = '';
  lastActiveMs: number;
  commandCount = 0;
  /** Its share of `clients.heldBytes`. */
  heldBytes = 0;
  /** Where in the effect stream its last write is. */
  lastEffectPosition = 0;
  /** Hears of its errors, when nobody reads its replies. A rejected command is one that never ran. */
  onError: ((call: Call, error: ReplyError, isRejection: boolean) => void) | undefined;

  constructor(kernel: Kernel, id: number, connection: Connection | undefined) {
    this.kernel = kernel;
    this.id = id;
    this.connection = connection;
    this.db = kernel.firstDatabase;
    this.createdMs = this.lastActiveMs = kernel.clock.now();
    this.input = new ClientInput(this);
    this.output = new ClientOutput(this);
    this.call = new Call(kernel, this, this.output.writer);
  }

  get isLocal(): boolean {
    const endpoints = this.connection?.endpoints;
    return endpoints === undefined || endpoints.isUnixSocket || LOOPBACK.test(endpoints.remoteIp ?? '');
  }

  /** The memory that its input, output and queued commands hold. */
  get bufferBytes(): number {
    return this.output.writer.block.capacity + this.waitingBytes;
  }

  /** Leaves out the block that replies are written to, which is lent for a turn only. */
  private get waitingBytes(): number {
    return this.input.capacity + (this.connection?.queuedBytes ?? 0) + (this.transaction?.bytes ?? 0);
  }

  /** Call when the client has run what it can, or its queue of output has changed. It may close any client. */
  recountHeld(): void {
    const bytes = this.waitingBytes;
    if (bytes === this.heldBytes && (bytes === 0 || this.isCounted)) return;
    const { clients } = this.kernel;
    const growth = (this.isCounted ? bytes : 0) - this.heldBytes;
    this.heldBytes += growth;
    clients.heldBytes += growth;
    if (growth > 0) clients.heldBytesGrew.emit();
  }

  /** Evicting keys on account of replication would only add to its buffers. */
  private get isCounted(): boolean {
    return (
      this.state !== ClientState.Closed && this.kind !== 'replica' && !this.isReplaying && this.connection !== undefined
    );
  }

  get isOpen(): boolean {
    return this.state < ClientState.Closing;
  }

  isPermitted(permission: Permission): boolean {
    return permission === 'yes' || (permission === 'local' && this.isLocal);
  }

  block(blocked: BlockedCall): void {
    if (!this.isOpen) return blocked.cancel();
    this.state = ClientState.Blocked;
    this.blocked = blocked;
  }

  /** Ends whatever kept the client waiting. Its input is taken up again at the end of the turn. */
  wake(): void {
    this.blocked = undefined;
    this.isPaused = false;
    this.output.flushLater();
    if (!this.isOpen) return;
    this.state = ClientState.Ready;
    this.lastActiveMs = this.kernel.nowMs;
    this.input.continueLater();
  }

  closeAfterReply(): void {
    if (!this.isOpen) return;
    this.leave(ClientState.Closing);
    this.output.flushLater();
  }

  /** Closes at once, dropping unsent replies. It is safe in the middle of any command, the client's own included. */
  close(): void {
    if (this.state === ClientState.Closed) return;
    this.leave(ClientState.Closed);
    this.output.discard();
    this.connection?.destroy();
    this.recountHeld();
    this.kernel.clients.remove(this);
  }

  /** Closes a client that has misbehaved, and logs why. */
  drop(reason: string): void {
    if (this.state === ClientState.Closed) return;
    this.kernel.log.warning(`Closing client id=${this.id} addr=${this.connection?.endpoints.remote ?? ''}: ${reason}`);
    this.close();
  }

  private leave(state: ClientState): void {
    const wasOpen = this.isOpen;
    this.state = state;
    this.blocked?.cancel();
    this.blocked = undefined;
    this.kernel.dispatcher.stopPostponing(this);
    // Features may be in the middle of using their state for this client.
    if (wasOpen) this.kernel.dispatcher.afterCommand(() => this.kernel.clients.released.emit(this));
  }
}
