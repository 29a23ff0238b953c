/** --rdb, --functions-rdb and --replica: the start of replication, as a replica sees it. */
import { closeSync, fsyncSync, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { decodeUtf8 } from '@cinnabar/bytes';
import { MasterStream, type RespClient } from '@cinnabar/net';
import { ReplyParser, RespWriter, ServerError } from '@cinnabar/resp';
import { type Context, connect } from '../connect.ts';
import { describeError, Failure } from '../failure.ts';
import { textOf } from '../format.ts';
import { type Output, writeFully } from '../output.ts';
import { Printer } from '../printer.ts';

const ACK_PERIOD_MS = 1000;

function send({ socket }: RespClient, words: readonly string[]): void {
  const writer = new RespWriter();
  writer.command(words);
  socket.write(writer.bytes);
}

/** Asks for the data, and reads the first line of the answer. */
async function requestSync(client: RespClient, request: readonly string[]): Promise<[MasterStream, string]> {
  await client.sendLast(['PING']);
  send(client, request);
  const stream = new MasterStream(client.socket);
  const line = await stream.line().catch((error: unknown) => {
    throw error instanceof ServerError ? new Failure(`SYNC with master failed: -${error.message}\r`) : error;
  });
  return [stream, line];
}

/** Returns how many bytes it passed on. */
async function pour(chunks: AsyncIterable<Buffer>, write: (bytes: Buffer) => void): Promise<number> {
  let length = 0;
  for await (const chunk of chunks) {
    write(chunk);
    length += chunk.length;
  }
  return length;
}

async function configure(client: RespClient, output: Output, name: string, value: string): Promise<boolean> {
  output.warn(`sending REPLCONF ${name} ${value}`);
  const reply = await client.send(['REPLCONF', name, value]);
  if (reply.type === 'error') output.warn(`REPLCONF ${name} error: ${textOf(reply)}`);
  return reply.type !== 'error';
}

/** Prints each command that the master sends, until the connection ends. */
export async function followMaster(client: RespClient, output: Output, request: readonly string[]): Promise<void> {
  const [stream, line] = await requestSync(client, request);
  if (line.startsWith('+')) output.warn(`PSYNC replied ${line}\r`);
  if (line.startsWith('+CONTINUE')) {
    output.warn('Partial resync with master...\nPartial resync done. Logging commands from master.');
  } else {
    const end = MasterStream.endOf(line.startsWith('+') ? await stream.line() : line);
    const isMarked = typeof end === 'string';
    const amount = isMarked ? 'bytes of bulk transfer until EOF marker' : `${end} bytes of bulk transfer`;
    output.warn(`Full resync with master, discarding ${amount}...`);
    const length = await pour(stream.snapshot(end), () => {});
    output.warn(
      `Full resync done${isMarked ? ` after ${length + end.length} bytes` : ''}. Logging commands from master.`,
    );
    if (isMarked) {
      // The master sends nothing until an acknowledgement, and ignores one that comes before it has finished up.
      output.warn('sending REPLCONF ACK 0');
      const acknowledge = (): void => send(client, ['REPLCONF', 'ACK', '0']);
      const timer = setInterval(acknowledge, ACK_PERIOD_MS);
      client.socket.once('close', () => clearInterval(timer));
      acknowledge();
    }
  }
  const parser = new ReplyParser();
  const printer = new Printer(output);
  for await (const chunk of stream.rest()) {
    parser.feed(chunk);
    for (let command = parser.next(); command !== undefined; command = parser.next()) {
      printer.csv(command);
      output.line();
    }
  }
}

export async function actAsReplica(context: Context): Promise<void> {
  const client = await connect(context);
  await configure(client, context.output, 'capa', 'eof');
  await configure(client, context.output, 'rdb-filter-only', '');
  await followMaster(client, context.output, ['SYNC']);
}

/** Replaces a file only once the whole of the new one is on disk, so that a failed backup spares the last good one. */
async function saveAs(name: string, chunks: AsyncIterable<Buffer>): Promise<number> {
  const existing = statSync(decodeUtf8(name), { throwIfNoEntry: false });
  const isDevice = existing?.isFile() === false;
  const path = existing?.isFile() ? realpathSync(decodeUtf8(name)) : decodeUtf8(name);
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
  const length = await pour(chunks, (bytes) => writeFully(descriptor, bytes));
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
  const [stream, line] = await requestSync(client, ['SYNC']);
  const end = MasterStream.endOf(line);
  const isMarked = typeof end === 'string';
  const amount = isMarked ? 'bytes of bulk transfer until EOF marker' : `${end} bytes`;
  output.warn(`SYNC sent to master, writing ${amount} to '${name}'`);
  const length = await (name === '-'
    ? pour(stream.snapshot(end), (bytes) => output.writeBytes(bytes))
    : saveAs(name, stream.snapshot(end)));
  output.warn(`Transfer finished with success${isMarked ? ` after ${length} bytes` : '.'}`);
}
