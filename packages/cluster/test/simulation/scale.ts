// node scripts/run.mjs packages/cluster/test/simulation/scale.ts NODES [STORMS]
// At 1,000 nodes, give node --max-old-space-size=8000.
// Forms a cluster of that size, kills a master, and prints the simulated times and the bus's traffic. Then runs storms.
import assert from 'node:assert';
import { Simulation } from '@cinnabar/simulator';
import { Deployment } from './deployment.ts';
import { storm } from './scenario.ts';

const NODE_TIMEOUT_MS = 15_000;
const [size = 100, stormCount = 0] = process.argv.slice(2).map(Number);
const simulation = new Simulation(1);
const deployment = new Deployment(simulation, { nodeTimeoutMs: NODE_TIMEOUT_MS });
deployment.hasDisks = false;
console.log(`${size} nodes agree ${deployment.form(Math.ceil(size / 2), Math.floor(size / 2))} ms after their MEETs`);
console.log(`Each has sent ${(deployment.traffic.bytes / size / 1000).toFixed(0)} kB by then`);

const killedMs = simulation.nowMs;
deployment.nodes[1].host.crash();
deployment.traffic = { messages: 0, bytes: 0 };
simulation.runFor(NODE_TIMEOUT_MS);
const { messages, bytes } = deployment.traffic;
const perNodeAndSecond = (total) => (total / size / (NODE_TIMEOUT_MS / 1000)).toFixed(1);
console.log(`Each sends ${perNodeAndSecond(messages)} messages and ${perNodeAndSecond(bytes / 1000)} kB a second`);

assert(simulation.runUntil(() => deployment.winners.size > 0, NODE_TIMEOUT_MS, 1));
console.log(`A killed master is replaced ${simulation.nowMs - killedMs - NODE_TIMEOUT_MS} ms after the node timeout`);
deployment.settle(NODE_TIMEOUT_MS, 5);
console.log(`All agree ${simulation.nowMs - killedMs - NODE_TIMEOUT_MS} ms after the node timeout`);

for (let seed = 1; seed <= stormCount; seed++) storm(new Simulation(seed), { size });
if (stormCount > 0) console.log(`${stormCount} storms passed`);
