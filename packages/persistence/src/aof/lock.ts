/**
 * Keeps two servers from one AOF or nodes.conf. Node has no file locks, so the lock is a listening socket named after the files: the
 * OS frees it when its process ends, however that happens.
 */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { opendirSync, rmSync, statSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** These systems have names that leave no file behind. */
const NAMESPACES: Partial<Record<NodeJS.Platform, string>> = { linux: '\0', win32: '\\\\.\\pipe\\' };

/** Resolves with a function that releases the lock, or with undefined if someone else has it. */
export async function lock(folder: string, name: string): Promise<(() => void) | undefined> {
  const { dev, ino } = statSync(folder, { bigint: true });
  const identity = [dev, ino, name].join('/');
  const id = `cinnabar-aof-${createHash('sha256').update(identity).digest('hex').slice(0, 32)}`;
  const namespace = NAMESPACES[process.platform];
  const address = namespace === undefined ? join(tmpdir(), id) : namespace + id;
  if (namespace === undefined && !(await isAnswered(address))) rmSync(address, { force: true });
  const server: Server = createServer((socket) => socket.destroy()).unref();
  // While it is open, no new folder can be given its inode, even if it is deleted.
  const handle = opendirSync(folder);
  try {
    await once(server.listen({ path: address, exclusive: true }), 'listening');
  } catch (error) {
    handle.closeSync();
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
  return () => {
    server.close();
    handle.closeSync();
  };
}

function isAnswered(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
