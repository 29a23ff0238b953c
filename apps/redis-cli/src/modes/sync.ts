/** --rdb, --functions-rdb and --replica: the start of replication, as a replica sees it. */
import { closeSync, fsyncSync, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { RespClient } from '@cinnabar/net';
import { ReplyParser, RespWriter } from '@cinnabar/resp';
import { type Context, connect } from '../connect.ts';
import { describeError, Failure } from '../failure.ts';
import { csv, textOf } from '../format.ts';
import { type Output, writeFully } from '../output.ts';
import { toUnicode } from '../text.ts';

const LONGEST_LINE = 4096;
const ACK_PERIOD_MS = 1000;

/** What a master sends after SYNC or PSYNC: lines, a snapshot that is not RESP, and then commands. */
class MasterStream {
  private readonly socket: Socket;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = Buffer.alloc(0);

  private constructor(socket: Socket) {
    this.socket = socket;
    this.chunks = socket[Symbol.asyncIterator]();
  }

  static async open(client: RespClient, request: readonly string[]): Promise<MasterStream> {
    await client.sendLast(['PING']);
    const stream = new MasterStream(client.socket);
    stream.send(request);
    return stream;
  }

  send(words: readonly string[]): void {
    const writer = new RespWriter();
    writer.command(words);
    this.socket.write(writer.bytes);
  }

  /** The next line that is not empty: a master sends empty ones while it prepares. */
  async line(): Promise<string> {
    for (;;) {
      const end = this.unread.indexOf('\n');
      if (end < 0 && this.unread.length > LONGEST_LINE) throw new Failure('SYNC with master failed: not a Redis reply');
      const line =
        end < 0
          ? await this.readMore()
          : this.take(end + 1)
              .toString('latin1')
              .trim();
      if (line?.startsWith('-')) throw new Failure(`SYNC with master failed: ${line}\r`);
      if (line) return line;
    }
  }

  /** Passes on a snapshot that has a length, or ends with a mark. Returns its length. */
  async snapshot(end: number | string, write: (bytes: Buffer) => void): Promise<number> {
    for (let length = 0; ; await this.readMore()) {
      const markLength = typeof end === 'string' ? end.length : 0;
      const at = typeof end === 'string' ? this.unread.indexOf(end, 0, 'latin1') : end - length;
      const isWhole = at >= 0 && at <= this.unread.length;
      const bytes = this.take(isWhole ? at : Math.max(this.unread.length - markLength, 0));
      write(bytes);
      length += bytes.length;
      if (!isWhole) continue;
      this.take(markLength);
      return length;
    }
  }

  async *rest(): AsyncGenerator<Buffer> {
    for (; ; await this.readMore()) yield this.take(this.unread.length);
  }

  private take(count: number): Buffer {
    const bytes = this.unread.subarray(0, count);
    this.unread = this.unread.subarray(count);
    return bytes;
  }

  private async readMore(): Promise<undefined> {
    const { done, value } = await this.chunks.next();
    if (done) throw new Error('Server closed the connection');
    this.unread = Buffer.concat([this.unread, value]);
  }
}

/** The length or the end mark that a snapshot's first line gives. */
function snapshotEnd(line: string): number | string {
  const [, mark, length] = /^\$(?:EOF:(.{40})|(\d+))$/s.exec(line) ?? [];
  if (mark === undefined && length === undefined) throw new Failure(`SYNC with master failed: ${line}`);
  return mark ?? Number(length);
}

async function configure(client: RespClient, output: Output, name: string, value: string): Promise<boolean> {
  output.warn(`sending REPLCONF ${name} ${value}`);
  const reply = await client.send(['REPLCONF', name, value]);
  if (reply.type === 'error') output.warn(`REPLCONF ${name} error: ${textOf(reply)}`);
  return reply.type !== 'error';
}

/** Prints each command that the master sends, until the connection ends. */
export async function followMaster(client: RespClient, output: Output, request: readonly string[]): Promise<void> {
  const stream = await MasterStream.open(client, request);
  let line = await stream.line();
  if (line.startsWith('+')) output.warn(`PSYNC replied ${line}\r`);
  if (line.startsWith('+CONTINUE')) {
    output.warn('Partial resync with master...\nPartial resync done. Logging commands from master.');
  } else {
    if (line.startsWith('+')) line = await stream.line();
    const end = snapshotEnd(line);
    const isMarked = typeof end === 'string';
    const amount = isMarked ? 'bytes of bulk transfer until EOF marker' : `${end} bytes of bulk transfer`;
    output.warn(`Full resync with master, discarding ${amount}...`);
    const length = await stream.snapshot(end, () => {});
    output.warn(
      `Full resync done${isMarked ? ` after ${length + end.length} bytes` : ''}. Logging commands from master.`,
    );
    if (isMarked) {
      // The master sends nothing until an acknowledgement, and ignores one that comes before it has finished up.
      output.warn('sending REPLCONF ACK 0');
      const acknowledge = (): void => stream.send(['REPLCONF', 'ACK', '0']);
      const timer = setInterval(acknowledge, ACK_PERIOD_MS);
      client.socket.once('close', () => clearInterval(timer));
      acknowledge();
    }
  }
  const parser = new ReplyParser();
  for await (const chunk of stream.rest()) {
    parser.feed(chunk);
    for (let command = parser.next(); command !== undefined; command = parser.next()) output.line(csv(command));
  }
}

export async function actAsReplica(context: Context): Promise<void> {
  const client = await connect(context);
  await configure(client, context.output, 'capa', 'eof');
  await configure(client, context.output, 'rdb-filter-only', '');
  await followMaster(client, context.output, ['SYNC']);
}

/** Replaces a file only once the whole of the new one is on disk, so that a failed backup spares the last good one. */
async function saveAs(name: string, fill: (write: (bytes: Buffer) => void) => Promise<number>): Promise<number> {
  const existing = statSync(toUnicode(name), { throwIfNoEntry: false });
  const isDevice = existing?.isFile() === false;
  const path = existing?.isFile() ? realpathSync(toUnicode(name)) : toUnicode(name);
  const draft = isDevice ? path : `${path}.${process.pid}.tmp`;
  let descriptor: number;
  try {
    descriptor = openSync(draft, isDevice ? 'w' : 'wx', existing?.mode ?? 0o644);
  } catch (error) {
    throw new Failure(`Error opening '${name}': ${describeError(error)}`);
  }
  if (!isDevice) {
    process.once('exit', () => rmSync(draft, { force: true }));
    process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
  }
  const length = await fill((bytes) => writeFully(descriptor, bytes));
  if (!isDevice) fsyncSync(descriptor);
  closeSync(descriptor);
  if (!isDevice) renameSync(draft, path);
  return length;
}

export async function fetchSnapshot(context: Context): Promise<void> {
  const { options, output } = context;
  const name = options.modeArgument;
  const client = await connect(context);
  await configure(client, output, 'capa', 'eof');
  await configure(client, output, 'rdb-only', '1');
  if (options.mode === 'functions-rdb' && !(await configure(client, output, 'rdb-filter-only', 'functions'))) {
    throw new Failure('Failed requesting functions only RDB from server, aborting');
  }
  const stream = await MasterStream.open(client, ['SYNC']);
  const end = snapshotEnd(await stream.line());
  const isMarked = typeof end === 'string';
  const amount = isMarked ? 'bytes of bulk transfer until EOF marker' : `${end} bytes`;
  output.warn(`SYNC sent to master, writing ${amount} to '${name}'`);
  const length = await (name === '-'
    ? stream.snapshot(end, (bytes) => output.writeBuffer(bytes))
    : saveAs(name, (write) => stream.snapshot(end, write)));
  output.warn(`Transfer finished with success${isMarked ? ` after ${length} bytes` : '.'}`);
}
