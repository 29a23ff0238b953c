import { firstFailure, Simulation } from '@cinnabar/simulator';
import { describe, expect, test } from 'vitest';
import { startFailover } from '../src/protocol/failover.ts';
import { Deployment, DOWN_AFTER_MS } from './simulation/deployment.ts';
import { storm } from './simulation/scenario.ts';

const [MASTER, FIRST, SECOND] = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];

describe('random faults', () => {
  test('leave one leader to an epoch, agreement, and every acknowledged write', () => {
    expect(firstFailure(storm, 15)).toBeUndefined();
  });

  test.each([
    {
      name: 'a sentinel that votes twice',
      planted: { beforeVote: (group) => Object.assign(group, { vote: { leader: undefined, epoch: 0 } }), quorum: 1 },
      complaint: /both lead in epoch/,
    },
    {
      name: 'promotion without comparing replicas',
      planted: { hidesAcknowledging: true },
      complaint: /writes were lost/,
    },
  ])('catch $name, with a seed that replays', ({ planted, complaint }) => {
    const scenario = (simulation) => storm(simulation, planted);
    const { seed } = firstFailure(scenario, 300);
    expect(() => scenario(new Simulation(seed))).toThrow(complaint);
  });
});

function deploy(replicasToAck) {
  const simulation = new Simulation(1);
  const deployment = new Deployment(simulation, { sentinelCount: 3, replicaCount: 2, replicasToAck });
  const sentinels = [...deployment.sentinels.values()];
  simulation.runFor(5000);
  const named = () => new Set(sentinels.map(({ group }) => group.namedMaster.address.host));
  return {
    simulation,
    deployment,
    sentinels,
    named,
    host: (name) => deployment.network.hosts.get(name),
    failsOverWithin: (limitMs) => simulation.runUntil(() => !named().has(MASTER), limitMs, 5),
  };
}

describe.each([0, 1])('with min-replicas-to-ack %i', (replicasToAck) => {
  test.each([
    { name: 'killed', begin: 'crash', end: 'start', limitMs: 50 },
    { name: 'frozen', begin: 'pause', end: 'resume', limitMs: 150 },
  ])('a $name master is replaced without delay, and rejoins promptly', ({ begin, end, limitMs }) => {
    const { simulation, deployment, host, failsOverWithin } = deploy(replicasToAck);
    host(MASTER)[begin]();
    expect(failsOverWithin(DOWN_AFTER_MS - 100)).toBe(false);
    expect(failsOverWithin(100 + limitMs)).toBe(true);
    simulation.runFor(3000);
    host(MASTER)[end]();
    expect(simulation.runUntil(() => deployment.agreedMaster === FIRST, 500)).toBe(true);
  });

  test('a master that restarts empty is replaced before it would count as down', () => {
    const { simulation, deployment, host, failsOverWithin } = deploy(replicasToAck);
    host(MASTER).crash();
    deployment.wipe(MASTER);
    host(MASTER).start();
    expect(failsOverWithin(DOWN_AFTER_MS / 2)).toBe(true);
    expect(simulation.runUntil(() => deployment.agreedMaster === FIRST, 500)).toBe(true);
    expect(deployment.lostWrites(FIRST)).toEqual([]);
  });

  test('a sentinel that was left behind with the old master does not undo the failover', () => {
    const { simulation, deployment, named, host } = deploy(replicasToAck);
    const others = [host('192.0.2.102'), host('192.0.2.103')];
    const heal = deployment.network.partition([MASTER, '192.0.2.101']);
    simulation.runFor(3000);
    // It now sees two masters, and nobody tells it which is right.
    for (const other of others) other.crash();
    heal();
    simulation.runFor(1500);
    expect(named()).toContain(MASTER);
    expect(deployment.servers.get(FIRST).disk.master).toBeUndefined();
    for (const other of others) other.start();
    expect(simulation.runUntil(() => deployment.agreedMaster === FIRST, 10_000)).toBe(true);
    expect([...named()]).toEqual([FIRST]);
  });
});

test.each([
  { replicasToAck: 0, promoted: FIRST, why: 'its priority' },
  { replicasToAck: 1, promoted: SECOND, why: 'its data' },
])('with min-replicas-to-ack $replicasToAck a replica is chosen for $why', ({ replicasToAck, promoted }) => {
  const { simulation, deployment, host, named, failsOverWithin } = deploy(replicasToAck);
  deployment.network.cut((from, to) => from === MASTER && to === FIRST);
  simulation.runFor(1000);
  host(MASTER).crash();
  failsOverWithin(2000);
  expect([...named()]).toEqual([promoted]);
});

test.each([
  { name: 'it returns', end: ({ host }) => host(SECOND).start() },
  { name: 'an operator insists', end: ({ sentinels: [one] }) => one.handle(() => startFailover(one.group, true)) },
])('while a replica that may have acknowledged writes is away, there is no failover until $name', ({ end }) => {
  const parts = deploy(1);
  parts.host(SECOND).crash();
  parts.host(MASTER).crash();
  expect(parts.failsOverWithin(3500)).toBe(false);
  end(parts);
  expect(parts.failsOverWithin(1500)).toBe(true);
});

test('after a stall a sentinel takes nothing to be down until its TILT is over', () => {
  const { simulation, sentinels, host } = deploy(0);
  for (const name of ['192.0.2.102', '192.0.2.103', MASTER]) host(name).crash();
  host('192.0.2.101').pause();
  simulation.runFor(2500);
  host('192.0.2.101').resume();
  simulation.runFor(2900);
  expect(sentinels[0].group.master.isDown).toBe(false);
  simulation.runFor(200);
  expect(sentinels[0].group.master.isDown).toBe(true);
});
