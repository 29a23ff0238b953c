import { expect, test } from 'vitest';
import { launch } from '../support/index.ts';

/** Settings that differ between any two servers, and those whose default we have changed on purpose. */
const DIFFERENT = ['port', 'dir', 'client-output-buffer-limit', 'repl-diskless-sync-delay'];

async function settingsOf(implementation) {
  const client = await (await launch({ implementation })).connect();
  const words = await client.call('CONFIG', 'GET', '*');
  const pairs = words.flatMap((word, at) => (at % 2 === 0 ? [[word, words[at + 1]]] : []));
  return Object.fromEntries(pairs.map(([name, value]) => [name, DIFFERENT.includes(name) ? 'any' : value]));
}

test('every setting of Redis is known, with the same default', async () => {
  expect(await settingsOf('cinnabar')).toMatchObject(await settingsOf('redis'));
});
