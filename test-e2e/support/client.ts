import { once } from 'node:events';
import { createConnection, type NetConnectOpts, type Socket } from 'node:net';
import { type Reply, ReplyReader, toValue, toWire, type Value } from './reply.ts';

export type Argument = string | number | bigint | Buffer;
export type Command = readonly Argument[];

/** The commands as RESP arrays. Strings go as UTF-8. */
export function encode(commands: readonly Command[]): Buffer {
  const parts: Buffer[] = [];
  let text = '';
  for (const command of commands) {
    text += `*${command.length}\r\n`;
    for (const argument of command) {
      if (typeof argument === 'object') {
        parts.push(Buffer.from(`${text}$${argument.length}\r\n`), argument);
        text = '\r\n';
      } else {
        const word = String(argument);
        text += `$${Buffer.byteLength(word)}\r\n${word}\r\n`;
      }
    }
  }
  return Buffer.concat([...parts, Buffer.from(text)]);
}

/** A client that hides nothing: no handshake, no reconnection, and pushes arrive in line with other replies. */
export class Client {
  /** Resolves once either side has closed the connection. */
  readonly closed: Promise<void>;
  private readonly unread: Reply[] = [];
  private readonly readers: { count: number; resolve(replies: Reply[]): void; reject(error: Error): void }[] = [];
  private failure: Error | undefined;

  /** Takes any connected socket, such as a TLS one. */
  constructor(readonly socket: Socket) {
    const reader = new ReplyReader((reply) => this.unread.push(reply));
    let cause: Error | undefined;
    socket.on('error', (error) => {
      cause = error;
    });
    socket.on('data', (chunk: Buffer) => {
      try {
        reader.feed(chunk);
      } catch (error) {
        socket.destroy(error as Error);
      }
      this.serveReaders();
    });
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        this.failure = new Error(`The connection is closed${cause ? `: ${cause.message}` : ''}`);
        this.serveReaders();
        resolve();
      });
    });
  }

  static async connect(address: NetConnectOpts): Promise<Client> {
    const socket = createConnection(address).setNoDelay();
    await once(socket, 'connect');
    return new Client(socket);
  }

  /** Runs a command and gives its reply as a plain value. An error reply rejects. */
  async call<T extends Value = Value>(...command: Command): Promise<T> {
    const value = toValue(await this.send(...command));
    if (value instanceof Error) throw value;
    return value as T;
  }

  /** Runs a command and gives its reply's exact bytes, such as `':1\r\n'`. */
  async wire(...command: Command): Promise<string> {
    return toWire(await this.send(...command));
  }

  /** Runs a command and gives its reply with types and bytes. */
  send(...command: Command): Promise<Reply> {
    return this.write(encode([command])).read();
  }

  pipeline(commands: readonly Command[]): Promise<Reply[]> {
    return this.write(encode(commands)).readMany(commands.length);
  }

  /** The fields of INFO, by name. */
  async info(...sections: string[]): Promise<Record<string, string>> {
    const text = await this.call<string>('INFO', ...sections);
    return Object.fromEntries([...text.matchAll(/^([^#:\r\n]+):(.*)$/gm)].map(([, name, value]) => [name, value]));
  }

  /** Sends bytes as they are, and waits for nothing. */
  write(bytes: string | Buffer): this {
    this.socket.write(bytes);
    return this;
  }

  /** The next reply or push. Rejects if the connection closes first. */
  async read(): Promise<Reply> {
    return (await this.readMany(1))[0]!;
  }

  readMany(count: number): Promise<Reply[]> {
    return new Promise((resolve, reject) => {
      this.readers.push({ count, resolve, reject });
      this.serveReaders();
    });
  }

  close(): void {
    this.socket.destroy();
  }

  private serveReaders(): void {
    for (let reader = this.readers[0]; reader; reader = this.readers[0]) {
      if (this.unread.length >= reader.count) reader.resolve(this.unread.splice(0, reader.count));
      else if (this.failure) reader.reject(this.failure);
      else return;
      this.readers.shift();
    }
  }
}
