/** A load generator for requests that redis-benchmark cannot make. They are encoded beforehand, and replies are not parsed. */
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { type Command, encode } from '@cinnabar/test-e2e/standalone';

const CONNECTIONS = 32;
const DEEPEST_PIPELINE = 64;
const LONGEST_BATCH_BYTES = 64_000;
/** Each batch ends with a PING, and no reply but its own ends in these bytes. */
const BATCH_END = Buffer.from('+PONG\r\n');

export function toBatches(commands: readonly Command[]): Buffer[] {
  if (commands.length === 0) return [];
  const fitting = Math.ceil(LONGEST_BATCH_BYTES / encode([commands[0]!]).length);
  const depth = Math.min(DEEPEST_PIPELINE, fitting);
  return Array.from({ length: Math.ceil(commands.length / depth) }, (_, i) =>
    encode([...commands.slice(i * depth, (i + 1) * depth), ['PING']]),
  );
}

class Pipeline {
  private readonly socket: Socket;
  private readonly tail = Buffer.alloc(BATCH_END.length);
  private waiter: { resolve(): void; reject(error: Error): void } | undefined;

  constructor(port: number, buffer: Buffer) {
    const callback = (length: number) => {
      const kept = Math.min(length, this.tail.length);
      this.tail.copyWithin(0, kept);
      buffer.copy(this.tail, this.tail.length - kept, length - kept, length);
      if (this.tail.equals(BATCH_END)) this.waiter?.resolve();
      return true;
    };
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer, callback } });
    this.socket.on('error', (error) => this.waiter?.reject(error));
    this.socket.on('close', () => this.waiter?.reject(new Error('The server closed a connection')));
  }

  async open(protocol: number): Promise<this> {
    await once(this.socket, 'connect');
    await this.send(toBatches([['HELLO', protocol]])[0]!);
    return this;
  }

  send(batch: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiter = { resolve, reject };
      this.socket.write(batch);
    });
  }
}

export class Pipelines {
  private constructor(private readonly pipelines: Pipeline[]) {}

  /** The connections end when the server does. */
  static async open(port: number, protocol: number): Promise<Pipelines> {
    const buffer = Buffer.alloc(1 << 20);
    const opening = Array.from({ length: CONNECTIONS }, () => new Pipeline(port, buffer).open(protocol));
    return new Pipelines(await Promise.all(opening));
  }

  /** Each connection takes the next batch once its last is answered. */
  async send(batches: readonly Buffer[]): Promise<void> {
    const remaining = batches.values();
    await Promise.all(
      this.pipelines.map(async (pipeline) => {
        for (const batch of remaining) await pipeline.send(batch);
      }),
    );
  }

  /** On one connection, for batches that depend on earlier ones. */
  async sendInOrder(batches: readonly Buffer[]): Promise<void> {
    for (const batch of batches) await this.pipelines[0]!.send(batch);
  }
}
