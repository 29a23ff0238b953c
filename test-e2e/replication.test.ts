import { expect, test } from 'vitest';
import { eventually } from './support/index.ts';
import { expectInSync, launchNode, variedWrites } from './support/replication.ts';

const syncCounts = async ({ client }) => {
  const stats = await client.info('stats');
  return { full: Number(stats.sync_full), partial: Number(stats.sync_partial_ok) };
};

test.each(['yes', 'no'])(
  'a chain syncs under writes and then follows, with repl-diskless-sync %s',
  async (diskless) => {
    const args = ['--repl-diskless-sync', diskless];
    const master = await launchNode({ args });
    await master.client.call('DEBUG', 'POPULATE', 30_000);
    const middle = await launchNode({ args, master });
    const last = await launchNode({ master: middle });
    let round = 0;
    await eventually(async () => {
      await master.client.pipeline(variedWrites(round++));
      return (await last.client.info('replication')).master_link_status === 'up';
    });
    await master.client.pipeline(variedWrites(round));
    await expectInSync(master, last);
    expect(await last.client.wire('SET', 'k', 'v')).toMatch(/^-READONLY/);
  },
);

test('a replica continues after a broken link, its own restart, and a promotion', async () => {
  // A ping just after the promotion would put the old master ahead of the new one.
  const master = await launchNode({ args: ['--repl-ping-replica-period', 50] });
  const [first, second] = [await launchNode({ master, args: ['--save', '3600 1'] }), await launchNode({ master })];
  for (const replica of [first, second]) await expectInSync(master, replica);
  await master.client.pipeline([['CLIENT', 'KILL', 'TYPE', 'replica'], ...variedWrites(1)]);
  for (const replica of [first, second]) await expectInSync(master, replica);
  await first.restart('SIGTERM');
  await master.client.call('INCR', 'counter');
  for (const replica of [first, second]) await expectInSync(master, replica);
  expect(await syncCounts(master)).toEqual({ full: 2, partial: 3 });

  await first.client.call('REPLICAOF', 'NO', 'ONE');
  await first.client.pipeline(variedWrites(2));
  for (const node of [second, master]) await node.client.call('REPLICAOF', '127.0.0.1', first.server.port);
  for (const node of [second, master]) await expectInSync(first, node);
  expect(await syncCounts(first)).toEqual({ full: 0, partial: 2 });
});

test.each(['yes', 'no'])(
  'a snapshot stops when its only replica leaves, with repl-diskless-sync %s',
  async (isDiskless) => {
    const master = await launchNode({ args: ['--repl-diskless-sync', isDiskless, '--rdb-key-save-delay', 60_000_000] });
    await master.client.call('DEBUG', 'POPULATE', 100);
    const replica = await launchNode({ master });
    await eventually(async () => (await master.client.info()).rdb_bgsave_in_progress === '1');
    expect((await master.client.info()).slave0).toContain('state=wait_bgsave');
    await replica.client.call('REPLICAOF', 'NO', 'ONE');
    await eventually(async () => (await master.client.info()).rdb_bgsave_in_progress === '0');
  },
);

test('a killed master resumes its history from its AOF', async () => {
  const master = await launchNode({ args: ['--appendonly', 'yes'] });
  const replica = await launchNode({ master });
  await expectInSync(master, replica);
  await master.client.pipeline([...variedWrites(1), ['WAIT', 1, 0], ...variedWrites(2), ['WAIT', 1, 0]]);
  await master.restart();
  await master.client.pipeline(variedWrites(3));
  await expectInSync(master, replica);
  expect(await syncCounts(master)).toEqual({ full: 0, partial: 1 });
});

test('WAITAOF counts the copies that are on disk', async () => {
  const args = ['--appendonly', 'yes', '--appendfsync', 'always'];
  const master = await launchNode({ args });
  for (const replica of [await launchNode({ master, args }), await launchNode({ master })])
    await expectInSync(master, replica);
  await master.client.call('SET', 'k', 'v');
  expect(await master.client.call('WAITAOF', 1, 1, 0)).toEqual([1, 1]);
  expect(await master.client.call('WAIT', 2, 0)).toBe(2);
  expect(await master.client.call('WAITAOF', 1, 2, 50)).toEqual([1, 1]);
});

test('FAILOVER swaps the roles, over a link that needs a password', async () => {
  const args = ['--user', 'repl on >secret +psync +replconf +ping', '--masteruser', 'repl', '--masterauth', 'secret'];
  const master = await launchNode({ args: args.flatMap((arg) => arg.split(' ')) });
  const replica = await launchNode({ master, args: args.flatMap((arg) => arg.split(' ')) });
  await expectInSync(master, replica);
  await master.client.pipeline([...variedWrites(1), ['FAILOVER']]);
  expect(await master.client.wire('SET', 'late', 'v')).toMatch(/^-READONLY/);
  await expectInSync(replica, master);
  expect(await syncCounts(replica)).toEqual({ full: 0, partial: 1 });
});

test('a command that the replica cannot execute stops replication, until REPLICAOF is repeated', async () => {
  const master = await launchNode();
  const replica = await launchNode({ master });
  await expectInSync(master, replica);
  await master.client.pipeline([
    ['SET', 'before', 1],
    ['DEBUG', 'REPLICATE', 'NEWFANGLED', 'k'],
    ['SET', 'after', 1],
  ]);
  await eventually(async () => expect((await replica.client.info()).master_stream_stopped).toContain('NEWFANGLED'));
  expect(await replica.client.call('KEYS', '*')).toEqual(['before']);
  await replica.client.call('REPLICAOF', '127.0.0.1', master.server.port);
  await expectInSync(master, replica);
});
