import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backUp, Connections, moveSlots, planReshard, readCluster } from '@cinnabar/topology';
import { expect, onTestFinished, test } from 'vitest';
import { launchCluster } from '../support/cluster.ts';
import { temporaryFolder } from '../support/index.ts';

test('a backup that a reshard or an interruption spoils leaves the earlier one as it was', async () => {
  const [source, target] = await launchCluster(2, 0);
  const connections = new Connections({ timeoutMs: 60_000 });
  onTestFinished(() => connections.close());
  const cluster = await readCluster(connections, `${source.server.host}:${source.server.port}`);
  const folder = temporaryFolder();
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'latin1')]);
  writeFileSync(join(folder, 'redis-node-gone.rdb'), '');
  const reports = [];
  await backUp(connections, cluster, folder, { report: (progress) => reports.push(progress) });
  expect(reports.at(-1)).toEqual({ type: 'warning', message: 'redis-node-gone.rdb is from an earlier backup' });
  const earlier = contents();

  await source.client.call('SET', '{b}', 'new');
  await target.client.call('SET', '{a}', 'new');
  const interruption = new AbortController();
  const operation = { signal: interruption.signal, report: () => interruption.abort() };
  await expect(backUp(connections, cluster, folder, operation)).rejects.toThrow('aborted');
  expect(contents()).toEqual(earlier);

  await moveSlots(connections, cluster, planReshard(cluster, { from: [source.id], to: target.id, slotCount: 1 }));
  await expect(backUp(connections, cluster, folder)).rejects.toThrow('Slots moved during the backup');
  expect(contents()).toEqual(earlier);
});
