import { Duplex } from 'node:stream';
import { Slice } from '@cinnabar/bytes';
import type { Client, Kernel } from '@cinnabar/kernel';
import { Connection } from '@cinnabar/net';
import { type ParsedReply, ReplyParser, RespWriter, ServerError, toPlainReply, type Word } from '@cinnabar/resp';
import type { Argument, Reply } from './types.ts';

const ENDPOINTS = { remote: '127.0.0.1:0', local: '127.0.0.1:0', remoteIp: '127.0.0.1', isUnixSocket: false };
/** After these, replies no longer come one for each command. */
const STREAMING = /^([ps]?(un)?subscribe|monitor|p?sync|replconf|client reply|script debug)( |$)/i;

function wordOf(argument: Argument): Word {
  if (argument === null || argument === undefined || (typeof argument === 'object' && !ArrayBuffer.isView(argument))) {
    throw new TypeError('Each argument of a command must be a string, a number, a bigint or bytes');
  }
  return Slice.of(typeof argument === 'object' ? argument : Buffer.from(String(argument)));
}

export function textReply(reply: ParsedReply): Reply {
  return toPlainReply(reply, 'utf8') as Reply;
}

export function bytesReply(reply: ParsedReply): Reply<Buffer> {
  if ('items' in reply) return reply.items.map(bytesReply);
  return reply.type === 'bulk' || reply.type === 'status' ? reply.bytes : (textReply(reply) as Reply<Buffer>);
}

/** A client in the server's own process. It goes through the same dispatch as any other, but needs no login. */
export class LocalLink {
  readonly client: Client;
  private readonly stream: Duplex;
  private readonly parser = new ReplyParser();
  private readonly waiting = new Set<{ resolve(reply: ParsedReply): void; reject(cause: Error): void }>();

  constructor(kernel: Kernel) {
    this.stream = new Duplex({
      read() {},
      write: (chunk: Buffer, _encoding, done) => {
        // The server uses its buffer again.
        this.receive(Buffer.from(chunk));
        done();
      },
    });
    this.stream.on('close', () => {
      for (const { reject } of this.waiting) reject(new Error('The connection was closed before the reply came'));
    });
    this.client = kernel.clients.create(new Connection(this.stream, ENDPOINTS, kernel.pool));
    this.client.mayIdle = true;
  }

  /** Rejects if the reply is an error. */
  async send(words: readonly Argument[]): Promise<ParsedReply> {
    const head = words.slice(0, 2).map((word) => (typeof word === 'string' ? word.slice(0, 16) : ''));
    const streaming = STREAMING.exec(head.join(' '));
    if (streaming !== null) throw new Error(`${streaming[1]!.toUpperCase()} needs a client of its own, not call()`);
    const request = new RespWriter();
    request.command(words.map(wordOf));
    const reply = await new Promise<ParsedReply>((resolve, reject) => {
      this.waiting.add({ resolve, reject });
      this.stream.push(request.bytes);
    });
    if (reply.type === 'error') throw new ServerError(reply.bytes.toString());
    return reply;
  }

  private receive(chunk: Buffer): void {
    this.parser.feed(chunk);
    for (let reply = this.parser.next(); reply !== undefined; reply = this.parser.next()) {
      const [first] = this.waiting;
      if (reply.type !== 'push' && first !== undefined && this.waiting.delete(first)) first.resolve(reply);
    }
  }
}
