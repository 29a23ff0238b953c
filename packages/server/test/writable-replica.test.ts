import { Replication } from '@cinnabar/replication';
import { expect, test, vi } from 'vitest';
import { startWithFiles } from './files.ts';

test('keys with distant deadlines are not looked at on every tick, and still expire', async () => {
  const { clock, kernel, keyspace, run, until } = await startWithFiles({ settings: { 'replica-read-only': false } });
  const { localExpiry } = kernel.get(Replication);
  kernel.role = 'replica';
  localExpiry.followRole();
  for (let i = 0; i < 5000; i++) run('SET', i, 1, 'EX', 3600);
  const sweeps = vi.spyOn(localExpiry, 'sweep');
  const tick = async () => {
    await clock.advance(100);
    while (localExpiry.isSweeping) await clock.advance(0);
  };
  for (let i = 0; i < 10; i++) await tick();
  expect(sweeps).toHaveBeenCalledTimes(2);
  run('PEXPIRE', 0, 1);
  await until(() => keyspace.databases[0].size === 4999);
});
