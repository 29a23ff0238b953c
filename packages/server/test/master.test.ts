/** A master, with connections that stand in for its replicas. */
import { Replication } from '@cinnabar/replication';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

async function startMaster(settings) {
  const server = await startInProcess({ settings });
  const replication = server.kernel.get(Replication);
  replication.source.open();
  return { ...server, replication, psync: `PSYNC ${replication.history.id} ${replication.history.offset + 1}` };
}

test('a replica can continue from a backlog that is longer than its output limit', async () => {
  const { connect, kernel, psync, replication } = await startMaster({ 'repl-backlog-size': '4mb' });
  const writer = connect();
  await writer.send(['CONFIG', 'SET', 'client-output-buffer-limit', 'replica 1mb 0 0']);
  await writer.send(['SET', 'key', 'x'.repeat(2 ** 21)]);
  const replica = connect();
  replica.stream.cork();
  await replica.send(psync);
  expect(replication.replicas.online()).toHaveLength(1);
  await writer.send(['SET', 'key', 'x'.repeat(2 ** 22)]);
  expect(kernel.clients.outputLimitDrops).toBe(1);
});

test.each(['SET key 1', 'FAILOVER ABORT'])('FAILOVER heeds a %s later in its transaction', async (later) => {
  const { connect, psync, replication } = await startMaster();
  const handovers = [];
  replication.follow = (target) => handovers.push(target);
  const replica = connect();
  await replica.send(psync);
  await connect().send('MULTI', 'FAILOVER', later, 'EXEC');
  expect(handovers).toHaveLength(0);
  await replica.send(`REPLCONF ACK ${replication.history.offset}`);
  expect(handovers).toHaveLength(later === 'FAILOVER ABORT' ? 0 : 1);
});
