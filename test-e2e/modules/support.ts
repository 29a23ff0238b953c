import { pathToFileURL } from 'node:url';
import { createClient } from 'redis';
import { expect, onTestFinished } from 'vitest';
import { projectRoot } from '../support/executables.ts';
import { eventually, launch } from '../support/index.ts';
import type { LaunchOptions, ServerProcess } from '../support/server-process.ts';

export const library = pathToFileURL(`${projectRoot}/dist/index.js`).href;
export const DEBUGGABLE = ['--enable-debug-command', 'yes', '--repl-diskless-sync-delay', 0];

/** A node-redis client, on a server that has been emptied for this test. */
export async function nodeRedis({ port }: { port: number }, RESP: 2 | 3 = 3) {
  const client = createClient({ socket: { host: '127.0.0.1', port, reconnectStrategy: false }, RESP });
  await client.connect();
  await client.flushAll();
  onTestFinished(() => client.destroy());
  return client;
}

/** Starts a replica, and returns a function that waits until it holds just what its master does. */
export async function replicate(master: ServerProcess, options: LaunchOptions = {}) {
  const replica = await launch({
    ...options,
    args: [...(options.args ?? []), '--replicaof', master.host, master.port],
  });
  const [ours, theirs] = [await master.connect(), await replica.connect()];
  const caughtUp = () =>
    eventually(async () => {
      expect((await theirs.info('replication')).master_link_status).toBe('up');
      expect(await theirs.call('DEBUG', 'DIGEST')).toBe(await ours.call('DEBUG', 'DIGEST'));
    });
  await caughtUp();
  return { client: theirs, caughtUp };
}
