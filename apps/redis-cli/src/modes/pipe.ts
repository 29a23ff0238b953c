/** --pipe: sends standard input as it is, without waiting for replies, and counts them. */
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { withoutByteOrderMark } from '@cinnabar/bytes';
import { type Context, connect } from '../connect.ts';
import { Failure } from '../failure.ts';
import { textOf } from '../format.ts';
import { openStandardInput } from '../standard-input.ts';

const READ_INTERVAL_MS = 25;

/**
 * Lets replies gather between reads, until the signal. A server whose client reads each batch as it comes spends
 * a few percent of its time on waking it, and on small packets.
 */
async function readInBursts(socket: Socket, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    socket.pause();
    await sleep(READ_INTERVAL_MS, undefined, { signal }).catch(() => {});
    socket.resume();
    for (let bytesRead = -1; bytesRead < socket.bytesRead; ) {
      ({ bytesRead } = socket);
      // The first may come before the event loop has looked at the socket.
      await nextTurn();
      await nextTurn();
    }
  }
}

export async function pipe(context: Context): Promise<void> {
  const { options, output } = context;
  // The input is not parsed, so the only way to know the last reply is to ask for an echo of something unique.
  const marker = `end-of-pipe:${Math.random()}`;
  let replies = 0;
  let errors = 0;
  let finish!: (isComplete: boolean) => void;
  const finished = new Promise<boolean>((resolve) => (finish = resolve));
  const client = await connect(context, (reply) => {
    if (reply.type === 'bulk' && reply.end - reply.start === marker.length && textOf(reply) === marker)
      return finish(true);
    if (reply.type !== 'push') replies++;
    if (reply.type !== 'error') return;
    errors++;
    output.warn(textOf(reply));
  });

  const transfer = async (): Promise<boolean> => {
    const { socket } = client;
    const input = openStandardInput();
    const sending = new AbortController();
    void readInBursts(socket, sending.signal);
    input.once('data', (start: Buffer) => {
      socket.write(withoutByteOrderMark(start.toString('latin1')), 'latin1');
      input.pipe(socket, { end: false });
    });
    await once(input, 'end');
    sending.abort();
    // The line break ends an inline command that lacks one.
    socket.write('\r\n');
    client.write(['ECHO', marker]);
    output.line('All data transferred. Waiting for the last reply...');
    socket.setTimeout(options.pipeTimeoutSeconds * 1000, () => finish(false));
    return finished;
  };
  const outcome = await Promise.race([transfer(), client.closed]);
  if (outcome instanceof Error) throw outcome;
  if (outcome) output.line('Last reply received from server.');
  else {
    output.warn(`No replies for ${options.pipeTimeoutSeconds} seconds: exiting.`);
    errors++;
  }
  output.line(`errors: ${errors}, replies: ${replies}`);
  if (errors > 0) throw new Failure();
}
