import { connect, isIP, type Socket } from 'node:net';
import * as timers from 'node:timers';
import type { ConnectionOptions } from 'node:tls';
import {
  type ParsedReply,
  type PlainReply,
  ReplyParser,
  RespWriter,
  ServerError,
  toPlainReply,
  type Word,
} from '@cinnabar/resp';
import { loadTls } from './load-tls.ts';

// Taken at import, so that a host test which fakes timers does not stop them.
const { clearTimeout, setTimeout } = timers;

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const PIECE_BYTES = 2 ** 18;

export interface RespClientOptions {
  /** A TCP address, with the local one to connect from if that matters, or the path of a Unix socket. */
  readonly address:
    | { readonly host: string; readonly port: number; readonly localAddress?: string }
    | { readonly path: string };
  readonly tls?: ConnectionOptions | undefined;
  /** The first value of `client.timeoutMs`. */
  readonly timeoutMs?: number | undefined;
  /** Hears RESP3's pushes, and any reply that no request is waiting for, as a subscriber or MONITOR gets. */
  readonly onPush?: ((reply: ParsedReply) => void) | undefined;
}

interface Request {
  readonly resolve: (reply: ParsedReply) => void;
  readonly reject: (cause: Error) => void;
  readonly isLast: boolean;
}

function openSocket({ address, tls }: RespClientOptions): Socket {
  if (tls === undefined) return connect(address);
  const name = 'host' in address && isIP(address.host) === 0 ? { servername: address.host } : {};
  return loadTls().connect({ ...name, ...address, ...tls });
}

/**
 * One connection to a server. It starts to connect at once, and takes requests meanwhile; those made in the same tick
 * go out in one write. Any fault closes it and rejects what is waiting: to reconnect, make another.
 */
export class RespClient {
  readonly socket: Socket;
  /** Rejects if the connection cannot be made. Nobody has to wait for it. */
  readonly connected: Promise<void>;
  /** Resolves with the cause, however it closes. */
  readonly closed: Promise<Error>;
  /** How long it may wait, with nothing moving, for the connection or for a reply. 0 is for ever. */
  timeoutMs: number;
  isConnected = false;
  /** Why it closed, once it has. */
  failure: Error | undefined;
  private readonly parser = new ReplyParser();
  private readonly writer = new RespWriter();
  private readonly onPush: RespClientOptions['onPush'];
  private readonly unsent: Buffer[] = [];
  private requests: Request[] = [];
  private answered = 0;
  private timer: NodeJS.Timeout | undefined;
  private resolveClosed!: (cause: Error) => void;
  private readonly onData = (chunk: Buffer): void => this.receive(chunk);
  private readonly onClose = (): void => this.close(new Error('Server closed the connection'));

  constructor(options: RespClientOptions) {
    this.timeoutMs = options.timeoutMs ?? 0;
    this.onPush = options.onPush;
    this.socket = openSocket(options).setNoDelay();
    this.socket.on('data', this.onData).on('close', this.onClose);
    this.socket.on('error', (error) => this.close(error));
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.connected = new Promise((resolve, reject) => {
      void this.closed.then(reject);
      this.socket.once(options.tls ? 'secureConnect' : 'connect', () => {
        this.isConnected = true;
        this.restartTimer();
        resolve();
      });
    });
    this.connected.catch(() => {});
    this.restartTimer();
  }

  /** How many requests have had no reply yet. */
  get pendingCount(): number {
    return this.requests.length - this.answered;
  }

  /** Resolves with the reply, even if that is an error. */
  send(words: readonly Word[]): Promise<ParsedReply> {
    return this.request(words, false);
  }

  /** Like `send`, but gives plain values, and rejects with a ServerError for an error. */
  async call(...words: Word[]): Promise<PlainReply> {
    const reply = toPlainReply(await this.send(words));
    if (reply instanceof ServerError) throw reply;
    return reply;
  }

