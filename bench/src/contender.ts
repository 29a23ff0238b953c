import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type Command, type LaunchOptions, ServerProcess } from '@cinnabar/test-e2e/standalone';
import type { Cores } from './cores.ts';
import { type Load, type LoadReport, redisBenchmark } from './redis-benchmark.ts';

type StartOptions = Pick<LaunchOptions, 'args' | 'files' | 'path'> & {
  /** `load` keeps a supporting server, such as a measured master's replica, off the measured core. */
  core?: keyof Cores;
  /** It outlives the workload; see `keep`. */
  isKept?: boolean;
};

/** One of the implementations being compared. */
export class Contender {
  private readonly processes: ServerProcess[] = [];
  private readonly keptProcesses: ServerProcess[] = [];
  private readonly kept = new Map<unknown, Promise<unknown>>();

  constructor(
    readonly name: string,
    readonly role: 'ours' | 'peer' | 'extra',
    private readonly path: string,
    private readonly cores: Cores,
  ) {}

  /** Starts a server, with persistence off unless `args` turn it on. It is stopped when its measure ends. */
  async start({
    args = [],
    files,
    path = this.path,
    core = 'server',
    isKept,
  }: StartOptions = {}): Promise<BenchServer> {
    const process = await ServerProcess.launch({
      path,
      args: ['--save', '', ...args],
      files,
      wrapper: ['taskset', '--cpu-list', String(this.cores[core])],
    });
    (isKept ? this.keptProcesses : this.processes).push(process);
    return new BenchServer(process, await process.connect());
  }

  /** What `make` gave the first time, for workloads that share a server. */
  keep<T>(make: (contender: Contender) => Promise<T>): Promise<T> {
    if (!this.kept.has(make)) this.kept.set(make, make(this));
    return this.kept.get(make) as Promise<T>;
  }

  async stopKept(): Promise<void> {
    this.kept.clear();
    await Promise.all(this.keptProcesses.splice(0).map((process) => process.dispose()));
  }

  /** The program that lies beside its server, by Redis's name for it. */
  tool(name: string): string {
    return this.path.replace(/-server$/, name.slice('redis'.length));
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.processes.splice(0).map((process) => process.dispose()));
  }
}

const FILL_BATCH_COMMANDS = 2000;
const FILL_BATCH_BYTES = 1_000_000;

export class BenchServer {
  /** Where `load` goes, if not to the plain port. */
  loadPort: number | undefined;

  constructor(
    readonly process: ServerProcess,
    readonly client: Client,
  ) {}

  /** Runs `command(0)` to `command(count - 1)`, pipelined. Fails on an error reply. */
  async repeat(count: number, command: (i: number) => Command): Promise<void> {
    let previous: Promise<void> | undefined;
    for (let i = 0; i < count; ) {
      const batch = [command(i++)];
      const size = Math.min(FILL_BATCH_COMMANDS, FILL_BATCH_BYTES / batch[0]!.join().length);
      while (i < count && batch.length < size) batch.push(command(i++));
      // The server works on one batch while the next is being made.
      const current = this.runBatch(batch);
      current.catch(() => {});
      await previous;
      previous = current;
    }
    await previous;
  }

  /** Sends `requests` commands with redis-benchmark. */
  load(load: Load, requests: number): Promise<LoadReport> {
    return redisBenchmark(this.loadPort ?? this.process.port, load, requests);
  }

  /** The CPU time that the server's threads spend, in user and kernel mode, while `work` runs. */
  async cpuNs(work: () => Promise<unknown>): Promise<number> {
    const before = this.totalCpuNs();
    await work();
    return this.totalCpuNs() - before;
  }

  /** Whether any of its threads is at work, rather than waiting. */
  isRunning(): boolean {
    const tasks = `/proc/${this.process.pid}/task`;
    return readdirSync(tasks).some((thread) => /\) R /.test(readFileSync(`${tasks}/${thread}/stat`, 'utf8')));
  }

  /** Resident memory, after a rest in which the server can give back what it no longer needs. */
  async restingBytes(restMs = 500): Promise<number> {
    await sleep(restMs);
    return this.process.memoryBytes();
  }

  private async runBatch(batch: Command[]): Promise<void> {
    for (const reply of await this.client.pipeline(batch)) {
      if (reply.type === 'error') throw new Error(reply.bytes.toString());
    }
  }

  /** What all threads but the main one have spent so far. In Node, that is mostly compiling. */
  backgroundCpuNs(): number {
    return this.totalCpuNs() - this.threadNs(String(this.process.pid));
  }

  private totalCpuNs(): number {
    return readdirSync(`/proc/${this.process.pid}/task`).reduce((sum, thread) => sum + this.threadNs(thread), 0);
  }

  /** schedstat counts nanoseconds, where stat counts ticks of 10 ms. */
  private threadNs(thread: string): number {
    return Number.parseInt(readFileSync(`/proc/${this.process.pid}/task/${thread}/schedstat`, 'utf8'), 10);
  }
}
