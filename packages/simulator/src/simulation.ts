import { Random } from './random.ts';

/** Virtual time: a queue of events, and the randomness that schedules them. */
export class Simulation {
  readonly random: Random;
  /** Far from zero, as a real clock is: protocols use 0 for "never". */
  nowMs = 1_000_000_000;
  private readonly startMs = this.nowMs;
  /** The events of each instant, which run in the order in which they were scheduled. */
  private readonly events = new Map<number, (() => void)[]>();
  /** The instants that have events, the latest first. There are few, however many events there are. */
  private readonly instants: number[] = [];

  constructor(
    seed: number,
    private readonly print?: (line: string) => void,
  ) {
    this.random = new Random(seed);
  }

  /** Adds a line to the story that a replay prints. */
  trace(line: string): void {
    this.print?.(`${String(this.nowMs - this.startMs).padStart(7)} ${line}`);
  }

  after(delayMs: number, run: () => void): void {
    const { events, instants } = this;
    const atMs = this.nowMs + Math.max(0, delayMs);
    if (events.get(atMs)?.push(run)) return;
    events.set(atMs, [run]);
    let at = instants.length;
    for (; at > 0 && instants[at - 1]! < atMs; at--) instants[at] = instants[at - 1]!;
    instants[at] = atMs;
  }

  runFor(durationMs: number): void {
    const { events, instants } = this;
    const endMs = this.nowMs + durationMs;
    while (instants.length > 0 && instants.at(-1)! <= endMs) {
      this.nowMs = instants.pop()!;
      for (const run of events.get(this.nowMs)!) run();
      events.delete(this.nowMs);
    }
    this.nowMs = endMs;
  }

  /** Says whether `condition` came to hold within the limit. */
  runUntil(condition: () => boolean, limitMs: number, checkEveryMs = 50): boolean {
    const endMs = this.nowMs + limitMs;
    while (!condition()) {
      if (this.nowMs >= endMs) return false;
      this.runFor(checkEveryMs);
    }
    return true;
  }
}
