import { commandGroup, type Feature, type Fields, kernelFeature, pubSubFeature, tlsFeature } from '@cinnabar/kernel';
import { configurationCommands } from './commands/configure.ts';
import { inspectionCommands } from './commands/inspect.ts';
import { kernelCommands } from './commands/kernel-commands.ts';
import { operationCommands } from './commands/operate.ts';
import { sentinelLines } from './directives.ts';
import { SentinelDriver } from './driver.ts';
import { FAILURE_POINTS } from './protocol/context.ts';
import type { Group } from './protocol/group.ts';

const container = commandGroup('sentinel')({
  name: 'sentinel',
  summary: 'Inspects and controls the watching of masters.',
  arity: -2,
  flags: ['admin'],
});

function summarise({ name, master, replicas, peers, agreedDownSinceMs, context }: Group): string {
  const status = agreedDownSinceMs !== undefined ? 'odown' : master.isDown ? 'sdown' : 'ok';
  const address = context.names.words(master.address).join(':');
  return `name=${name},status=${status},address=${address},slaves=${replicas.length},sentinels=${peers.length + 1}`;
}

function infoFields({ machine, scripts }: SentinelDriver, nowMs: number): Fields {
  const { groups, tiltedSinceMs, simulatedFailures } = machine.context;
  const failureBits = FAILURE_POINTS.map((point, bit) => Number(simulatedFailures.has(point)) << bit);
  return {
    sentinel_masters: groups.size,
    sentinel_tilt: Number(tiltedSinceMs !== undefined),
    sentinel_tilt_since_seconds: tiltedSinceMs === undefined ? -1 : Math.floor((nowMs - tiltedSinceMs) / 1000),
    sentinel_total_tilt: machine.tiltCount,
    sentinel_running_scripts: scripts.runningCount,
    sentinel_scripts_queue_length: scripts.jobs.size,
    sentinel_simulate_failure_flags: failureBits.reduce((all, bit) => all | bit),
    ...Object.fromEntries([...groups.values()].map((group, i) => [`master${i}`, summarise(group)])),
  };
}

const sentinelFeature: Feature = {
  // It is of no use unless other machines can reach it.
  defaults: { port: 26379, 'protected-mode': false },
  commands: [container, ...inspectionCommands, ...operationCommands, ...configurationCommands],
  parameters: [sentinelLines],
  install(kernel) {
    kernel.mode = 'sentinel';
    const driver = kernel.provide(new SentinelDriver(kernel));
    kernel.info.add('Sentinel', () => infoFields(driver, driver.now()));
  },
};

/**
 * What a sentinel is made of. As in Redis, its file may hold any setting of a data server, so it is told the features
 * of one. With no file it keeps its state in memory, and takes its lines as `settings: { sentinel: ['monitor ...'] }`.
 */
export function sentinelFeatures(serverFeatures: readonly Feature[]): Feature[] {
  return [
    { ...kernelFeature, commands: kernelCommands },
    tlsFeature,
    { ...pubSubFeature, commands: [] },
    { parameters: serverFeatures.flatMap((feature) => feature.parameters ?? []) },
    sentinelFeature,
  ];
}