  /**
   * Sends `count` commands that are RESP already, at the cost of one promise. It never rejects: after a fault there
   * are fewer replies than commands.
   */
  sendEncoded(commands: Buffer, count: number): Promise<ParsedReply[]> {
    if (this.failure !== undefined || count === 0) return Promise.resolve([]);
    if (this.writer.length > 0) this.flush();
    this.enqueue(commands);
    return new Promise((finish) => {
      const replies: ParsedReply[] = [];
      const resolve = (reply: ParsedReply): void => void (replies.push(reply) === count && finish(replies));
      const request = { resolve, reject: () => finish(replies), isLast: false };
      for (let left = count; left > 0; left--) this.requests.push(request);
      if (this.pendingCount === count) this.restartTimer();
    });
  }

  /** Sends a command that has no reply, or whose replies are pushes. */
  write(words: readonly Word[]): void {
    if (this.failure !== undefined) return;
    // Not process.nextTick, which test runners fake.
    if (this.writer.length === 0) void Promise.resolve().then(() => this.flush());
    this.writer.command(words);
  }

  /**
   * For a command after whose reply the server sends something else, as with PSYNC. By then this client is closed, but
   * `socket` is open and paused, holds whatever followed the reply, and is the caller's.
   */
  sendLast(words: readonly Word[]): Promise<ParsedReply> {
    return this.request(words, true);
  }

  close(cause = new Error('The connection was closed')): void {
    if (this.failure !== undefined) return;
    this.socket.destroy();
    this.stop(cause);
  }

  private request(words: readonly Word[], isLast: boolean): Promise<ParsedReply> {
    if (this.failure !== undefined) return Promise.reject(this.failure);
    this.write(words);
    return new Promise((resolve, reject) => {
      this.requests.push({ resolve, reject, isLast });
      if (this.pendingCount === 1) this.restartTimer();
    });
  }

  private flush(): void {
    const { bytes } = this.writer;
    this.writer.detach();
    if (bytes.length > 0) this.enqueue(bytes);
  }

  private enqueue(bytes: Buffer): void {
    if (this.failure !== undefined) return;
    if (this.unsent.push(bytes) === 1) this.writePiece();
  }

  /** A piece at a time, so that a long request does not time out while it is still moving. */
  private writePiece(): void {
    const { unsent } = this;
    const bytes = unsent[0]!;
    this.socket.write(bytes.subarray(0, PIECE_BYTES), (error) => {
      if (error || this.failure !== undefined) return;
      if (bytes.length <= PIECE_BYTES) unsent.shift();
      else {
        unsent[0] = bytes.subarray(PIECE_BYTES);
        this.restartTimer();
      }
      if (unsent.length > 0) this.writePiece();
    });
  }

  private receive(chunk: Buffer): void {
    this.parser.feed(chunk);
    for (let reply = this.nextReply(); reply !== undefined; reply = this.nextReply()) {
      if (reply.type === 'push' || this.pendingCount === 0) this.onPush?.(reply);
      else this.answer(reply);
    }
    this.restartTimer();
  }

  private nextReply(): ParsedReply | undefined {
    try {
      return this.failure === undefined ? this.parser.next() : undefined;
    } catch (error) {
      this.close(error as Error);
      return undefined;
    }
  }

  private answer(reply: ParsedReply): void {
    const { resolve, isLast } = this.requests[this.answered++]!;
    if (this.answered * 2 >= this.requests.length) {
      this.requests = this.requests.slice(this.answered);
      this.answered = 0;
    }
    resolve(reply);
    if (!isLast) return;
    this.socket.pause().off('data', this.onData).off('close', this.onClose);
    this.socket.unshift(this.parser.takeUnread());
    this.stop(new Error('The connection was handed over'));
  }

  private stop(cause: Error): void {
    this.failure = cause;
    this.isConnected = false;
    clearTimeout(this.timer);
    for (const { reject } of this.requests.splice(this.answered)) reject(cause);
    this.resolveClosed(cause);
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    if (this.timeoutMs === 0 || this.failure !== undefined || (this.isConnected && this.pendingCount === 0)) return;
    const timeOut = (): void => this.close(new Error(`Timed out after ${this.timeoutMs} ms`));
    this.timer = setTimeout(timeOut, Math.min(this.timeoutMs, LONGEST_TIMEOUT_MS));
  }
}
