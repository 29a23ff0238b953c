import type { Socket } from 'node:net';
import { ServerError } from '@cinnabar/resp';
import type { Address } from './address.ts';
import { type Connections, NodeError } from './connections.ts';

const SILENCE_MS = 60_000;

/** After any number of newlines comes `$<length>`, or `$EOF:<mark>` for a snapshot that ends with that mark. */
async function* readSnapshot(socket: Socket): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  let mark: Buffer | undefined;
  let remaining = Number.POSITIVE_INFINITY;
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk]);
    if (mark === undefined) {
      const end = held.indexOf('\r\n');
      if (end < 0) continue;
      const header = held.toString('latin1', 0, end).trimStart();
      if (!header.startsWith('$')) throw new ServerError(header.slice(1));
      mark = Buffer.from(header.startsWith('$EOF:') ? header.slice('$EOF:'.length) : '', 'latin1');
      if (mark.length === 0) remaining = Number(header.slice(1));
      held = held.subarray(end + 2);
    }
    const ready = held.subarray(0, Math.min(remaining, Math.max(0, held.length - mark.length)));
    held = held.subarray(ready.length);
    remaining -= ready.length;
    yield ready;
    if (mark.length > 0 ? held.equals(mark) : remaining === 0) return;
  }
  throw new Error('The connection closed before the end of the snapshot');
}

/** Gives `consume` the bytes of a server's RDB, which it gets as a replica would. */
export function downloadSnapshot(
  connections: Connections,
  address: Address,
  consume: (bytes: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  async function* download(own: Connections): AsyncGenerator<Buffer> {
    const client = await own.client(address);
    const { socket } = client;
    try {
      // A server that refuses either of these still sends a snapshot.
      await client.send(['REPLCONF', 'capa', 'eof']);
      await client.sendLast(['REPLCONF', 'rdb-only', '1']);
      socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error(`Timed out after ${SILENCE_MS} ms`)));
      socket.write('SYNC\r\n');
      yield* readSnapshot(socket);
    } catch (error) {
      throw new NodeError(address, error as Error);
    } finally {
      socket.destroy();
    }
  }
  return connections.apart(SILENCE_MS, (own) => consume(download(own)));
}
