import type { Socket } from 'node:net';
import { describeSystemError } from '@cinnabar/config';
import { Hook, type Kernel } from '@cinnabar/kernel';
import { Keyspace } from '@cinnabar/keyspace';
import type { RespClient } from '@cinnabar/net';
import { Aof, Saver } from '@cinnabar/persistence';
import { RespWriter } from '@cinnabar/resp';
import type { History, Position } from '../history.ts';
import { explain, type Holding, judge, type Refusal } from '../lineage.ts';
import { connectTo } from '../outbound.ts';
import { type Address, propagationErrorBehavior, replDisklessLoad, replTimeout } from '../parameters.ts';
import { shakeHands } from './handshake.ts';
import { MasterStream, type Progress } from './master-stream.ts';
import { SocketReader } from './socket-reader.ts';
import { Transfer } from './transfer.ts';

/** The wait between attempts grows from the first to the last, so a master that is back at once is found at once. */
const FIRST_RETRY_MS = 10;
const LAST_RETRY_MS = 250;
/** Slow, because a master that restarts holds its writes, or with no files at all loses them, until its replicas are back. */
const RETRY_GROWTH = 1.2;
const QUIET_FAILURES_MS = 5000;

export interface FollowOptions {
  /** What the data is known to be, if the server takes up an old master by itself. Only then may it refuse a sync. */
  readonly holding?: Holding | undefined;
  /** Asks the new master, which is now our replica, to take over, and hears its answer. */
  readonly onTakeOver?: ((isAccepted: boolean) => void) | undefined;
}

/** A replica's link to its master. It connects, syncs and reconnects until it is closed. */
export class MasterLink {
  readonly address: Address;
  /** As ROLE names them. */
  state: 'connect' | 'connecting' | 'handshake' | 'sync' | 'connected' = 'connect';
  stream: MasterStream | undefined;
  transfer: Transfer | undefined;
  /** Undefined if it has never been up. */
  downSinceMs: number | undefined;
  refusal: Refusal | undefined;
  /** The command that stopped replication, until REPLICAOF is repeated. */
  failure: string | undefined;
  /** The link has come up or gone down, or a sync has been refused. */
  readonly changed = new Hook();
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly progress: Progress;
  private readonly closing = new AbortController();
  private options: FollowOptions;
  private masterRunId: string | undefined;
  private socket: Socket | undefined;
  private isDistrusted = false;
  private retryMs = FIRST_RETRY_MS;
  private lastComplaint = { text: '', ms: 0 };

  constructor(kernel: Kernel, history: History, progress: Progress, address: Address, options: FollowOptions) {
    this.kernel = kernel;
    this.history = history;
    this.progress = progress;
    this.address = address;
    this.options = options;
  }

  get isUp(): boolean {
    return this.state === 'connected';
  }

  /** Undefined until it has had data from this master. */
  get holding(): Holding | undefined {
    const { masterRunId, history, progress } = this;
    if (masterRunId === undefined) return this.options.holding;
    return { masterRunId, position: { id: history.id, offset: progress.lastWriteOffset } };
  }

  async start(): Promise<void> {
    const { kernel, closing } = this;
    while (!closing.signal.aborted && this.failure === undefined) {
      try {
        await this.connect();
      } catch (error) {
        if (closing.signal.aborted) return;
        this.complain(
          `Error syncing with MASTER ${this.address.host}:${this.address.port}: ${describeSystemError(error)}`,
        );
        this.answerTakeOver(false);
      }
      this.socket?.destroy();
      this.state = 'connect';
      this.transfer = undefined;
      if (closing.signal.aborted) return;
      await new Promise<void>((resolve) => kernel.after(this.retryMs, resolve));
      this.retryMs = Math.min(Math.ceil(this.retryMs * RETRY_GROWTH), LAST_RETRY_MS);
    }
  }

  close(): void {
    this.closing.abort();
    this.stream?.catchUp();
    this.stream?.client.close();
    this.socket?.destroy();
  }

  /** Another server has the master's address. The link takes no more data, but still finds out if it would refuse it. */
  distrust(): void {
    this.isDistrusted = true;
    this.socket?.destroy();
  }

  /** Once a second. */
  tend(): void {
    const { kernel, stream, socket, transfer } = this;
    if (transfer?.isStalled(this.timeoutMs))
      return void socket?.destroy(new Error('Timeout receiving bulk data from MASTER'));
    // The master would otherwise take a long load for a dead replica.
    if (transfer !== undefined && transfer.readBytes > 0) socket?.write('\n');
    // The setting may have changed since the attempt began.
    if (socket?.timeout && socket.timeout !== this.timeoutMs) socket.setTimeout(this.timeoutMs);
    if (stream === undefined) return;
    if (kernel.nowMs - stream.client.lastActiveMs <= this.timeoutMs) return stream.ackLater();
    kernel.log.warning('MASTER timeout: no data nor PING received...');
    stream.client.close();
  }

  private get timeoutMs(): number {
    return this.kernel.config.get(replTimeout) * 1000;
  }

  private get holdsKeys(): boolean {
    return this.kernel.get(Keyspace).databases.some(({ size }) => size > 0);
  }

