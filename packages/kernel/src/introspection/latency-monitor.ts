import { stopwatchMs } from '../clock.ts';
import type { Kernel } from '../kernel.ts';
import { latencyMonitorThreshold } from './parameters.ts';

const MOST_SPIKES = 160;

interface Spike {
  /** Since the epoch. */
  readonly second: number;
  ms: number;
}

export interface LatencyEvent {
  /** Oldest first, and the worst of each second only. Never empty. */
  readonly spikes: Spike[];
  worstEverMs: number;
}

/** The times when something held the server up for `latency-monitor-threshold` or longer, by the name of the event. */
export class LatencyMonitor {
  readonly events = new Map<string, LatencyEvent>();
  /** Infinity while it is off. */
  thresholdMs = Infinity;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    const listen = kernel.dispatcher.executor.timed.switchable(({ command }, ms) => {
      if (ms >= this.thresholdMs) this.record(command.has('fast') ? 'fast-command' : 'command', ms);
    });
    kernel.config.watch(latencyMonitorThreshold, (ms) => {
      this.thresholdMs = ms || Infinity;
      listen(ms > 0);
    });
  }

  /** Does `work`, and records it if it was slow. While the monitor is off, no clock is read. */
  time<Result>(name: string, work: () => Result): Result {
    if (this.thresholdMs === Infinity) return work();
    const startedMs = stopwatchMs();
    const result = work();
    this.record(name, stopwatchMs() - startedMs);
    return result;
  }

  /** Does nothing below the threshold. Use Redis's name for the event where it has one, such as `aof-write`. */
  record(name: string, durationMs: number): void {
    if (durationMs < this.thresholdMs) return;
    const ms = Math.floor(durationMs);
    const second = Math.floor(this.kernel.clock.now() / 1000);
    const event = this.events.get(name) ?? { spikes: [], worstEverMs: 0 };
    const latest = event.spikes.at(-1);
    this.events.set(name, event);
    event.worstEverMs = Math.max(event.worstEverMs, ms);
    if (latest?.second === second) latest.ms = Math.max(latest.ms, ms);
    else if (event.spikes.push({ second, ms }) > MOST_SPIKES) event.spikes.shift();
  }
}
