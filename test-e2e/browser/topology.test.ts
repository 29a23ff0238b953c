import { countSlots, findProblems, readCluster } from '@cinnabar/topology';
import { Cluster } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/index.ts';
import { confirm, expectText, launchBrowserForFile, openDashboard, press, startDeployment } from './support.ts';

const browser = await launchBrowserForFile();
const options = { timeout: 180_000 };
const cardOf = (page, { address }) => page.getByRole('article', { name: address });

describe.each(['cinnabar', 'redis', 'valkey'])('on %s', (implementation) => {
  test('a cluster is browsed, resharded and rebalanced, and a killed master is replaced', options, async () => {
    const local = await startDeployment('cluster', implementation);
    const [first, , , replica] = local.servers;
    const client = new Cluster([{ host: '127.0.0.1', port: first.port }]).on('error', () => {});
    onTestFinished(() => client.disconnect());
    const names = Array.from({ length: 150 }, (_, at) => `item:${at}`);
    await Promise.all(names.map((name) => client.set(name, name, 'EX', 900)));
    const { page } = await openDashboard(browser, [replica.address]);
    await expectText(page.locator('main'), '6 of 6');

    await press(page, 'Reshard');
    await page.getByLabel('Slots', { exact: true }).fill('400');
    await page.getByLabel('To', { exact: true }).selectOption({ label: `${first.address} (5,461 slots)` });
    await confirm(page, 'Move 400 slots');
    await expectText(page.locator('.job'), /Reshard.*done.*Moved 400 slots/);
    await expectText(cardOf(page, first), '5,861 slots');
    await press(page, 'Rebalance');
    await confirm(page, /^Move (399|400) slots$/);
    await expectText(page.locator('.job'), /Rebalance.*done/);
    expect(await Promise.all(names.map((name) => client.get(name)))).toEqual(names);

    await page.getByRole('link', { name: 'Keys' }).click();
    await expectText(page.locator('.key-list footer'), /^150 keys$/);
    await page.getByRole('button', { name: '7 String', exact: true }).click();
    await press(page, 'Rename');
    await page.getByRole('textbox', { name: 'Name' }).fill('elsewhere');
    await confirm(page, 'Rename');
    expect([await client.get('elsewhere'), await client.exists('item:7')]).toEqual(['item:7', 0]);
    expect(await client.ttl('elsewhere')).toBeGreaterThan(0);

    await page.getByRole('link', { name: 'Console' }).click();
    for (const name of names.slice(0, 4)) {
      await page.getByLabel('Command').fill(`get ${name}`);
      await page.keyboard.press('Enter');
      await expectText(page.getByRole('log'), `"${name}"`);
    }

    await page.getByRole('link', { name: 'Pub/Sub' }).click();
    await page.getByLabel('Shard channel', { exact: true }).check();
    await page.getByLabel('Name of a shard channel').fill('orders');
    await press(page, 'Subscribe');
    await expectText(page.locator('main'), 'Listening');
    await page.getByLabel('Channel', { exact: true }).fill('orders');
    await page.getByLabel('Message').fill('paid');
    await press(page, 'Publish');
    await expectText(page.getByRole('table'), 'orderspaid');

    await page.getByRole('link', { name: 'Topology' }).click();
    await first.stop('SIGKILL');
    await expectText(cardOf(page, first), 'Down');
    await expectText(page.locator('.timeline'), `was promoted to master in place of ${first.address}`);
    await expectText(cardOf(page, first), 'former master');
    await expectText(page.locator('.stats'), 'Keys150');
  });

  test('sentinels are found from a master, and fail it over after a confirmation', options, async () => {
    const { servers, sentinels } = await startDeployment('sentinel', implementation);
    const { page } = await openDashboard(browser, [servers[0].address]);
    for (const sentinel of sentinels) await expectText(cardOf(page, sentinel), 'Healthy');
    await press(cardOf(page, servers[0]), 'Fail over');
    await confirm(page, 'Fail over');
    await expectText(page.locator('.job'), 'is now the master');
    await expectText(page.locator('.timeline'), `was promoted to master in place of ${servers[0].address}`);
  });
});

test('a dead replica is forgotten, though sentinels list it, until it is back', options, async () => {
  const { servers, connections } = await startDeployment('sentinel', 'cinnabar');
  const { page } = await openDashboard(browser, [servers[2].address]);
  await expectText(page.locator('main'), '6 of 6');
  await servers[2].stop('SIGKILL');
  await press(cardOf(page, servers[2]), 'Forget');
  await expectText(page.locator('main'), '5 of 5');
  await servers[2].start(connections);
  await expectText(cardOf(page, servers[2]), 'Healthy');
});

test(
  'a move that is stopped leaves no slot open, and tells the subscribers of those that it moved',
  options,
  async () => {
    const { servers, connections } = await startDeployment('cluster', 'cinnabar');
    const [source, target] = servers;
    const { page, dashboard } = await openDashboard(browser, [source.address]);
    // The channel is in slot 0, and the pause holds up the first batch.
    const subscription = { node: target.address, isShard: true, pattern: '{06S}' };
    const batches = await (await dashboard.logIn()).listen('0/messages', subscription);
    await connections.call(source.address, 'CLIENT', 'PAUSE', 60_000, 'WRITE');

    await press(page, 'Reshard');
    await page.getByLabel('Slots', { exact: true }).fill('4000');
    await page.getByLabel('From', { exact: true }).selectOption({ label: `${source.address} (5,461 slots)` });
    await page.getByLabel('To', { exact: true }).selectOption({ label: `${target.address} (5,462 slots)` });
    await confirm(page, 'Move 4,000 slots');
    await eventually(async () => (await connections.info(source.address, 'clients')).blocked_clients !== '0');
    await Promise.all([page.waitForRequest(/stopJob/), press(page.locator('.job'), 'Stop')]);
    await connections.call(source.address, 'CLIENT', 'UNPAUSE');
    await expectText(page.locator('.job'), 'stopped');

    const cluster = await eventually(async () => {
      const read = await readCluster(connections, source.address);
      return findProblems(read).length === 0 && read;
    });
    expect(countSlots(cluster.members.find(({ address }) => address === target.address).slots)).toBeLessThan(
      5462 + 4000,
    );
    await eventually(() => expect(batches.at(-1).problem).toContain('slot has moved'));
  },
);

test('a node that hangs shows as such while the rest works, and so does a lost dashboard', options, async () => {
  const { servers } = await startDeployment('replica', 'cinnabar');
  const { page, dashboard } = await openDashboard(browser, [servers[0].address]);
  await expectText(page.locator('main'), '3 of 3');
  servers[2].signal('SIGSTOP');
  await expectText(cardOf(page, servers[2]), 'No reply');
  await page.keyboard.press('2');
  await page.getByRole('link', { name: 'Clients' }).click();
  await expectText(page.getByRole('alert'), `${servers[2].address} is left out`);
  await expectText(page.getByRole('table'), servers[1].address);
  await dashboard.stop('SIGTERM');
  await expectText(page.locator('main'), 'this is out of date');
});
