import type { Feature } from '../kernel.ts';
import { CommandLatencies } from './command-latencies.ts';
import { latencyCommands } from './latency-commands.ts';
import { LatencyMonitor } from './latency-monitor.ts';
import { Monitors, monitorCommand } from './monitor.ts';
import { introspectionParameters } from './parameters.ts';
import { installServerInfo } from './server-info.ts';
import { SlowLog, slowLogCommands } from './slow-log.ts';

/** MONITOR, SLOWLOG and LATENCY. A later feature reports its own delays with `kernel.get(LatencyMonitor).record`. */
export const introspectionFeature: Feature = {
  commands: [monitorCommand, ...slowLogCommands, ...latencyCommands],
  parameters: introspectionParameters,
  install(kernel) {
    for (const Service of [Monitors, SlowLog, LatencyMonitor, CommandLatencies]) kernel.provide(new Service(kernel));
    installServerInfo(kernel);
  },
};
