import { Block, bufferOn, copyBytes, type Slice } from '@cinnabar/bytes';
import type { Receiver } from '@cinnabar/net';
import type { Kernel } from '../kernel.ts';
import type { Client } from './client.ts';
import { ClientState } from './client-state.ts';

/** What a client that has not logged in may have waiting: ten arguments of 16 kB fit many times over. */
const MOST_UNAUTHENTICATED_BYTES = 2 ** 20;
/** How much of a backlog runs in one turn, so that a client that was kept waiting does not then stall the others. */
const MOST_BYTES_A_TURN = 2 ** 18;
/** Input this short is a request or two. It waits for the end of the turn, to be prefetched with other clients'. */
const MOST_GATHERED_BYTES = 200;

/**
 * A client's incoming bytes. They run straight from the buffer that they were read into; only what does not run at
 * once, such as an unfinished request or the input of a waiting client, is copied to a block of the client's own.
 */
export class ClientInput implements Receiver {
  totalBytes = 0;
  /** Returns where the unused input starts. A master's link wraps it, to see exactly which bytes have run. */
  runRequests = (view: DataView, start: number, end: number): number =>
    this.kernel.runner.run(this.client, view, start, end);
  private readonly client: Client;
  private readonly kernel: Kernel;
  private block = Block.EMPTY;
  private start = 0;
  private end = 0;
  private hasEnded = false;
  /** The turn will call `continue`. */
  private isDue = false;
  private isReadingPaused = false;
  private diversion: ((bytes: Buffer | undefined) => void) | undefined;

  constructor(client: Client) {
    this.client = client;
    this.kernel = client.kernel;
  }

  get waitingBytes(): number {
    return this.end - this.start;
  }

  get capacity(): number {
    return this.block.capacity;
  }

  receive(view: DataView, length: number, mayHaveMore: boolean): void {
    const { client, kernel } = this;
    if (!client.isOpen) return;
    this.count(length);
    client.lastActiveMs = kernel.nowMs;
    if (this.diversion !== undefined) return this.diversion(bufferOn(view, 0, length));
    try {
      if (length <= MOST_GATHERED_BYTES) {
        this.keep(view, 0, length);
        this.continueLater();
      } else this.runNow(view, length, mayHaveMore);
    } catch (error) {
      kernel.crash(error);
    }
  }

  /** Hands what arrives from now on to `receive`, which must copy it, and then undefined when no more will. */
  divert(receive: (bytes: Buffer | undefined) => void): void {
    this.diversion = receive;
    if (this.hasEnded) receive(undefined);
  }

  inputEnded(): void {
    this.hasEnded = true;
    this.diversion?.(undefined);
    this.kernel.guard(() => {
      this.closeIfDrained();
      this.kernel.dispatcher.settle();
    });
  }

  closed(): void {
    this.diversion?.(undefined);
    this.kernel.guard(() => {
      // A client that did not wait for its reply has still made its request.
      this.kernel.turn.catchUp();
      while (this.isDue && this.client.state === ClientState.Ready) this.continue();
      this.client.close();
      this.kernel.dispatcher.settle();
    });
  }

  dequeued(): void {
    this.client.recountHeld();
  }

  /** Points `into` at the waiting input, if that is as short as what is gathered. */
  gathered(into: Slice): Slice | undefined {
    const isShort = this.waitingBytes <= MOST_GATHERED_BYTES && this.client.source.neededBytes === 0;
    return isShort ? into.set(this.block.view, this.start, this.waitingBytes) : undefined;
  }

  continueLater(): void {
    if (this.isDue) return;
    this.isDue = true;
    this.kernel.turn.continueLater(this.client);
  }

  /** Takes up the input that had to wait. */
  continue(): void {
    if (this.isReadingPaused) this.client.connection?.stream.resume();
    this.isDue = this.isReadingPaused = false;
    if (this.end > 0) this.runWaiting();
    this.client.recountHeld();
    if (this.hasEnded) this.closeIfDrained();
  }

