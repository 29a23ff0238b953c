/**
 * A scenario builds a `Network` of hosts that run the shipped state machines, lets `injectFaults` loose on it, and
 * asserts what must hold. One seed decides everything, so a failure replays exactly.
 *
 *   function scenario(simulation: Simulation) {
 *     const network = new Network<Message>(simulation);
 *     network.add('a', (host) => (link) => ({ received(message) { link.send(reply); }, closed() {} }));
 *     injectFaults(network, { forMs: 20_000, meanGapMs: 1000, longestMs: 3000 });
 *     simulation.runFor(20_000);
 *     assert(simulation.runUntil(allAgree, 60_000));
 *   }
 *
 * A file that calls `runFromCommandLine(scenario)` is run with `node scripts/run.mjs FILE --seeds 10000`.
 */
export { type Fault, injectFaults } from './faults.ts';
export { type Accept, Host, type Link, type LinkHandler, Network } from './network.ts';
export { Random } from './random.ts';
export { firstFailure, runFromCommandLine, type Scenario } from './seeds.ts';
export { Simulation } from './simulation.ts';
