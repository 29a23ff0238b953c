import { expect, test } from 'vitest';
import { firstFailure, injectFaults, Network, Simulation } from './index.ts';

function echoPair(simulation = new Simulation(1)) {
  const network = new Network(simulation);
  network.maxDelayMs = 20;
  const server = network.add('server', () => (link) => ({ received: (message) => link.send(message), closed() {} }));
  const client = network.add('client', () => () => ({ received() {}, closed() {} }));
  const heard = [];
  const dial = () =>
    client.connect('server', {
      opened: () => heard.push('opened'),
      received: (message) => heard.push(message),
      closed: () => heard.push('closed'),
    });
  return { simulation, network, server, client, heard, dial };
}

test.each([
  { name: 'a partition', begin: ({ network }) => network.partition(['server']) },
  {
    name: 'a pause',
    begin({ server }) {
      server.pause();
      return () => server.resume();
    },
  },
])('messages wait out $name, and keep their order', ({ begin }) => {
  const pair = echoPair();
  const link = pair.dial();
  pair.simulation.runFor(100);
  const end = begin(pair);
  for (const message of [1, 2, 3, 4, 5]) link.send(message);
  pair.simulation.runFor(1000);
  expect(pair.heard).toEqual(['opened']);
  end();
  pair.simulation.runFor(100);
  expect(pair.heard).toEqual(['opened', 1, 2, 3, 4, 5]);
});

test('a crash closes links, forgets timers and refuses connections until the restart', () => {
  const { simulation, server, heard, dial } = echoPair();
  dial();
  server.after(150, () => heard.push('timer'));
  for (const step of [() => server.crash(), dial, () => server.start(), dial]) {
    simulation.runFor(100);
    step();
  }
  simulation.runFor(100);
  expect(heard).toEqual(['opened', 'closed', 'closed', 'opened']);
});

test('a lost message breaks its link', () => {
  const { simulation, network, heard, dial } = echoPair();
  const link = dial();
  simulation.runFor(100);
  network.lossRate = 1;
  link.send(1);
  network.lossRate = 0;
  link.send(2);
  simulation.runFor(100);
  expect(heard).toEqual(['opened', 'closed']);
});

test('a process that crashed hears nothing more, even on a link that had just broken', () => {
  const { simulation, network, client, heard, dial } = echoPair();
  const link = dial();
  simulation.runFor(100);
  link.send(1);
  network.lossRate = 1;
  link.send(2);
  network.lossRate = 0;
  client.crash();
  simulation.runFor(100);
  expect(heard).toEqual(['opened']);
});

test('a seed decides the whole run, and every fault ends', () => {
  function story(seed) {
    const lines = [];
    const { simulation, network, server, client } = echoPair(new Simulation(seed, (line) => lines.push(line)));
    injectFaults(network, { forMs: 5000, meanGapMs: 100, longestMs: 1000 });
    simulation.runFor(5000);
    expect([server.isRunning, client.isRunning, network.lossRate, network.maxDelayMs]).toEqual([true, true, 0, 20]);
    return lines;
  }
  expect(story(7)).toEqual(story(7));
  expect(story(7)).not.toEqual(story(8));
});

test('the search names a seed that fails again', () => {
  const scenario = ({ random }) => expect(random.between(1, 10)).not.toBe(3);
  const { seed } = firstFailure(scenario, 100);
  expect(() => scenario(new Simulation(seed))).toThrow();
});