  /** As in Redis, a blocked or paused client that stops sending has gone, and must take and change nothing. */
  private closeIfDrained(): void {
    const { client } = this;
    const isWaiting = client.state === ClientState.Blocked || client.isPaused;
    if (isWaiting || (client.state === ClientState.Ready && !this.isDue)) client.closeAfterReply();
  }

  private runNow(view: DataView, length: number, mayHaveMore: boolean): void {
    const { client, kernel } = this;
    kernel.turn.catchUp();
    const { commandCount } = client;
    if (this.end > 0) {
      this.keep(view, 0, length);
      this.runWaiting();
    } else {
      const used = this.run(view, 0, length);
      if (used < length) this.keep(view, used, length);
    }
    if (mayHaveMore && client.source.neededBytes > this.waitingBytes) this.readLongWord();
    client.recountHeld();
    // Node would read on, up to 32 times, before it let anyone else in.
    if (mayHaveMore && client.commandCount !== commandCount) this.yieldTurn();
  }

  /** Reads the rest of a long word straight into the block, as far as that has room, which saves copying it. */
  private readLongWord(): void {
    const { connection, source } = this.client;
    const wanted = Math.min(source.neededBytes - this.waitingBytes, this.block.capacity - this.end);
    if (wanted < MOST_BYTES_A_TURN || this.waitingBytes + wanted > this.kernel.clients.inputLimit) return;
    this.end += this.count(connection!.tryRead(this.block.bytes, this.end, wanted));
    this.runWaiting();
  }

  private count(receivedBytes: number): number {
    this.totalBytes += receivedBytes;
    this.kernel.clients.inputBytes += receivedBytes;
    this.kernel.clients.readCount++;
    return receivedBytes;
  }

  private runWaiting(): void {
    const { client, kernel } = this;
    const end = Math.min(this.end, this.start + client.source.neededBytes + MOST_BYTES_A_TURN);
    const isPartial = end < this.end;
    this.start = this.run(this.block.view, this.start, end);
    if (isPartial && client.state === ClientState.Ready) this.yieldTurn();
    if (this.start < this.end && client.isOpen) return;
    if (this.block.capacity > MOST_BYTES_A_TURN) kernel.runner.release(client);
    kernel.pool.give(this.block);
    this.block = Block.EMPTY;
    this.start = this.end = 0;
  }

  /** A plain call would be inlined, and all of dispatch compiled again into each caller whenever a new path is first taken. */
  private run(view: DataView, start: number, end: number): number {
    return Reflect.apply(this.runRequests, undefined, [view, start, end]);
  }

  private yieldTurn(): void {
    this.isReadingPaused = true;
    this.client.connection?.stream.pause();
    this.continueLater();
  }

  private keep(view: DataView, from: number, to: number): void {
    const { client } = this;
    if (!client.isOpen) return;
    const total = this.waitingBytes + to - from;
    const limit = client.source.isUnauthenticated ? MOST_UNAUTHENTICATED_BYTES : this.kernel.clients.inputLimit;
    if (total > limit && !client.isReplaying) {
      this.kernel.clients.inputLimitDrops++;
      return client.drop('it reached the max query buffer length');
    }
    if (this.end + to - from > this.block.capacity) this.makeRoom(total);
    copyBytes(view, from, this.block.view, this.end, to - from);
    this.end += to - from;
  }

  /** Grows in proportion to what has arrived, never to what a request declares; faster when a long word is coming. */
  private makeRoom(total: number): void {
    const { pool } = this.kernel;
    const { neededBytes } = this.client.source;
    const roomy = neededBytes > total ? Math.min(neededBytes + (neededBytes >> 5), total * 16) : total * 2;
    const block = pool.take(Math.min(roomy, 2 ** 31 - 1));
    copyBytes(this.block.view, this.start, block.view, 0, this.waitingBytes);
    pool.give(this.block);
    this.block = block;
    this.end = this.waitingBytes;
    this.start = 0;
  }
}
