import { performance } from 'node:perf_hooks';
import * as timers from 'node:timers';

/** The only source of time in a server, so that a test can move it. */
export interface Clock {
  /** Whole milliseconds since the epoch. */
  now(): number;
  /** The same in microseconds, for the few things that show them. */
  nowMicros(): number;
  /** Starts as `now`, but does not follow when the system's time is set. For timeouts that must survive that. */
  steadyNow(): number;
  /** Calls `callback` once, `delayMs` from now. Returns a function that cancels it. */
  schedule(delayMs: number, callback: () => void): () => void;
}

// Taken at import, so that a host test which fakes timers does not stop the server.
const { setTimeout, clearTimeout, setImmediate } = timers;
const realNow = Date.now;
const realElapsed = performance.now.bind(performance);

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => realNow(),

  steadyNow: () => Math.floor(performance.timeOrigin + realElapsed()),

  nowMicros() {
    // The stopwatch has the precision, but does not follow when the system's time is set.
    const preciseMs = performance.timeOrigin + realElapsed();
    return Math.floor((Math.abs(preciseMs - realNow()) < 2 ? preciseMs : realNow()) * 1000);
  },

  schedule(delayMs, callback) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      const next = leftMs > LONGEST_TIMEOUT_MS ? () => wait(leftMs - LONGEST_TIMEOUT_MS) : callback;
      timer = setTimeout(next, Math.min(leftMs, LONGEST_TIMEOUT_MS));
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
};

/** A stopwatch in fractional milliseconds, for how long work takes. No clock moves it. */
export function stopwatchMs(): number {
  return realElapsed();
}

/** Calls `callback` once the event loop has handled the I/O that is ready. */
export function afterIo(callback: () => void): void {
  setImmediate(callback);
}
