import { readFileSync } from 'node:fs';
import * as kernel from '@cinnabar/kernel';
import * as keyspace from '@cinnabar/keyspace';
import * as structures from '@cinnabar/structures';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const manual = readFileSync(new URL('../../../docs/architecture.md', import.meta.url), 'utf8');

test('the command that docs/architecture.md adds works, and is propagated', async () => {
  const body = /```ts\n(.*?)```/s
    .exec(manual)[1]
    .replace(/import (.*) from '@cinnabar\/(.*)'/g, 'const $1 = packages.$2')
    .replace(/export const \w+ =/, 'return');
  const command = new Function('packages', body)({ kernel, keyspace, structures });
  const server = await startInProcess({ features: [{ commands: [command] }] });
  const client = server.connect();
  await client.send('SET k abc EX 100', 'SET n 120', 'LPUSH list a');
  const effects = server.recordEffects();
  expect(await client.send('REVERSE k', 'REVERSE n', 'REVERSE none', 'MGET k n', 'TTL k')).toBe(
    ':3 :3 :0 *2 $3 cba $3 021 :100',
  );
  expect(await client.send('REVERSE list')).toMatch(/^-WRONGTYPE/);
  expect(effects()).toEqual(['SELECT 0', 'REVERSE k', 'REVERSE n']);
});
