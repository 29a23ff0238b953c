import type { Command } from '@cinnabar/test-e2e/standalone';
import { digits, measure, type Workload } from '../workload.ts';

const KEYS = 100_000;
const VALUE = 'v'.repeat(16);

/** Server CPU for each round of the commands that `roundOn` gives for a source of keys. */
function transaction(name: string, roundOn: (key: () => string) => Command[]): Workload {
  const key = () => `key:${digits(Math.floor(Math.random() * KEYS))}`;
  return measure({
    name,
    unit: 'ns',
    better: 'lower',
    target: 1.5,
    async run(server, { quick }) {
      const rounds = quick ? 30_000 : 200_000;
      const commands = Array.from({ length: rounds }, () => roundOn(key)).flat();
      const send = () => server.repeat(commands.length, (i) => commands[i]!);
      await send();
      return (await server.cpuNs(send)) / rounds;
    },
  });
}

export default [
  transaction('MULTI of 10 commands', (key) => [
    ['MULTI'],
    ...Array.from({ length: 10 }, (_, i) => (i % 2 === 0 ? ['SET', key(), VALUE] : ['GET', key()])),
    ['EXEC'],
  ]),
  transaction('WATCH, GET, MULTI, SET, EXEC', (key) => {
    const watched = key();
    return [['WATCH', watched], ['GET', watched], ['MULTI'], ['SET', watched, VALUE], ['EXEC']];
  }),
];
