/**
 * Node cannot fork, so `daemonize yes` runs the same command again in a session of its own. The first process waits
 * for the daemon's report, which lets a script rely on its exit code.
 */
import { once } from 'node:events';

/** Set in the daemon's environment, so that it does not start another. */
const MARKER = 'CINNABAR_DAEMON';

interface Report {
  readonly failure?: string | undefined;
}

export function isDaemon(): boolean {
  return process.env[MARKER] !== undefined && process.send !== undefined;
}

/** Resolves once the daemon is ready, or with the reason why it is not. `stdin` is a byte string to pass on to it. */
export async function startDaemon(stdin = ''): Promise<string | undefined> {
  const { spawn } = await import('node:child_process');
  const daemon = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, [MARKER]: 'yes' },
  });
  // A daemon that dies before it reads its input is reported below.
  daemon.stdin!.on('error', () => {}).end(stdin, 'latin1');
  return Promise.race([
    once(daemon, 'message').then(([report]) => (report as Report).failure),
    once(daemon, 'close').then(([code, signal]) => `The server ended before it was ready (${signal ?? code})`),
  ]);
}

/** Tells the process that started this daemon how the start went. It may have been interrupted, and be gone. */
export function reportToParent(report: Report): Promise<void> {
  return new Promise((resolve) => process.send!(report, undefined, {}, () => resolve()));
}
