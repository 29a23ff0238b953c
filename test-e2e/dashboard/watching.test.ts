import { expect, test } from 'vitest';
import { launchDashboard } from '../support/dashboard.ts';
import { eventually, freePort, temporaryFolder } from '../support/index.ts';
import { expectInSync, launchNode } from '../support/replication.ts';

test('a replica leads to its master, a failover and a crash are told, and the history survives a restart', async () => {
  const first = await launchNode();
  const second = await launchNode({ master: first });
  await expectInSync(first, second);
  const [a, b] = [first, second].map(({ server }) => `127.0.0.1:${server.port}`);
  const args = ['--dir', temporaryFolder(), b, a, `127.0.0.1:${await freePort()}`];
  const dashboard = await launchDashboard(args);
  const { call, sites } = await dashboard.logIn();
  const nodeAt = (address) => sites()[0].nodes.find((node) => node.address === address);
  await eventually(() => {
    expect(sites()).toMatchObject([{ kind: 'replica' }, { nodes: [{ health: 'down' }] }]);
    expect(nodeAt(a)).toMatchObject({ role: 'master', health: 'ok' });
    expect(nodeAt(b)).toMatchObject({ role: 'replica', master: a, health: 'ok' });
  });

  await call('failOver', { node: a });
  await eventually(() => expect(sites()[0].job).toMatchObject({ state: 'done', message: `${b} is now the master` }));
  await eventually(() => expect(nodeAt(a)).toMatchObject({ master: b, health: 'ok' }));
  await first.server.kill();
  await eventually(() => expect(nodeAt(a).health).toBe('down'));
  const { rows, problems } = await call('readClients');
  expect([rows[0].node, problems]).toEqual([b, [expect.stringContaining(a)]]);

  const request = { tier: 'seconds', after: 0 };
  const sample = await eventually(async () => (await call('readHistory', request))[0] ?? false);
  expect(sample.nodes[b].memory).toBeGreaterThan(0);
  await dashboard.stop('SIGTERM');
  const restarted = await (await launchDashboard(args)).logIn();
  expect(await restarted.call('readHistory', request)).toContainEqual(sample);
  expect(restarted.sites()[0].events.map(({ text }) => text)).toEqual(
    expect.arrayContaining([`${a} went down`, `${b} was promoted to master in place of ${a}`]),
  );
});
