import { countSlots, slotsIn } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAddress } from '../nodes/address.ts';
import { findProblems } from './check.ts';
import { planCluster, shareHost } from './plan-cluster.ts';
import { planRebalance, planReshard } from './plan-moves.ts';
import { allSlots, rangesOf } from './slots.ts';
import { parseView } from './view.ts';

const seeded = { seed: 7, numRuns: 10 };

/** Masters m0, m1... that agree on who has which slots. */
function clusterOf(slotsByMaster) {
  const nodes = slotsByMaster.map((slots, at) => ({
    id: `m${at}`,
    address: `10.0.0.1:${7000 + at}`,
    flags: ['master'],
    slots: rangesOf(slots),
    migrating: new Map(),
    importing: new Map(),
  }));
  return {
    entry: nodes[0].address,
    members: nodes.map((node) => ({ ...node, view: { myself: node, nodes } })),
    absentees: [],
  };
}

function cutAt(...cuts) {
  const bounds = [0, ...cuts.sort((a, b) => a - b), 16384];
  return clusterOf(bounds.slice(1).map((end, at) => allSlots().slice(bounds[at], end)));
}

function after(cluster, moves) {
  const owned = new Map(cluster.members.map((member) => [member, new Set(slotsIn(member.slots))]));
  for (const { source, target, slots } of moves) {
    for (const slot of slots) if (owned.get(source).delete(slot)) owned.get(target).add(slot);
  }
  return clusterOf([...owned.values()].map((slots) => [...slots]));
}

const sizes = ({ members }) => members.map(({ slots }) => countSlots(slots));

test('six nodes get the slots that the tutorials show', () => {
  const addresses = [0, 1, 2, 3, 4, 5].map((at) => `127.0.0.1:700${at}`);
  expect(planCluster(addresses, 1)).toEqual([
    { master: addresses[0], slots: [0, 5460], replicas: [addresses[3]] },
    { master: addresses[1], slots: [5461, 10922], replicas: [addresses[4]] },
    { master: addresses[2], slots: [10923, 16383], replicas: [addresses[5]] },
  ]);
});

test('a plan uses every node and slot once, with no replica needlessly beside its master', () => {
  const hosts = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 9, maxLength: 20 });
  const holds = (hostNumbers, replicasEach) => {
    const addresses = hostNumbers.map((host, at) => `10.0.0.${host}:${7000 + at}`);
    const shards = planCluster(addresses, replicasEach);
    expect(shards.flatMap(({ master, replicas }) => [master, ...replicas]).sort()).toEqual(addresses.sort());
    expect(rangesOf(slotsIn(shards.map(({ slots }) => slots)))).toEqual([[0, 16383]]);
    const pairs = shards.flatMap(({ master, replicas }) => replicas.map((replica) => [master, replica]));
    // A host that fills more places than there are pairs must fill both places of some.
    const places = (host) => pairs.flat().filter((address) => shareHost(address, host)).length;
    const unavoidable = Math.max(0, ...addresses.map((address) => places(address) - pairs.length));
    expect(pairs.filter(([master, replica]) => shareHost(master, replica))).toHaveLength(unavoidable);
  };
  fc.assert(fc.property(hosts, fc.integer({ min: 1, max: 2 }), holds), { ...seeded, numRuns: 100 });
});

test('a rebalance reaches the weighted shares with the fewest moves, and then has nothing to do', () => {
  const masters = fc.array(fc.tuple(fc.nat(16384), fc.nat(4)), { minLength: 1, maxLength: 6 });
  const holds = (others) => {
    const cluster = cutAt(...others.map(([cut]) => cut));
    const weightList = [1, ...others.map(([, weight]) => weight)];
    const request = {
      weights: Object.fromEntries(weightList.map((weight, at) => [`m${at}`, weight])),
      thresholdPercent: 0,
    };
    const moves = planRebalance(cluster, request);
    const balanced = after(cluster, moves);
    const total = weightList.reduce((a, b) => a + b);
    for (const [at, size] of sizes(balanced).entries())
      expect(Math.abs(size - (16384 * weightList[at]) / total)).toBeLessThan(1);
    expect(moves.filter(({ source }) => moves.some(({ target }) => target === source))).toEqual([]);
    expect(findProblems(balanced)).toEqual([]);
    expect(planRebalance(balanced, request)).toEqual([]);
  };
  fc.assert(fc.property(masters, holds), seeded);
});

test('a rebalance leaves alone empty masters, and a cluster within the threshold', () => {
  expect(planRebalance(cutAt(8100, 16384))).toEqual([]);
  const cluster = cutAt(8100, 16384);
  expect(sizes(after(cluster, planRebalance(cluster, { useEmptyMasters: true })))).toEqual([5461, 5462, 5461]);
});

test('a reshard takes exactly the number asked, in proportion', () => {
  const cluster = cutAt(9000, 12000);
  expect(sizes(after(cluster, planReshard(cluster, { from: 'all', to: 'm2', slotCount: 1001 })))).toEqual([
    8249, 2750, 5385,
  ]);
});

test.each([
  [{ from: ['m0'], to: 'm0', slotCount: 1 }, 'both source and target'],
  [{ from: ['m0', 'm0'], to: 'm1', slotCount: 101 }, 'the sources have 100'],
  [{ from: 'all', to: 'm', slotCount: 1 }, "More than one node is known as 'm'"],
  [{ from: 'all', to: '', slotCount: 1 }, 'No node is known'],
  [{ from: 'all', to: 'm1', slotCount: Number.NaN }, 'Cannot move'],
])('the reshard %j is refused', (request, message) => {
  expect(() => planReshard(cutAt(100), request)).toThrow(message);
});

test('CLUSTER NODES is read in its old and new forms', () => {
  const { myself, nodes } = parseView(
    'aa :7000@17000,host.example,tls-port=0 myself,master - 0 0 3 connected 0-10 12 [12->-bb] [99-<-bb]\n' +
      'bb ::1:7001 slave,fail aa 0 0 3 disconnected\n' +
      'cc 10.0.0.3:7002@17002 handshake - 0 0 0 connected\n',
    'localhost:7000',
  );
  expect(myself).toMatchObject({ address: 'localhost:7000', busPort: 17000, configEpoch: 3 });
  expect([slotsIn(myself.slots).length, ...myself.migrating, ...myself.importing]).toEqual([
    12,
    [12, 'bb'],
    [99, 'bb'],
  ]);
  expect(nodes.slice(1)).toMatchObject([{ address: '[::1]:7001', masterId: 'aa', flags: ['slave', 'fail'] }]);
});

test.each(['7000', 'host', 'host:0', 'host:65536', ':7000', 'redis://host:7000', 'host:70x'])(
  '%s is not an address',
  (text) => {
    expect(() => parseAddress(text)).toThrow('is not an address');
  },
);
