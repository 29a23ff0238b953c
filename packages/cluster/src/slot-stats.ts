import { SLOT_COUNT } from '@cinnabar/bytes';
import { type Call, type Kernel, stopwatchMs } from '@cinnabar/kernel';
import { slotStatsEnabled } from './parameters.ts';

const METRICS = { cpu: ['cpu-usec'], net: ['network-bytes-in', 'network-bytes-out'], mem: [] };

/** The time and the traffic of clients' commands, by slot, while `cluster-slot-stats-enabled` asks for them. */
export class SlotStats {
  isOn = false;
  /** By the names that CLUSTER SLOT-STATS gives them. */
  totals = new Map<string, Float64Array>();
  private call: Call | undefined;
  private slot = 0;
  private startedMs = 0;
  private outputStart = 0;

  constructor({ config, statisticsReset }: Kernel) {
    config.watch(slotStatsEnabled, (figures) => {
      const metrics = figures.flatMap((figure) => METRICS[figure]);
      this.totals = new Map(metrics.map((name) => [name, this.totals.get(name) ?? new Float64Array(SLOT_COUNT)]));
      this.isOn = metrics.length > 0;
    });
    statisticsReset.add(() => {
      for (const totals of this.totals.values()) totals.fill(0);
    });
  }

  begin(call: Call, slot: number): void {
    this.slot = slot;
    this.add('network-bytes-in', call.args.frameEnd - call.args.frameStart);
    // A command that is only queued has no end of its own, and one that blocks spends its time waiting.
    const isQueued = call.client.transaction !== undefined && !call.command.has('never_queued');
    this.call = isQueued || call.command.has('blocking') ? undefined : call;
    this.outputStart = call.client.output.writer.length;
    this.startedMs = stopwatchMs();
  }

  end(call: Call): void {
    if (call !== this.call) return;
    this.call = undefined;
    this.add('cpu-usec', (stopwatchMs() - this.startedMs) * 1000);
    this.add('network-bytes-out', Math.max(0, call.client.output.writer.length - this.outputStart));
  }

  private add(metric: string, amount: number): void {
    const totals = this.totals.get(metric);
    if (totals !== undefined) totals[this.slot]! += amount;
  }
}
