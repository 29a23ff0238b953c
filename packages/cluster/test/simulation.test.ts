import { firstFailure, Simulation } from '@cinnabar/simulator';
import { describe, expect, test } from 'vitest';
import { Deployment } from './simulation/deployment.ts';
import { either, singleFaults, storm } from './simulation/scenario.ts';

const TIMEOUT_MS = 1000;

function deploy(masterCount, replicaCount, settings) {
  const simulation = new Simulation(1);
  const deployment = new Deployment(simulation, { nodeTimeoutMs: TIMEOUT_MS, ...settings });
  const formedMs = deployment.form(masterCount, replicaCount);
  simulation.runFor(200);
  const winnersWithin = (limitMs) => {
    simulation.runFor(limitMs);
    return [...deployment.winners.values()].sort();
  };
  return { simulation, deployment, nodes: deployment.nodes, formedMs, winnersWithin };
}

describe('random faults', () => {
  test('leave one winner to a shard and epoch, one owner to a slot, and every write that was promised', () => {
    expect(firstFailure(either, 6)).toBeUndefined();
  });

  test('catch a voter that votes twice', () => {
    const beforeReceiving = (node, link, message) => {
      if (message.type !== 'auth-req') return;
      node.handle((machine) => machine.receive(link, message));
      node.view.lastVoteEpoch = 0;
    };
    expect(firstFailure((simulation) => storm(simulation, { beforeReceiving }), 20).error.message).toMatch(/two votes/);
  });

  test('catch an election that does not compare replicas', () => {
    const scenario = (simulation) => singleFaults(simulation, { hidesAcknowledging: true });
    expect(firstFailure(scenario, 100).error.message).toMatch(/writes were lost/);
  });
});

test('new nodes agree without waiting for a heartbeat', () => {
  expect(deploy(3, 3, { nodeTimeoutMs: 15_000 }).formedMs).toBeLessThan(150);
});

test('a role that is heard out of order is put right without waiting for a heartbeat', () => {
  const { simulation, nodes } = deploy(3, 1, { nodeTimeoutMs: 15_000 });
  const replica = nodes[1].view.find(nodes[3].view.myself.id);
  const from = { ...nodes[3].machine.header(), masterId: undefined, configEpoch: 4, slots: [] };
  const otherLink = replica.roleLink === replica.link ? replica.inboundLink : replica.link;
  nodes[1].handle(({ ownership }) => ownership.hear(replica, otherLink, from, false));
  simulation.runFor(10);
  expect(replica.master?.id).toBe(nodes[0].view.myself.id);
});

test("every node lists a master's replicas in the same order", () => {
  const orders = deploy(1, 5).nodes.map(({ view }) => view.owners[0].replicas.map(({ id }) => id).join());
  expect(new Set(orders).size).toBe(1);
});

test('masters that are killed together are each replaced just after the timeout', () => {
  const { nodes, winnersWithin } = deploy(5, 5);
  for (const { host } of nodes.slice(0, 2)) host.crash();
  expect(winnersWithin(TIMEOUT_MS)).toEqual([]);
  expect(winnersWithin(60)).toEqual(['n5', 'n6']);
});

test('the replica with the most data wins', () => {
  const { simulation, deployment, nodes, winnersWithin } = deploy(3, 6);
  const [behind, ahead] = [nodes[3], nodes[6]].sort((a, b) => (a.view.myself.id < b.view.myself.id ? -1 : 1));
  deployment.network.cut((from, to) => from === 'n0' && to === behind.name);
  simulation.runFor(400);
  nodes[0].host.crash();
  expect(winnersWithin(TIMEOUT_MS + 100)).toEqual([ahead.name]);
});

test('under min-replicas-to-ack, nobody is elected while a replica that may have more is away', () => {
  const { nodes, winnersWithin } = deploy(3, 6, { replicasToAck: 1 });
  for (const index of [0, 3]) nodes[index].host.crash();
  expect(winnersWithin(4 * TIMEOUT_MS)).toEqual([]);
  nodes[3].host.start();
  expect(winnersWithin(1500)).toHaveLength(1);
});

