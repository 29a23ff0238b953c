import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { decodeUtf8 } from '@cinnabar/bytes';
import { dir } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import type { Timing } from './protocol/settings.ts';

const MOST_QUEUED = 256;
const MOST_RUNNING = 16;
const MOST_ATTEMPTS = 10;
/** A script that ends with this, or by a signal, is tried again. */
const RETRY_CODE = 1;
const CANNOT_START_CODE = 2;

interface Job {
  /** Byte strings. No shell sees them. */
  readonly argv: readonly string[];
  attempts: number;
  /** When it started, or when it may. */
  startMs: number;
  child: ChildProcess | undefined;
}

/** Runs the notification and reconfiguration scripts, in order and a few at a time. */
export class Scripts {
  readonly jobs = new Set<Job>();

  constructor(
    private readonly kernel: Kernel,
    private readonly timing: Timing,
    private readonly report: (type: string, text: string) => void,
  ) {
    kernel.lifecycle.stopping.add(() => {
      for (const { child } of this.jobs) child?.unref();
    });
  }

  get runningCount(): number {
    return [...this.jobs].filter(({ child }) => child !== undefined).length;
  }

  add(argv: readonly string[]): void {
    const { jobs } = this;
    if (jobs.size === MOST_QUEUED) jobs.delete([...jobs].find(({ child }) => child === undefined)!);
    jobs.add({ argv, attempts: 0, startMs: 0, child: undefined });
    this.startLater(0);
  }

  /** Starting a process takes milliseconds, so each gets a turn of its own, behind the failover's messages. */
  private startLater(delayMs: number): void {
    const { kernel } = this;
    kernel.after(delayMs, () => {
      const job = [...this.jobs].find(({ child, startMs }) => child === undefined && startMs <= kernel.nowMs);
      if (job !== undefined && this.runningCount < MOST_RUNNING) this.start(job);
    });
  }

  private start(job: Job): void {
    const { kernel } = this;
    const [path, ...args] = job.argv.map((word) => decodeUtf8(word).replaceAll('\0', ''));
    job.attempts++;
    job.startMs = kernel.nowMs;
    try {
      job.child = spawn(kernel.config.resolvePath(path!), args, { cwd: kernel.config.get(dir), stdio: 'inherit' });
    } catch {
      // Some failures, such as arguments that are too long, are thrown instead of emitted.
      return this.end(job, CANNOT_START_CODE, 0);
    }
    const { child } = job;
    const cancelTimeout = kernel.after(this.timing['script-max-runtime'], () => {
      this.report('-script-timeout', `${job.argv[0]} ${child.pid}`);
      child.kill('SIGKILL');
    });
    child.on('error', () => {});
    child.on('close', (code, signal) =>
      kernel.guard(() => {
        cancelTimeout();
        kernel.readClock();
        this.end(job, (code ?? 0) < 0 ? CANNOT_START_CODE : (code ?? 0), signal ? constants.signals[signal] : 0);
      }),
    );
  }

  private end(job: Job, code: number, signal: number): void {
    job.child = undefined;
    this.startLater(0);
    if ((signal !== 0 || code === RETRY_CODE) && job.attempts < MOST_ATTEMPTS) {
      const delayMs = this.timing['script-retry-delay'] * 2 ** (job.attempts - 1);
      job.startMs = this.kernel.nowMs + delayMs;
      // A timer may fire just before the clock shows that it is due.
      return this.startLater(delayMs + 2);
    }
    this.jobs.delete(job);
    if (signal !== 0 || code !== 0) this.report('-script-error', `${job.argv[0]} ${signal} ${code}`);
  }
}
