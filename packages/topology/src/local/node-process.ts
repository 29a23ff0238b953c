import { type ChildProcess, spawn } from 'node:child_process';
import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Address, addressOf } from '../nodes/address.ts';
import type { Connections } from '../nodes/connections.ts';
import { type Operation, TopologyError, waitFor } from '../operation.ts';

export const HOST = '127.0.0.1';

const CONFIG_FILE = 'redis.conf';
const LOG_FILE = 'redis.log';
const LOG_TAIL_LINES = 8;

/** A server or sentinel in a process of its own. Its configuration, log and data are in `folder`. */
export class NodeProcess {
  readonly address: Address;
  /** Whether it keeps an earlier run's configuration, which records who is master now. */
  readonly isResumed: boolean;
  /** Resolves when the process last started has ended. */
  exited: Promise<void> = Promise.resolve();
  private child: ChildProcess | undefined;

  constructor(
    private readonly program: string,
    readonly port: number,
    readonly folder: string,
    config: readonly string[],
  ) {
    this.address = addressOf(HOST, port);
    mkdirSync(folder, { recursive: true });
    this.isResumed = existsSync(join(folder, CONFIG_FILE));
    if (!this.isResumed) this.configure([`port ${port}`, `bind ${HOST}`, ...config]);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get logPath(): string {
    return join(this.folder, LOG_FILE);
  }

  /** Adds lines for the next start. */
  configure(lines: readonly string[]): void {
    appendFileSync(join(this.folder, CONFIG_FILE), `${lines.join('\n')}\n`);
  }

  async start(connections: Connections, operation: Operation = {}): Promise<void> {
    this.spawn();
    // The process id tells ours from another server that has the port.
    const isSettled = async () =>
      this.child === undefined || (await connections.info(this.address, 'server')).process_id === String(this.pid);
    await waitFor(`${this.address} to start`, isSettled, operation);
    if (this.child !== undefined) return;
    const tail = readFileSync(this.logPath, 'utf8').trimEnd().split('\n').slice(-LOG_TAIL_LINES);
    throw new TopologyError([`The node at ${this.address} ended as it started:`, ...tail].join('\n  '));
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  stop(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    this.signal(signal);
    this.signal('SIGCONT');
    return this.exited;
  }

  /** Deletes its keys, and keeps its identity. */
  deleteData(): void {
    const data = readdirSync(this.folder).filter((name) => !/\.(conf|log)$/.test(name));
    for (const name of data) rmSync(join(this.folder, name), { recursive: true });
  }

  private spawn(): void {
    const log = openSync(this.logPath, 'a');
    const child = spawn(this.program, [join(this.folder, CONFIG_FILE)], {
      cwd: this.folder,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    this.child = child;
    child.on('error', (error) => appendFileSync(this.logPath, `${error.message}\n`));
    this.exited = new Promise((resolve) => {
      child.once('close', () => {
        this.child = undefined;
        resolve();
      });
    });
  }
}