  /** Resolves when the connection is over. */
  private async connect(): Promise<void> {
    const master = connectTo(this.kernel, this.address, 0);
    const { socket } = master;
    this.socket = socket;
    this.state = 'connecting';
    const timeOut = (): unknown => socket.destroy(new Error('Timeout connecting to the MASTER...'));
    socket.setTimeout(this.timeoutMs, timeOut);
    await master.connected;
    this.state = 'handshake';
    const lineage = await shakeHands(this.kernel, master);
    const { holding } = this;
    const refusal = lineage && holding && this.holdsKeys ? judge(lineage, holding, this.refusal) : undefined;
    if (refusal !== undefined) return this.refuse(master, refusal);
    if (this.isDistrusted) throw new Error('Another node has taken its address');

    await master.sendLast(['REPLCONF', 'capa', 'eof', 'capa', 'psync2']);
    await this.synchronize(socket);
    this.closing.signal.throwIfAborted();
    socket.setTimeout(0, timeOut);
    this.masterRunId = lineage?.originRunId || (lineage?.runId ?? '');
    this.refusal = undefined;
    await this.runStream(socket);
  }

  private async refuse(master: RespClient, refusal: Refusal): Promise<void> {
    const isNew = this.refusal !== refusal;
    this.refusal = refusal;
    if (isNew) {
      this.kernel.log.warning(`Refusing to sync with ${this.address.host}:${this.address.port}: ${explain(refusal)}.`);
      this.kernel.guard(() => this.changed.emit());
    }
    await master.send(['REPLCONF', 'refusal', refusal]);
  }

  private async synchronize(socket: Socket): Promise<void> {
    const { kernel, history, progress } = this;
    const reader = new SocketReader(socket);
    const request = new RespWriter();
    const from = history.backlog === undefined ? ['?', -1] : [history.id, history.offset + 1];
    request.command(['PSYNC', ...from, ...(this.options.onTakeOver ? ['FAILOVER'] : [])]);
    socket.write(request.bytes);
    const line = await reader.line();
    const [answer, id, offset] = line.split(' ');
    if (answer !== '+CONTINUE' && (answer !== '+FULLRESYNC' || id?.length !== 40 || !/^\d+$/.test(offset ?? ''))) {
      throw new Error(`Unexpected reply to PSYNC from master: ${line}`);
    }
    this.answerTakeOver(true);
    if (answer === '+FULLRESYNC') return this.loadAll(reader, { id: id!, offset: Number(offset) });
    kernel.log.notice('Successful partial resynchronization with master.');
    if (id !== undefined && id !== history.id) kernel.guard(() => history.continueAs(id));
    if (this.masterRunId === undefined) progress.lastWriteOffset = history.offset;
  }

  private async loadAll(reader: SocketReader, position: Position): Promise<void> {
    const { kernel, history, progress } = this;
    kernel.log.notice(`Full resync from master: ${position.id}:${position.offset}`);
    const isForeign = kernel.config.get(replDisklessLoad) === 'swapdb' && position.id !== history.id;
    this.state = 'sync';
    this.transfer = new Transfer(kernel, reader);
    await this.transfer.run(this.holdsKeys && !isForeign, this.closing.signal, (fields) => {
      progress.database = Math.max(0, Number(fields.get('repl-stream-db') ?? 0));
      progress.lastWriteOffset = position.offset;
      history.restartAt(position);
    });
    this.transfer = undefined;
    kernel.log.notice('MASTER <-> REPLICA sync: Finished with success');
    const saver = kernel.get(Saver);
    if (saver.hasSavePoints) saver.schedule();
  }

  private async runStream(socket: Socket): Promise<void> {
    const { kernel } = this;
    if (socket.destroyed) throw new Error('The master closed the connection');
    const stream = new MasterStream(kernel, this.history, this.progress, socket, (cause) => this.stop(cause));
    const stopAcking = kernel.get(Aof).synced.add(() => stream.ackLater());
    this.stream = stream;
    this.state = 'connected';
    this.retryMs = FIRST_RETRY_MS;
    stream.ackLater();
    kernel.guard(() => this.changed.emit());
    await new Promise<void>((resolve) => {
      const stopListening = kernel.clients.released.add((client) => {
        if (client !== stream.client) return;
        stopListening();
        stopAcking();
        this.stream = undefined;
        this.state = 'connect';
        this.downSinceMs = kernel.nowMs;
        if (!this.closing.signal.aborted) {
          kernel.log.notice('Connection with master lost.');
          this.changed.emit();
        }
        resolve();
      });
    });
  }

  /** To go on would be to skip a write. */
  private stop(cause: string): void {
    const { kernel } = this;
    if (kernel.config.get(propagationErrorBehavior) !== 'ignore')
      throw new Error(`A command of the master failed: ${cause}`);
    kernel.log.warning('Replication has stopped. Repeat REPLICAOF to start again with a full sync.');
    this.failure = cause;
    this.stream?.client.close();
    // Part of a transaction may have run, so the data is at no position of the history.
    this.history.stopCounting();
  }

  private answerTakeOver(isAccepted: boolean): void {
    const { onTakeOver } = this.options;
    this.options = { ...this.options, onTakeOver: undefined };
    this.kernel.guard(() => onTakeOver?.(isAccepted));
  }

  /** Attempts are frequent, so one that fails as the last did is logged only now and then. */
  private complain(text: string): void {
    const { log, nowMs } = this.kernel;
    if (text === this.lastComplaint.text && nowMs - this.lastComplaint.ms < QUIET_FAILURES_MS) return;
    this.lastComplaint = { text, ms: nowMs };
    log.warning(text);
  }
}
