import { afterIo, stopwatchMs } from './clock.ts';
import type { Kernel } from './kernel.ts';

const SHORTEST_SLICE_MS = 1;
const LONGEST_SLICE_MS = 25;
/** While turns are long, a slice is this share of one. Otherwise slow commands would starve expiry and snapshots. */
const SHARE_OF_TURN = 1 / 3;
/** Turns are averaged over about so many, or the slice after a lone stall would make that stall longer. */
const AVERAGED_TURNS = 8;

/**
 * Long work, cut into steps of some microseconds. Commands run between steps, so a job may keep no pointer across a
 * `yield` unless it owns what it points to. A job that yields a promise sleeps until that settles.
 */
export type Job = Iterator<Promise<unknown> | void, void>;

interface RunningJob {
  readonly job: Job;
  readonly finished: () => void;
}

/** Runs jobs in turn, usually for a millisecond in each turn of the event loop, and never during a suspended command. */
export class Background {
  private readonly kernel: Kernel;
  private readonly runnable: RunningJob[] = [];
  private isScheduled = false;
  private scheduledMs = 0;
  private usualTurnMs = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** Resolves when the job has returned. If the server stops first, it never does. */
  start(job: Job): Promise<void> {
    return new Promise((finished) => this.enqueue({ job, finished }));
  }

  wake(): void {
    if (this.isScheduled || this.runnable.length === 0) return;
    this.isScheduled = true;
    this.scheduledMs = stopwatchMs();
    afterIo(() => this.kernel.guard(() => this.runSlice()));
  }

  private enqueue(running: RunningJob): void {
    this.runnable.push(running);
    this.wake();
  }

  private runSlice(): void {
    const { dispatcher } = this.kernel;
    this.isScheduled = false;
    // A job that started another has scheduled this slice, and both may have ended in their own.
    if (dispatcher.suspension !== undefined || this.runnable.length === 0) return;
    dispatcher.currentClient = undefined;
    this.kernel.readClock();
    const startMs = stopwatchMs();
    this.usualTurnMs += (startMs - this.scheduledMs - this.usualTurnMs) / AVERAGED_TURNS;
    const shareMs = this.usualTurnMs * SHARE_OF_TURN;
    const endMs = startMs + Math.min(Math.max(shareMs, SHORTEST_SLICE_MS), LONGEST_SLICE_MS);
    do {
      this.step(this.runnable.shift()!);
      dispatcher.settle();
    } while (this.runnable.length > 0 && stopwatchMs() < endMs);
    this.wake();
  }

  private step(running: RunningJob): void {
    const { done, value } = running.job.next();
    const resume = (): void => this.enqueue(running);
    if (done) running.finished();
    else if (value instanceof Promise) value.then(resume, resume);
    else this.runnable.push(running);
  }
}
