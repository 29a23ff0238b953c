import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '@cinnabar/topology/ports';
import { type Argument, Client } from './client.ts';
import { eventually } from './eventually.ts';
import { executable, type Implementation } from './executables.ts';
import { toWire } from './reply.ts';

export type LaunchOptions = {
  /** Ours, unless a peer is named. */
  implementation?: Implementation;
  /** `redis-server`, unless another of the implementation's programs is named. */
  program?: string;
  /** A path to run in place of the above. */
  path?: string;
  /** These follow `--port N --bind 127.0.0.1`, and so override them. */
  args?: readonly Argument[];
  /** The text of a redis.conf to start from. */
  config?: string;
  /** Files to put in the working folder first, by name. */
  files?: Record<string, string | Buffer>;
  env?: NodeJS.ProcessEnv;
  /** A command that executes the server in its own process, such as `['taskset', '-c', '0']`. */
  wrapper?: readonly string[];
  /** Wait for this in the log, and not for a reply to PING: for a server with no plain TCP port, or one still loading. */
  readyWhenLogged?: RegExp;
};

type Exit = { code: number | null; signal: NodeJS.Signals | null };

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;

/** A server in a process of its own, with a port and a temporary working folder that it keeps across restarts. */
export class ServerProcess {
  readonly host = HOST;
  readonly dir = mkdtempSync(join(tmpdir(), 'cinnabar-'));
  /** Standard output and error since the last start. */
  log = '';
  /** Resolves when the process last started has ended. */
  exited!: Promise<Exit>;
  private child!: ChildProcess;
  private running = false;
  private readonly clients = new Set<Client>();

  private constructor(
    readonly port: number,
    private readonly options: LaunchOptions,
  ) {}

  /** Starts a server and waits until it is ready. If it ends instead, rejects with its log. */
  static async launch(options: LaunchOptions = {}): Promise<ServerProcess> {
    const path = options.path ?? executable(options.implementation ?? 'cinnabar', options.program);
    const server = new ServerProcess(await freePort(), { ...options, path });
    try {
      if (options.config !== undefined) writeFileSync(server.file('redis.conf'), options.config);
      for (const [name, content] of Object.entries(options.files ?? {})) writeFileSync(server.file(name), content);
      await server.start();
      return server;
    } catch (error) {
      await server.dispose();
      throw error;
    }
  }

  get pid(): number {
    return this.child.pid!;
  }

  /** The path of a file in the working folder. */
  file(name: string): string {
    return join(this.dir, name);
  }

  /** A figure of /proc/PID/status: by default resident memory; `VmHWM` is its peak, and `VmSize` all that is mapped. */
  memoryBytes(field: 'VmRSS' | 'VmHWM' | 'VmSize' = 'VmRSS'): number {
    const status = readFileSync(`/proc/${this.pid}/status`, 'utf8');
    return 1024 * Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)![1]);
  }

  /** A new client, which is closed with the server. */
  async connect({ protocol = 2 }: { protocol?: 2 | 3 } = {}): Promise<Client> {
    const client = await Client.connect({ host: HOST, port: this.port });
    this.clients.add(client);
    void client.closed.then(() => this.clients.delete(client));
    if (protocol === 3) await client.call('HELLO', 3);
    return client;
  }

  /** Starts the process again after it has ended, with other `args` if they are given. */
  async start(args = this.options.args ?? []): Promise<void> {
    const { path, config, wrapper = [], env } = this.options;
    const configFile = config === undefined ? [] : [this.file('redis.conf')];
    const [file, ...rest] = [...wrapper, path!, ...configFile, '--port', this.port, '--bind', HOST, ...args];
    this.watch(spawn(String(file), rest.map(String), { cwd: this.dir, env: { ...process.env, ...env } }));
    await eventually(() => !this.running || this.isReady(), START_TIMEOUT_MS).catch((cause) => {
      throw new Error(`${path} did not become ready:\n${this.log}`, { cause });
    });
    if (!this.running) throw new Error(`${path} ended with code ${this.child.exitCode}:\n${this.log}`);
  }

  /** Sends a signal that does not end the process, such as SIGSTOP or SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Sends a signal and waits for the process to end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.signal(signal);
    return this.exited;
  }

  async restart(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    await this.kill(signal);
    await this.start();
  }

  async dispose(): Promise<void> {
    for (const client of this.clients) client.close();
    if (this.running) await this.kill();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  private watch(child: ChildProcess): void {
    const record = (text: string) => {
      this.log += text;
    };
    const killOrphan = () => child.kill('SIGKILL');
    this.child = child;
    this.running = true;
    this.log = '';
    child.on('error', (error) => record(error.message));
    child.stdout!.setEncoding('utf8').on('data', record);
    child.stderr!.setEncoding('utf8').on('data', record);
    process.setMaxListeners(0).once('exit', killOrphan);
    this.exited = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        this.running = false;
        process.off('exit', killOrphan);
        resolve({ code, signal });
      });
    });
  }

  private async isReady(): Promise<boolean> {
    if (this.options.readyWhenLogged) return this.options.readyWhenLogged.test(this.log);
    const client = await Client.connect({ host: HOST, port: this.port });
    try {
      return !toWire(await client.send('PING')).startsWith('-LOADING');
    } finally {
      client.socket.end();
      // Once the server has closed its side too, it no longer counts this client.
      await client.closed;
    }
  }
}
