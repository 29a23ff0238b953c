import { Random } from './random.ts';

interface Event {
  readonly atMs: number;
  /** Events of the same instant run in the order in which they were scheduled. */
  readonly order: number;
  readonly run: () => void;
}

const precedes = (a: Event, b: Event) => a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);

/** Virtual time: a queue of events, and the randomness that schedules them. */
export class Simulation {
  readonly random: Random;
  /** Far from zero, as a real clock is: protocols use 0 for "never". */
  nowMs = 1_000_000_000;
  private readonly startMs = this.nowMs;
  private readonly heap: Event[] = [];
  private scheduled = 0;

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
    const event = { atMs: this.nowMs + Math.max(0, delayMs), order: this.scheduled++, run };
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && precedes(event, heap[(at - 1) >> 1]!); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1]!;
    heap[at] = event;
  }

  runFor(durationMs: number): void {
    const endMs = this.nowMs + durationMs;
    while (this.heap.length > 0 && this.heap[0]!.atMs <= endMs) {
      const event = this.takeFirst();
      this.nowMs = event.atMs;
      event.run();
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

  private takeFirst(): Event {
    const { heap } = this;
    const first = heap[0]!;
    const last = heap.pop()!;
    if (last === first) return first;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1]!, heap[child]!)) child++;
      if (!precedes(heap[child]!, last)) break;
      heap[at] = heap[child]!;
      at = child;
    }
    heap[at] = last;
    return first;
  }
}
