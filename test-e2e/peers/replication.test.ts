import { expect, test } from 'vitest';
import { eventually } from '../support/index.ts';
import { expectInSync, launchNode, variedWrites } from '../support/replication.ts';

const PAIRS = ['redis', 'valkey'].flatMap((peer) => [
  [peer, 'cinnabar'],
  ['cinnabar', peer],
]);

test.each(PAIRS)('a %s master feeds a %s replica, which then takes over with no full sync', async (from, to) => {
  const master = await launchNode({ implementation: from });
  await master.client.pipeline([['DEBUG', 'POPULATE', 20_000], ...variedWrites(1)]);
  const replica = await launchNode({ implementation: to, master });
  await expectInSync(master, replica);
  await master.client.pipeline([...variedWrites(2), ['HEXPIRE', 'hash', 1000, 'FIELDS', 1, 'f2']]);
  expect(await master.client.call('WAIT', 1, 10_000)).toBe(1);
  expect(
    await replica.client.pipeline([
      ['SELECT', 2],
      ['GET', 'n'],
    ]),
  ).toEqual(
    await master.client.pipeline([
      ['SELECT', 2],
      ['GET', 'n'],
    ]),
  );
  await master.client.pipeline([['SELECT', 1], ['DEL', 'hash'], ['FAILOVER']]);
  await expectInSync(replica, master);
  await replica.client.pipeline(variedWrites(3));
  await expectInSync(replica, master);
  expect((await replica.client.info('stats')).sync_full).toBe('0');
});

test.each(['redis', 'valkey'])(
  'our replica refuses a %s master that restarts empty, not one with its AOF',
  async (implementation) => {
    const master = await launchNode({ implementation, args: ['--appendonly', 'yes'] });
    const replica = await launchNode({ master });
    await master.client.pipeline(variedWrites(1));
    await expectInSync(master, replica);
    await master.restart('SIGTERM');
    await expectInSync(master, replica);
    await master.server.kill();
    await master.server.start(['--save', '']);
    await eventually(async () => expect((await replica.client.info()).master_sync_refused).toBe('restarted-empty'));
    expect(await replica.client.call('DBSIZE')).toBeGreaterThan(0);
  },
);
