import { readSync, writeSync, writevSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type Block, type BlockPool, viewOf } from '@cinnabar/bytes';

const NO_DESCRIPTOR = -1;

/** A shorter remainder is copied, so that a slow reader does not pin a whole block for each small reply. */
const SHORTEST_LENT_REMAINDER = 32768;

export interface Receiver {
  /** The bytes are good only until this returns. `mayHaveMore` says that the read filled its buffer. */
  receive(view: DataView, length: number, mayHaveMore: boolean): void;
  /** The peer will send no more, though it may still read. */
  inputEnded(): void;
  closed(): void;
  /** Some of what was queued has left, so `queuedBytes` is lower. */
  dequeued?(): void;
}

export interface Endpoints {
  /** "ip:port", or "path:0" for a Unix socket. */
  readonly remote: string;
  readonly local: string;
  readonly remoteIp: string | undefined;
  readonly isUnixSocket: boolean;
}

/** One peer. Given a descriptor, it writes straight to it while nothing is queued; otherwise it uses the stream. */
export class Connection {
  readonly stream: Duplex;
  readonly endpoints: Endpoints;
  readonly descriptor: number;
  /** Handed to the stream and not yet to the OS. */
  queuedBytes = 0;
  /** Whoever started reading; it may be replaced, to hand the connection over. */
  receiver: Receiver | undefined;
  private readonly pool: BlockPool;

  constructor(stream: Duplex, endpoints: Endpoints, pool: BlockPool, descriptor = NO_DESCRIPTOR) {
    this.stream = stream;
    this.endpoints = endpoints;
    this.pool = pool;
    this.descriptor = descriptor;
    // A peer that vanishes is routine, and 'close' follows.
    stream.on('error', () => {});
    stream.on('end', () => this.receiver?.inputEnded());
    stream.on('close', () => this.receiver?.closed());
  }

  start(receiver: Receiver): void {
    this.receiver = receiver;
    this.stream.on('data', (chunk: Buffer) => this.receiver?.receive(viewOf(chunk), chunk.length, false));
    this.stream.resume();
  }

  /** Sends the start of `block`, and returns the block to the pool when done with it. */
  send(block: Block, length: number): void {
    if (!this.stream.writable) return this.pool.give(block);
    const sent = this.directly(() => writeSync(this.descriptor, block.bytes, 0, length), this.queuedBytes === 0);
    if (length - sent >= SHORTEST_LENT_REMAINDER) return this.enqueue(block.bytes.subarray(sent, length), block);
    if (sent < length) this.enqueue(Buffer.from(block.bytes.subarray(sent, length)), undefined);
    this.pool.give(block);
  }

  /** Sends what the OS takes of `parts` at once, which may be nothing, and returns how many bytes that was. */
  trySend(parts: readonly Buffer[]): number {
    return this.directly(() => writevSync(this.descriptor, parts), this.queuedBytes === 0);
  }

  /**
   * For a short message whose loss does no harm. Failing to send it does not close the connection, which would throw
   * away what the peer had sent before it died.
   */
  sendQuietly(bytes: Buffer): void {
    const sent = this.trySend([bytes]);
    const isOwed = sent > 0 || this.descriptor === NO_DESCRIPTOR;
    if (isOwed && sent < bytes.length && this.stream.writable) this.enqueue(bytes.subarray(sent), undefined);
  }

  /** Lets TCP gather small writes into fewer packets. */
  allowDelay(): void {
    if (this.stream instanceof Socket) this.stream.setNoDelay(false);
  }

  /** Reads what has arrived, which may be nothing, into a buffer of the caller's. Only for use inside `receive`. */
  tryRead(into: Buffer, at: number, length: number): number {
    return this.directly(() => readSync(this.descriptor, into, at, length, null), true);
  }

  /** Closes once everything queued has been sent. */
  end(): void {
    this.stream.end(() => this.stream.destroy());
  }

  destroy(): void {
    this.stream.destroy();
  }

  /** Returns how many bytes `transfer` moved. Whatever stopped it, EAGAIN or a broken peer, the stream will handle. */
  private directly(transfer: () => number, isInOrder: boolean): number {
    // The OS reuses a closed descriptor at once, so a late write could land in any file.
    if (!isInOrder || this.descriptor === NO_DESCRIPTOR || !this.stream.writable) return 0;
    try {
      return transfer();
    } catch {
      return 0;
    }
  }

  private enqueue(bytes: Buffer, lent: Block | undefined): void {
    this.queuedBytes += bytes.length;
    this.stream.write(bytes, (error) => {
      this.queuedBytes -= bytes.length;
      if (lent !== undefined && !error) this.pool.give(lent);
      this.receiver?.dequeued?.();
    });
  }
}
