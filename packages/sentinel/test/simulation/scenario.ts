import assert from 'node:assert/strict';
import { injectFaults, type Simulation } from '@cinnabar/simulator';
import { Deployment, type Shape } from './deployment.ts';

const STORM_MS = 10_000;
const RECOVERY_LIMIT_MS = 60_000;

const SHAPES: readonly Shape[] = [
  { sentinelCount: 3, replicaCount: 2, replicasToAck: 1 },
  { sentinelCount: 3, replicaCount: 2, replicasToAck: 1, quorum: 1 },
  { sentinelCount: 3, replicaCount: 2, replicasToAck: 0 },
  { sentinelCount: 3, replicaCount: 3, replicasToAck: 2 },
  { sentinelCount: 5, replicaCount: 4, replicasToAck: 2 },
];

/**
 * Random faults, overlapping, some of them aimed at whoever is the master. There is never more than one leader in an
 * epoch, all agree once the faults stop, and under `min-replicas-to-ack` no acknowledged write is lost.
 */
export function storm(simulation: Simulation, planted: Partial<Shape> = {}): void {
  const { random } = simulation;
  const shape = { ...random.pick(SHAPES), ...planted };
  simulation.trace(JSON.stringify(shape));
  const deployment = new Deployment(simulation, shape);
  const { network, servers, ledger } = deployment;
  const masters = () => [...servers].filter(([, { disk }]) => disk.master === undefined).map(([name]) => name);

  if (random.chance(0.15)) {
    const host = network.hosts.get(masters()[0]!)!;
    simulation.trace(`FAULT ${host.name} restarts empty`);
    host.crash();
    deployment.wipe(host.name);
    simulation.runFor(random.between(0, 1500));
    host.start();
    // A second restart, from its new files, may come before any replica has seen the first.
    simulation.runFor(random.between(0, 250));
    if (random.chance(0.5)) {
      host.crash();
      host.start();
    }
  }
  injectFaults(network, { forMs: STORM_MS, meanGapMs: random.between(300, 1500), longestMs: 4000 });
  injectFaults(network, {
    forMs: STORM_MS,
    meanGapMs: 1500,
    longestMs: 4000,
    kinds: ['pause', 'restart'],
    victims: masters,
  });
  // The master goes on running, with some of its replicas and sentinels on its side.
  simulation.after(random.between(0, STORM_MS / 2), () => {
    const side = [...masters(), ...[...network.hosts.keys()].filter(() => random.chance(0.2))];
    simulation.trace(`FAULT partition of ${side.join(' ')}`);
    simulation.after(random.between(1000, STORM_MS / 2), network.partition(side));
  });
  simulation.runFor(STORM_MS);

  const lastInStorm = ledger.lastWrite;
  const hasRecovered = () => deployment.agreedMaster !== undefined && [...ledger.acknowledged].at(-1)! > lastInStorm;
  assert(simulation.runUntil(hasRecovered, RECOVERY_LIMIT_MS, 200), 'no agreement after the faults stopped');
  if (shape.replicasToAck > 0)
    assert.deepEqual(deployment.lostWrites(deployment.agreedMaster!), [], 'writes were lost');
}
