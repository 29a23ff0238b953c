import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { LocalDeployment } from '@cinnabar/topology';
import type { Terminal } from '../terminal.ts';
import { ownFolder } from './layout.ts';

/** Runs the dashboard beside a deployment, passing on what it prints, and gives the function that stops it. */
export function startDashboard(terminal: Terminal, local: LocalDeployment, port: number): () => Promise<unknown> {
  const args = ['--port', String(port), '--dir', join(local.folder, 'dashboard'), local.entry];
  const child = spawn(process.execPath, [join(ownFolder(), 'cinnabar-dashboard'), ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface({ input: child.stdout }).on('line', (line) => terminal.line(line));
  // Before the deployment deletes the folder that it writes to.
  process.prependOnceListener('exit', () => child.kill('SIGKILL'));
  const closed = once(child, 'close');
  return () => {
    child.kill();
    return closed;
  };
}
