import type { Socket } from 'node:net';
import { bufferOn } from '@cinnabar/bytes';
import { type Call, type Client, type Kernel, type ReplyError, ReplyModes } from '@cinnabar/kernel';
import { HEAP_FULL, Keyspace } from '@cinnabar/keyspace';
import { tcpEndpoints, wrapSocket } from '@cinnabar/net';
import { Aof } from '@cinnabar/persistence';
import { RespWriter } from '@cinnabar/resp';
import type { History } from '../history.ts';
import { replicaReadOnly } from '../parameters.ts';

const MULTI_FRAME_BYTES = '*1\r\n$5\r\nMULTI\r\n'.length;
/** What a master sends that changes nothing. */
const IDLE_FRAMES = [
  '*1\r\n$4\r\nping\r\n',
  '*1\r\n$4\r\nPING\r\n',
  '*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n',
].map((frame) => Buffer.from(frame));

function withoutIdleEnd(bytes: Buffer): Buffer {
  for (let rest = bytes; ; ) {
    const idle = IDLE_FRAMES.find((frame) => rest.subarray(-frame.length).equals(frame));
    if (idle === undefined) return rest;
    rest = rest.subarray(0, -idle.length);
  }
}

/** What outlasts one connection to a master. */
export class Progress {
  /** The database that the stream has selected, which it does not repeat when it continues. */
  database = 0;
  /** The history's offset after the last command that changed something. */
  lastWriteOffset = 0;
}

/**
 * Runs a master's commands as a client's. What has run goes into the history byte for byte, and so on to this server's
 * own replicas. A transaction counts only once it has run whole.
 */
export class MasterStream {
  readonly client: Client;
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly progress: Progress;
  /** The input that is running, and how much of it has been accounted for. */
  private view: DataView | undefined;
  private passedTo = 0;
  private changeCount = 0;
  /** The start of a transaction whose EXEC has not come. */
  private held: Buffer[] = [];
  private heldBytes = 0;
  private hasFailed = false;
  private isAckDue = false;
  /** Offsets that will be on disk once the AOF has synced so many bytes. */
  private readonly unsynced: { offset: number; aofBytes: number }[] = [];
  private syncedOffset = -1;

  /** `onFailure` hears of a command that could not be executed. Nothing after that command is run. */
  constructor(
    kernel: Kernel,
    history: History,
    progress: Progress,
    socket: Socket,
    onFailure: (cause: string) => void,
  ) {
    const client = kernel.clients.create(wrapSocket(socket, tcpEndpoints(socket), kernel.pool));
    this.kernel = kernel;
    this.history = history;
    this.progress = progress;
    this.client = client;
    client.kind = 'master';
    client.isReplaying = true;
    client.db = kernel.get(Keyspace).databases[progress.database] ?? client.db;
    kernel.get(ReplyModes).set(client, 'off');
    client.input.runRequests = (view, start, end) => this.run(view, start, end);
    client.onError = (call, error, isRejection) => this.onError(call, error, isRejection, onFailure);
  }

  /** Brings the history level with the data, for something that looks at both between two commands of a batch. */
  catchUp(): void {
    const { args } = this.client.call;
    if (this.view !== undefined && args.view === this.view) this.pass(args.frameEnd);
  }

  /** Once the turn's writes are in the AOF, so that one answer covers them all. */
  ackLater(): void {
    const { turn } = this.kernel;
    if (this.isAckDue) return;
    this.isAckDue = true;
    const stopListening = turn.ending.add(() => {
      stopListening();
      this.isAckDue = false;
      this.ack();
    });
    turn.requestEnd();
  }

  private ack(): void {
    const { kernel, history, unsynced } = this;
    const aof = kernel.get(Aof);
    kernel.effects.flush();
    if (!aof.isEnabled) unsynced.length = 0;
    else if (unsynced.at(-1)?.aofBytes === aof.consumedBytes) unsynced.at(-1)!.offset = history.offset;
    else if (unsynced.length < 1024) unsynced.push({ offset: history.offset, aofBytes: aof.consumedBytes });
    while (unsynced.length > 0 && unsynced[0]!.aofBytes <= aof.syncedBytes)
      this.syncedOffset = unsynced.shift()!.offset;

    const request = new RespWriter();
    const fack = aof.isEnabled && this.syncedOffset >= 0 ? ['FACK', this.syncedOffset] : [];
    request.command(['REPLCONF', 'ACK', history.offset, ...fack]);
    this.client.connection!.sendQuietly(request.bytes);
  }

  private run(view: DataView, start: number, end: number): number {
    this.view = view;
    this.passedTo = start;
    this.changeCount = this.kernel.effects.changeCount;
    const stop = this.kernel.runner.run(this.client, view, start, end);
    this.pass(stop);
    this.view = undefined;
    return stop;
  }

  private pass(to: number): void {
    const { client, history, progress, kernel } = this;
    if (to <= this.passedTo || this.hasFailed) return;
    const fresh = bufferOn(this.view!, this.passedTo, to - this.passedTo);
    this.passedTo = to;
    const openBytes = client.transaction === undefined ? 0 : MULTI_FRAME_BYTES + client.transaction.bytes;
    const wholeBytes = this.heldBytes + fresh.length - openBytes;
    const all = this.heldBytes > 0 && wholeBytes > 0 ? Buffer.concat([...this.held.splice(0), fresh]) : fresh;
    this.heldBytes = openBytes;
    if (openBytes > 0) this.held.push(Buffer.from(all.subarray(Math.max(wholeBytes, 0))));
    if (wholeBytes <= 0) return;

    const whole = all.subarray(0, wholeBytes);
    if (kernel.effects.changeCount !== this.changeCount)
      progress.lastWriteOffset = history.offset + withoutIdleEnd(whole).length;
    this.changeCount = kernel.effects.changeCount;
    progress.database = client.db.index;
    history.append(whole);
  }

  private onError(
    { args, command }: Call,
    error: ReplyError,
    isRejection: boolean,
    onFailure: (cause: string) => void,
  ): void {
    const { kernel } = this;
    const cause = `'${error.text}' after processing the command '${isRejection ? args.excerpt(0) : command.name}'`;
    kernel.log.warning(`== CRITICAL == This replica could not execute a command of its master: ${cause}`);
    // Clients have been allowed to make the data differ, and then this is to be expected.
    const isExpected =
      !isRejection &&
      error !== HEAP_FULL &&
      !kernel.config.get(replicaReadOnly) &&
      !/syntax|unknown|unsupported/i.test(error.text);
    if (isExpected || this.hasFailed) return;
    if (this.view !== undefined && args === this.client.call.args) this.pass(args.frameStart);
    this.hasFailed = true;
    onFailure(cause);
  }
}
