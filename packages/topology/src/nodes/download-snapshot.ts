import { MasterStream } from '@cinnabar/net';
import type { Address } from './address.ts';
import { type Connections, NodeError } from './connections.ts';

const SILENCE_MS = 60_000;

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
      const stream = new MasterStream(socket);
      yield* stream.snapshot(MasterStream.endOf(await stream.line()));
    } catch (error) {
      throw new NodeError(address, error as Error);
    } finally {
      socket.destroy();
    }
  }
  return connections.apart(SILENCE_MS, (own) => consume(download(own)));
}
