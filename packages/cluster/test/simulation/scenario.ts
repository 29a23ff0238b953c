import assert from 'node:assert';
import { injectFaults } from '@cinnabar/simulator';
import { Deployment } from './deployment.ts';

const STORM_MS = 8000;
const SETTLE_MS = 60_000;

/** Overlapping faults of every kind, and operators' failovers among them. Afterwards all must agree. */
export function storm(simulation, { size = simulation.random.between(6, 12), beforeReceiving } = {}) {
  const { random } = simulation;
  const masterCount = random.between(3, Math.floor(size / 2));
  const deployment = new Deployment(simulation, {
    nodeTimeoutMs: random.pick([500, 1000]),
    replicasToAck: random.pick([0, 0, 1]),
  });
  deployment.beforeReceiving = beforeReceiving;
  deployment.form(masterCount, size - masterCount, { setsEpochs: random.chance(0.7) });
  injectFaults(deployment.network, { forMs: STORM_MS, meanGapMs: random.between(200, 1000), longestMs: 4000 });
  for (let left = random.between(0, 3); left > 0; left--) {
    simulation.after(random.between(0, STORM_MS), () => {
      const node = random.pick(deployment.nodes);
      if (!node.host.isRunning || node.view.myself.master === undefined) return;
      node.handle(({ manualFailover }) => manualFailover.start(random.pick(['orderly', 'force'])));
    });
  }
  simulation.runFor(STORM_MS);
  deployment.settle(SETTLE_MS);
}

/** Under `min-replicas-to-ack 1`, one fault at a time loses no acknowledged write, whatever the fault. */
export function singleFaults(simulation, { hidesAcknowledging = false } = {}) {
  const { random } = simulation;
  const deployment = new Deployment(simulation, {
    nodeTimeoutMs: 500,
    replicasToAck: 1,
    allowsReplicaMigration: false,
  });
  const { network, nodes } = deployment;
  deployment.form(3, 3 * random.between(1, 3));
  if (hidesAcknowledging) for (const { machine } of nodes) machine.settings = { ...machine.settings, replicasToAck: 0 };
  const faults = {
    kill: ({ host }) => {
      host.crash();
      return () => host.start();
    },
    pause: ({ host }) => {
      host.pause();
      return () => host.resume();
    },
    wipe: (node) => deployment.wipe(node),
    partition: ({ name }) =>
      network.partition([name, ...nodes.filter(() => random.chance(0.25)).map((node) => node.name)]),
    cutFromMasters: ({ name }) => {
      const others = nodes.filter((node) => node.name !== name && node.view.myself.isVoter).map((node) => node.name);
      return network.cut(
        (from, to) => (from === name && others.includes(to)) || (to === name && others.includes(from)),
      );
    },
  };
  for (let round = 0; round < 2; round++) {
    simulation.runFor(random.between(50, 500));
    const kind = random.pick(Object.keys(faults));
    const master = deployment.ownerOf(random.between(0, 16383));
    simulation.trace(`FAULT ${kind} of ${master.name}`);
    const undo = faults[kind](master);
    simulation.runFor(random.between(1, 2500));
    simulation.trace('OVER');
    undo?.();
    deployment.settle(SETTLE_MS);
  }
  assert.equal(deployment.lostWriteCount, 0, 'acknowledged writes were lost');
}

export function either(simulation) {
  return simulation.random.chance(0.7) ? storm(simulation) : singleFaults(simulation);
}
