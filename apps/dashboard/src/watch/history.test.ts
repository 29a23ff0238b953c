import { expect, test } from 'vitest';
import { History } from './history.ts';

const nodeWith = (commands) => [
  { address: 'a:1', role: 'master', health: 'ok', info: { total_commands_processed: String(commands) } },
];

test('history keeps a quarter of an hour of samples and a day of minutes', () => {
  const history = new History();
  for (let seconds = 0; seconds < 26 * 3600; seconds += 30) history.record(nodeWith(7 * seconds), seconds * 1000);
  expect([history.samples.seconds.length, history.samples.minutes.length]).toEqual([30, 1439]);
  expect(history.samples.minutes.at(-1).nodes['a:1'].operations).toBe(7);
});

test('a restarted node or a clock set back gives no negative rate and no disorder', () => {
  const history = new History();
  const looks = { 50: 900, 51: 1000, 52: 5 };
  for (const [seconds, commands] of Object.entries(looks)) history.record(nodeWith(commands), seconds * 1000);
  expect(history.samples.seconds.map(({ nodes }) => nodes['a:1'].operations)).toEqual([100, 0]);
  history.record(nodeWith(6), 10_000);
  history.record(nodeWith(9), 11_000);
  expect(history.samples.seconds).toMatchObject([{ time: 11_000, nodes: { 'a:1': { operations: 3 } } }]);
});
