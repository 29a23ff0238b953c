import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Argument } from './client.ts';

type RunOptions = { cwd?: string; env?: NodeJS.ProcessEnv; input?: string | Buffer; timeoutMs?: number };
type Outcome = { code: number | null; stdout: string; stderr: string };

/** Runs a program to its end, whatever its exit code. `env` adds to this process's environment. */
export async function run(file: string, args: readonly Argument[], options: RunOptions = {}): Promise<Outcome> {
  const { cwd, env, input, timeoutMs = 60_000 } = options;
  const child = spawn(file, args.map(String), {
    cwd,
    env: { ...process.env, ...env },
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  // A program may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}
