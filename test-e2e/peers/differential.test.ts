import { expect, test } from 'vitest';
import { launch } from '../support/index.ts';
import { GROUP_NAMES } from './differential/catalogue.ts';
import { SERVER_ARGS } from './differential/pair.ts';
import { runDifferential } from './differential/run.ts';

async function differences(groups: string[], commands: number, ourArgs: string[] = []) {
  const ours = await launch({ args: [...SERVER_ARGS, ...ourArgs] });
  const theirs = await launch({ implementation: 'redis', args: SERVER_ARGS });
  const found: string[] = [];
  const options = { seed: 1, commands, groups, maxDifferences: 1 };
  const { oracleFailures } = await runDifferential({ ours, theirs }, options, (text) => found.push(text));
  expect(oracleFailures).toBe(0);
  return found.join('\n');
}

test('random commands get the replies, and leave the data, that they do in Redis', { timeout: 300_000 }, async () => {
  expect(await differences(GROUP_NAMES, 100_000)).toBe('');
});

test('a planted difference is found, and shrunk to a command or two', async () => {
  const found = await differences(['generic'], 20_000, ['--databases', '3']);
  expect(found).toMatch(/^Seed 1.*\n( {2}.*\n){1,2}ours: .*\nRedis: .*DB index is out of range/);
});
