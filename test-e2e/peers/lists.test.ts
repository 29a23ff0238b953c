import { expect, test } from 'vitest';
import { launch } from '../support/index.ts';

const numbered = (count) => Array.from({ length: count }, (_, i) => (i % 2 ? `element ${i}` : (i - 99) ** 3));
/** Around the lengths at which an element's tag or trailer widens. */
const awkward = [0, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379].map((length) => 'x'.repeat(length));
const LISTS = { short: numbered(200), long: numbered(20_000), awkward };
const SETTINGS = [[], ['--list-compress-depth', 1], ['--list-max-listpack-size', -5], ['--list-max-listpack-size', 3]];

async function stateOf(client, key) {
  const [digest, encoding] = [
    ['DEBUG', 'DIGEST-VALUE'],
    ['OBJECT', 'ENCODING'],
  ].map((words) => client.call(...words, key));
  // A rank below zero walks backwards, by the trailers.
  return Promise.all([digest, encoding, client.call('LPOS', key, '', 'RANK', -1)]);
}

test.each(['redis', 'valkey'].flatMap((peer) => SETTINGS.map((settings) => [peer, settings])))(
  'lists go to %s and back by DUMP and RESTORE, under %j',
  async (peer, settings) => {
    const args = ['--enable-debug-command', 'yes', ...settings];
    const [ours, theirs] = await Promise.all(
      ['cinnabar', peer].map(async (implementation) => (await launch({ implementation, args })).connect()),
    );
    for (const [key, elements] of Object.entries(LISTS)) {
      for (const client of [ours, theirs]) await client.call('RPUSH', key, ...elements);
      const expected = await stateOf(theirs, key);
      expect(await stateOf(ours, key)).toEqual(expected);
      for (const [from, to] of [
        [ours, theirs],
        [theirs, ours],
      ]) {
        expect(await to.call('RESTORE', 'copy', 0, (await from.send('DUMP', key)).bytes, 'REPLACE')).toBe('OK');
        expect(await stateOf(to, 'copy')).toEqual(expected);
      }
    }
  },
);
