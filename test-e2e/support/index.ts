/**
 * The harness of the end-to-end tests. What it starts or creates is gone when the test ends.
 *
 *     const server = await launch({ args: ['--maxmemory', '10mb'] });
 *     const client = await server.connect({ protocol: 3 });
 *     expect(await client.call('INCR', 'n')).toBe(1);
 *     expect(await client.wire('GET', 'missing')).toBe('_\r\n');
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFailed, onTestFinished } from 'vitest';
import { type LaunchOptions, ServerProcess } from './server-process.ts';

export * from './standalone.ts';

const LOG_TAIL_LENGTH = 4000;

/** Starts a server for the running test, and shows its log if the test fails. */
export async function launch(options?: LaunchOptions): Promise<ServerProcess> {
  const launching = ServerProcess.launch(options);
  // Registered before the wait, so that a test that fails meanwhile leaves no process behind.
  onTestFinished(async () => (await launching.catch(() => undefined))?.dispose());
  const server = await launching;
  onTestFailed(() => console.error(`Log of the server on port ${server.port}:\n${server.log.slice(-LOG_TAIL_LENGTH)}`));
  return server;
}

/** Starts a server that all tests of a file share. Await it at the top of the file. */
export async function launchForFile(options?: LaunchOptions): Promise<ServerProcess> {
  const server = await ServerProcess.launch(options);
  afterAll(() => server.dispose());
  return server;
}

/** An empty folder for the running test. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'cinnabar-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
