import { runInNewContext } from 'node:vm';
import { type Clock, systemClock } from '@cinnabar/kernel';

/** From a realm of its own, since a test runner may have replaced this one's Date before loading any module. */
const realNow = /* @__PURE__ */ runInNewContext('Date.now') as () => number;

interface Timer {
  atMs: number;
  readonly callback: () => void;
  cancelWait: (() => void) | undefined;
}

/** The real time plus an offset, or a time that stands still, with timers that follow when it is moved. */
export class MovableClock implements Clock {
  private readonly frozenAtMs: number | undefined;
  private offsetMs = 0;
  private rewoundMs = 0;
  private readonly timers = new Set<Timer>();

  constructor(frozenAtMs?: number) {
    this.frozenAtMs = frozenAtMs;
  }

  now(): number {
    return (this.frozenAtMs ?? realNow()) + this.offsetMs;
  }

  steadyNow(): number {
    return (this.frozenAtMs ?? systemClock.steadyNow()) + this.offsetMs + this.rewoundMs;
  }

  nowMicros(): number {
    return this.now() * 1000 + (this.frozenAtMs === undefined ? systemClock.nowMicros() % 1000 : 0);
  }

  schedule(delayMs: number, callback: () => void): () => void {
    const timer: Timer = { atMs: this.now() + delayMs, callback, cancelWait: undefined };
    this.timers.add(timer);
    this.wait(timer);
    return () => void this.remove(timer);
  }

  /** Moves on in one step, then fires each timer that is due, earliest first. Those that they set wait their turn. */
  jump(ms: number): void {
    this.offsetMs += ms;
    for (const timer of [...this.timers].sort((a, b) => a.atMs - b.atMs)) {
      if (timer.atMs <= this.now()) this.fire(timer);
      else if (this.timers.has(timer)) this.wait(timer);
    }
  }

  /** Undoes every jump. Each timer keeps the time that it had left. */
  rewind(): void {
    for (const timer of this.timers) timer.atMs -= this.offsetMs;
    this.rewoundMs += this.offsetMs;
    this.offsetMs = 0;
  }

  /** Resolves once a running clock shows a later millisecond. */
  async tick(): Promise<void> {
    const startMs = this.now();
    while (this.frozenAtMs === undefined && this.now() === startMs) await sleep(1);
  }

  private wait(timer: Timer): void {
    const leftMs = timer.atMs - this.now();
    timer.cancelWait?.();
    if (this.frozenAtMs === undefined || leftMs <= 0)
      timer.cancelWait = systemClock.schedule(leftMs, () => this.fire(timer));
  }

  private fire(timer: Timer): void {
    if (this.remove(timer)) timer.callback();
  }

  private remove(timer: Timer): boolean {
    timer.cancelWait?.();
    return this.timers.delete(timer);
  }
}

/** Real time, whatever a test has done to the timers since this was imported. */
function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => systemClock.schedule(ms, resolve));
}
