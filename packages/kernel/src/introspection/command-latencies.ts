import type { Command } from '../command/command.ts';
import type { Call } from '../dispatch/call.ts';
import type { Fields } from '../info.ts';
import type { Kernel } from '../kernel.ts';
import { Histogram } from './histogram.ts';
import { latencyPercentiles, latencyTracking } from './parameters.ts';

/** A histogram for each command that has run, for LATENCY HISTOGRAM and INFO latencystats. */
export class CommandLatencies {
  private readonly histograms = new Map<Command, Histogram>();
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    const listen = kernel.dispatcher.executor.timed.switchable((call, ms, weight) => this.record(call, ms, weight));
    this.kernel = kernel;
    kernel.config.watch(latencyTracking, listen);
    kernel.statisticsReset.add(() => this.histograms.clear());
    kernel.info.add('Latencystats', () => this.describe());
  }

  of(command: Command): Histogram | undefined {
    return this.histograms.get(command)?.catchUp(command.calls);
  }

  private record({ command }: Call, durationMs: number, weight: number): void {
    const histogram = this.histograms.get(command) ?? this.histograms.set(command, new Histogram()).get(command)!;
    histogram.record(durationMs, weight, command.calls);
  }

  private describe(): Fields {
    const { config } = this.kernel;
    const fields: Fields = {};
    if (!config.get(latencyTracking)) return fields;
    for (const command of this.histograms.keys()) {
      const histogram = this.of(command)!;
      fields[`latency_percentiles_usec_${command.name}`] = config
        .get(latencyPercentiles)
        .map((percentile) => `p${percentile}=${histogram.percentileMicros(percentile).toFixed(3)}`)
        .join(',');
    }
    return fields;
  }
}
