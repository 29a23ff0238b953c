import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { executable, launch, temporaryFolder } from '../support/index.ts';

const SCRIPT = `local total = {0, label = 'sum'}
local function add(amount)
  total[1] = total[1] + amount
  redis.call('rpush', KEYS[1], amount)
end
for i = 1, 2 do
  add(i * ARGV[1])
end
redis.debug('done', total)
redis.breakpoint()
return {redis.call('lrange', KEYS[1], 0, -1), redis.call('dbsize')}
`;
const COMMANDS = 's;s;s;s;s;p amount;s;p KEYS;t;s;l 4 1;b 4;b;c;p;e 1 + 1;r get other;b -4;c;nonsense;s'.split(';');

test.for(['--ldb', '--ldb-sync-mode'])('redis-cli %s shows what it shows with Redis', async (mode) => {
  const file = join(temporaryFolder(), 'script.lua');
  writeFileSync(file, SCRIPT);
  const transcripts = [];
  for (const server of [await launch(), await launch({ implementation: 'redis' })]) {
    const client = await server.connect();
    await client.call('SET', 'other', 'value');
    const args = ['-p', `${server.port}`, mode, '--eval', file, 'list', ',', '5'];
    const { stdout } = spawnSync(executable('redis', 'redis-cli'), args, {
      input: `${COMMANDS.join('\n')}\n`,
      timeout: 20_000,
    });
    transcripts.push(`${stdout}${await client.wire('LRANGE', 'list', 0, -1)}`);
  }
  expect(transcripts[0]).toContain('redis.breakpoint() called');
  expect(transcripts[0]).toBe(transcripts[1]);
});
