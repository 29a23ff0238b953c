/**
 * Turns an accepted socket into one that reads into a shared buffer and is written through its descriptor, which
 * skips the allocations and queues of Node's streams. Node offers `onread` only to sockets that it did not accept, so
 * this moves the private `_handle` to a new socket. No other file touches Node's internals.
 */
import { Socket, type SocketConstructorOpts } from 'node:net';
import type { Block, BlockPool } from '@cinnabar/bytes';
import { Connection, type Endpoints } from './connection.ts';

interface Handle {
  /** On Windows it is -1, which is NO_DESCRIPTOR. */
  readonly fd: number;
  readonly writeQueueSize: number;
  /** The TCP handle under a TLS one. */
  readonly _parent?: Handle;
}

interface WithHandle {
  _handle: Handle | null;
}

/** `accepted` must come from a server with `pauseOnConnect`. */
export function adoptSocket(accepted: Socket, endpoints: Endpoints, readBlock: Block, pool: BlockPool): Connection {
  const donor = accepted as unknown as WithHandle;
  const handle = donor._handle!;
  // Destroying the emptied socket keeps the server's connection count right, without which it would never close.
  donor._handle = null;
  accepted.destroy();

  const { view, capacity } = readBlock;
  const callback = (length: number): void => connection.receiver?.receive(view, length, length === capacity);
  // Node sets the first three itself, but adding them to its copy of the options makes V8 11 build new classes each time.
  const options = {
    emitClose: false,
    autoDestroy: true,
    decodeStrings: false,
    handle,
    allowHalfOpen: true,
    onread: { buffer: readBlock.bytes, callback },
  };
  const connection = new Connection(new Socket(options as SocketConstructorOpts), endpoints, pool, handle.fd);
  return connection;
}

/** A connection over a socket that is being read as a stream already. Unless it is TLS, it is still written directly. */
export function wrapSocket(socket: Socket, endpoints: Endpoints, pool: BlockPool): Connection {
  return new Connection(
    socket,
    endpoints,
    pool,
    'encrypted' in socket ? undefined : (socket as unknown as WithHandle)._handle!.fd,
  );
}

/** What is left of the write in progress. Streams report only a write's end, which for a long reply may be minutes off. */
export function bytesInFlight({ stream }: Connection): number {
  const handle = (stream as unknown as Partial<WithHandle>)._handle;
  return (handle?._parent ?? handle)?.writeQueueSize ?? 0;
}
