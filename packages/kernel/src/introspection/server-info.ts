/** The parts of INFO that a data server has and a sentinel has not. Features that know more replace these values. */
import { performance } from 'node:perf_hooks';
import type { Kernel } from '../kernel.ts';
import { trackRate } from '../kernel-info.ts';

/** The event loop is the process's, so an embedded server reports its host's work too. */
function installEventLoopInfo(kernel: Kernel): void {
  // Node counts cycles from 20.18 on.
  const cycles = (): number => performance.nodeTiming.uvMetricsInfo?.loopCount ?? 0;
  const busyMicros = (): number => Math.round(performance.eventLoopUtilization().active * 1000);
  const cycleRate = trackRate(kernel, cycles);
  const busyRate = trackRate(kernel, busyMicros);
  kernel.info.add('Stats', () => ({
    eventloop_cycles: cycles(),
    eventloop_duration_sum: busyMicros(),
    eventloop_duration_cmd_sum: Math.round(kernel.commands.all().reduce((sum, { totalMs }) => sum + totalMs, 0) * 1000),
    instantaneous_eventloop_cycles_per_sec: Math.round(cycleRate()),
    instantaneous_eventloop_duration_usec: Math.round(busyRate() / (cycleRate() || 1)),
  }));
}

export function installServerInfo(kernel: Kernel): void {
  const { info } = kernel;
  installEventLoopInfo(kernel);
  // Nothing here forks, and dashboards chart these.
  info.add('Stats', () => ({ latest_fork_usec: 0, total_forks: 0 }));
  info.add('CPU', () => ({ used_cpu_sys_children: '0.000000', used_cpu_user_children: '0.000000' }));
  info.add('Cluster', () => ({ cluster_enabled: Number(kernel.mode === 'cluster') }));
}