test('a master that restarts empty is replaced before it would count as failed', () => {
  const { deployment, nodes, winnersWithin } = deploy(3, 3);
  deployment.wipe(nodes[0]);
  expect(winnersWithin(100)).toEqual(['n3']);
});

test('a replica that slept through the loss of its link knows that its data is too old', () => {
  const { simulation, nodes, winnersWithin } = deploy(3, 3, { oldestDataMs: 2000 });
  nodes[3].host.pause();
  nodes[3].isLinkUp = false;
  nodes[0].host.crash();
  simulation.runFor(4000);
  nodes[3].host.resume();
  expect(winnersWithin(2 * TIMEOUT_MS)).toEqual([]);
});

test("a slot that arrives as its source is replaced is not taken back by the source's successor", () => {
  const { deployment, nodes, winnersWithin } = deploy(3, 3);
  const heal = deployment.network.partition(['n1']);
  nodes[1].handle(({ view, ownership }) => {
    view.importing.set(0, view.owners[0]);
    ownership.handOver(0, view.myself);
  });
  nodes[3].view.currentEpoch += 5;
  nodes[3].handle(({ manualFailover }) => manualFailover.start('orderly'));
  expect(winnersWithin(200)).toEqual(['n3']);
  heal();
  deployment.settle(5 * TIMEOUT_MS);
  expect([deployment.ownerOf(0).name, deployment.ownerOf(1).name]).toEqual(['n1', 'n3']);
});

test('a node that is importing a slot follows the failover of its source', () => {
  const { simulation, deployment, nodes } = deploy(3, 3);
  nodes[1].handle(({ view }) => view.importing.set(0, view.owners[0]));
  nodes[3].handle(({ manualFailover }) => manualFailover.start('force'));
  simulation.runFor(200);
  deployment.settle(TIMEOUT_MS);
  expect(nodes[1].view.importing.get(0).id).toBe(nodes[3].view.myself.id);
});

test('a master that hears of its own failure has its writes held', () => {
  const { machine, view } = deploy(3, 3).nodes[0];
  const actions = machine.step(machine.nowMs, () => machine.failures.hearVerdict(view.nodes[1], view.myself.id));
  expect(actions).toContainEqual({ kind: 'doubt' });
});

test('a minority stops serving, and elects nobody', () => {
  const { deployment, nodes, winnersWithin } = deploy(3, 3);
  deployment.network.partition(['n0', 'n4']);
  expect(winnersWithin(3 * TIMEOUT_MS)).toEqual(['n3']);
  expect(nodes.map(({ machine }) => machine.availability.isUp)).toEqual([false, true, true, true, false, true]);
});

test('a node that was stalled suspects nobody for it', () => {
  const { simulation, nodes } = deploy(3, 0);
  nodes[0].handle(({ gossip, view }) => view.nodes.map((node) => gossip.ping(node)));
  nodes[0].host.pause();
  simulation.runFor(3 * TIMEOUT_MS);
  nodes[0].handle((machine) => machine.tick());
  expect(nodes[0].view.unreachable).toEqual([]);
});

test('one spare replica moves to a master that has lost its own', () => {
  const { simulation, nodes } = deploy(2, 4);
  for (const index of [3, 5]) nodes[index].host.crash();
  simulation.runFor(7000);
  expect([nodes[2].following, nodes[4].following].sort()).toEqual(['n0', 'n1']);
});

test('a node that one member forgets is forgotten by all', () => {
  const { simulation, nodes } = deploy(3, 1);
  nodes[1].handle(({ membership, view }) => membership.forget(view.find(nodes[3].view.myself.id)));
  simulation.runFor(2 * TIMEOUT_MS);
  expect(nodes.slice(0, 3).map(({ view }) => view.nodes.length)).toEqual([3, 3, 3]);
});
