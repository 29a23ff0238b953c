import { isAscii } from 'node:buffer';
import { Duplex } from 'node:stream';
import { type Block, Slice } from '@cinnabar/bytes';
import { afterIo, type Client, type Kernel, stopwatchMs } from '@cinnabar/kernel';
import { Connection } from '@cinnabar/net';
import { type ParsedReply, ReplyParser, RespWriter, ServerError, toPlainReply } from '@cinnabar/resp';
import type { Argument, Reply } from './types.ts';

const ENDPOINTS = { remote: '127.0.0.1:0', local: '127.0.0.1:0', remoteIp: '127.0.0.1', isUnixSocket: false };
/** After these, replies no longer come one for each command. */
const STREAMING = /^(?:[ps]?(?:un)?subscribe|monitor|p?sync|replconf|client reply|script debug)$/i;
const STREAMING_CONTAINER = /^(?:client|script)$/i;
/** How long calls may follow each other before the event loop gets a turn, which a caller that polls depends on. */
const LONGEST_RUN_MS = 1;
const LONG_OUTPUT_BYTES = 1024;

/** Makes a value that shares no memory with the reply. */
export type Decode<Value> = (reply: ParsedReply, encoding: BufferEncoding) => Value;

interface Waiter {
  readonly decode: Decode<unknown>;
  resolve(value: unknown): void;
  reject(cause: Error): void;
  next: Waiter | undefined;
}

export function textReply(reply: ParsedReply, encoding: BufferEncoding): Reply {
  return toPlainReply(reply, encoding) as Reply;
}

export function bytesReply(reply: ParsedReply): Reply<Buffer> {
  if ('items' in reply) return reply.items.map(bytesReply);
  const isString = reply.type === 'bulk' || reply.type === 'status';
  return isString ? Buffer.from(reply.bytes) : (textReply(reply, 'utf8') as Reply<Buffer>);
}

function checkRequest(command: string, args: readonly Argument[]): void {
  if (!isArgument(command) || !args.every(isArgument)) {
    throw new TypeError('Each argument of a command must be a string, a number, a bigint or bytes');
  }
  const name = STREAMING_CONTAINER.test(command) ? `${command} ${args[0]}` : String(command);
  if (STREAMING.test(name)) throw new Error(`${name.toUpperCase()} needs a client of its own, not call()`);
}

function isArgument(value: unknown): boolean {
  return typeof value === 'object' ? ArrayBuffer.isView(value) : value !== undefined && typeof value !== 'function';
}

/** Hands the server's output to a function. Its stream carries nothing, and only says when it closes. */
class LocalConnection extends Connection {
  constructor(
    private readonly kernel: Kernel,
    private readonly receive: (bytes: Buffer) => void,
  ) {
    super(new Duplex({ read() {} }), ENDPOINTS, kernel.pool);
  }

  override send(block: Block, length: number): void {
    this.receive(block.bytes.subarray(0, length));
    this.kernel.pool.give(block);
  }
}

/** A client in the server's own process. It goes through the same dispatch as any other, but needs no login. */
export class LocalLink {
  readonly client: Client;
  private readonly parser = new ReplyParser();
  /** The requests that have been made since the last were run. */
  private readonly unsent: RespWriter;
  private first: Waiter | undefined;
  private last: Waiter | undefined;
  /** When calls began to run with no turn of the event loop between them. */
  private runStartMs: number | undefined;

  constructor(private readonly kernel: Kernel) {
    const { pool } = kernel;
    const connection = new LocalConnection(kernel, (bytes) => this.receive(bytes));
    connection.stream.on('close', () => {
      while (this.first) this.takeWaiter().reject(new Error('The connection was closed before the reply came'));
    });
    this.unsent = new RespWriter((writer, bytes) => pool.give(writer.moveTo(pool.take(2 * writer.length + bytes))));
    this.client = kernel.clients.create(connection);
    this.client.mayIdle = true;
  }

  /** Throws if the request cannot be made, and rejects if the reply is an error. */
  send<Value>(command: string, args: readonly Argument[], decode: Decode<Value>): Promise<Value> {
    checkRequest(command, args);
    if (this.unsent.length === 0) this.runSoon();
    this.unsent.array(1 + args.length);
    this.write(command);
    for (const argument of args) this.write(argument);
    return new Promise<Value>((resolve, reject) => {
      const waiter: Waiter = { decode, resolve, reject, next: undefined };
      if (this.first === undefined) this.first = waiter;
      else this.last!.next = waiter;
      this.last = waiter;
    });
  }

  private write(argument: Argument): void {
    if (typeof argument === 'object') return this.unsent.bulk(Slice.of(argument));
    const text = String(argument);
    if (Buffer.byteLength(text) === text.length) this.unsent.bulkText(text);
    else this.unsent.bulk(Slice.fromText(text, 'utf8'));
  }

  /** Not at once, as the caller may be a module in the middle of a command. */
  private runSoon(): void {
    const nowMs = stopwatchMs();
    if (this.runStartMs === undefined) {
      this.runStartMs = nowMs;
      afterIo(() => (this.runStartMs = undefined));
    }
    // Not queueMicrotask, which test runners fake.
    if (nowMs - this.runStartMs < LONGEST_RUN_MS) void Promise.resolve().then(this.run);
    else afterIo(this.run);
  }

  private readonly run = (): void => {
    const { kernel } = this;
    const { length } = this.unsent;
    const block = this.unsent.detach();
    this.client.input.receive(block.view, length, false);
    kernel.pool.give(block);
    if (this.client.isOpen) kernel.guard(this.endTurn);
  };

  private readonly endTurn = (): void => {
    this.kernel.turn.catchUp();
    this.kernel.turn.flush();
  };

  /** The bytes are whole replies, and the server uses them again once this returns. */
  private receive(bytes: Buffer): void {
    const isLong = bytes.length > LONG_OUTPUT_BYTES;
    // It gives the same strings, sooner.
    const encoding = isLong && isAscii(bytes) ? 'latin1' : 'utf8';
    this.parser.feed(bytes);
    for (let reply = this.parser.next(); reply !== undefined; reply = this.parser.next()) {
      if (reply.type === 'push' || this.first === undefined) continue;
      const { decode, resolve, reject } = this.takeWaiter();
      try {
        if (reply.type === 'error') reject(new ServerError(reply.text('utf8')));
        else resolve(decode(reply, encoding));
      } catch (error) {
        // A value may be too long for a string.
        reject(error as Error);
      }
    }
    // Otherwise the parser would keep the block alive until the next reply.
    if (isLong) this.parser.takeUnread();
  }

  private takeWaiter(): Waiter {
    const waiter = this.first!;
    this.first = waiter.next;
    if (this.first === undefined) this.last = undefined;
    return waiter;
  }
}
