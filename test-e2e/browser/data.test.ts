import { expect, test } from 'vitest';
import { eventually, launch } from '../support/index.ts';
import { confirm, expectText, launchBrowserForFile, openDashboard, press } from './support.ts';

const browser = await launchBrowserForFile();
const options = { timeout: 180_000 };

async function start(commands, ...flags) {
  const server = await launch();
  const client = await server.connect();
  for (const command of commands) await client.call(...command);
  const opened = await openDashboard(browser, [`127.0.0.1:${server.port}`, ...flags]);
  const { page, dashboard } = opened;
  const visit = (route) => page.goto(`${dashboard.url}#${new URLSearchParams(route)}`);
  return { ...opened, client, visit, pane: page.getByRole('region', { name: 'Key', exact: true }) };
}

test(
  'values are edited as text, JSON and hex without harm to other bytes, and markup stays text',
  options,
  async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const { page, client, visit, pane } = await start([
      ['SET', 'binary', Buffer.from([0xff, 0x00, 0x0d, 0x0a])],
      ['SET', 'json', '{"id":9007199254740993,"n":1}'],
      ['HSET', markup, markup, markup],
    ]);
    const editor = page.getByRole('textbox', { name: 'Value' });
    await visit({ view: 'keys', key: 'binary' });
    await press(pane, 'Text');
    expect(await editor.isEditable()).toBe(false);
    await press(pane, 'Hex');
    await editor.fill(`${await editor.inputValue()} 80`);
    await press(pane, 'Save');
    await eventually(async () => expect(await client.wire('GET', 'binary')).toBe('$5\r\n\xff\x00\r\n\x80\r\n'));

    await page.getByRole('button', { name: 'binary String' }).focus();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expectText(pane.getByRole('heading'), 'json');
    await editor.fill((await editor.inputValue()).replace('"n": 1', '"n": 2'));
    await page.keyboard.press('Control+Enter');
    await eventually(async () => expect(await client.call('GET', 'json')).toBe('{"id":9007199254740993,"n":2}'));

    await visit({ view: 'keys', key: markup });
    await expectText(pane.getByRole('table'), markup + markup);
    expect(await page.locator('main img').count()).toBe(0);
    await press(pane, `Open ${markup}`);
    await editor.fill('plain');
    await confirm(page, 'Save');
    expect(await client.call('HGETALL', markup)).toEqual([markup, 'plain']);

    await press(page, 'New key');
    await page.getByRole('textbox', { name: 'Name' }).fill('scores');
    await page.getByRole('dialog').getByLabel('Type').selectOption({ label: 'Sorted set' });
    await page.getByRole('textbox', { name: 'Member' }).fill('ann');
    await page.getByLabel('Score').fill('1.5');
    await confirm(page, 'Create');
    await press(pane, 'No expiry');
    await page.getByLabel('Seconds').fill('7500');
    await confirm(page, 'Save');
    await expectText(pane, /Expires in 2 h [45] min.*ann1\.5/);
  },
);

test('matching keys are analysed, exported, counted, deleted and imported again', options, async () => {
  const pairs = Array.from({ length: 700 }, (_, at) => [`${at < 600 ? 'user' : 'job'}:${at}`, at]);
  const { page, client, visit } = await start([['MSET', ...pairs.flat()]]);
  await visit({ view: 'memory' });
  await press(page, 'Analyse');
  await expectText(page.getByRole('table').first(), /user:\*600.*job:\*100/);

  await visit({ view: 'keys' });
  await page.getByLabel('Pattern').fill('user:*');
  await press(page, 'Export');
  const dialog = page.getByRole('dialog');
  const [download] = await Promise.all([page.waitForEvent('download'), press(dialog, 'Export')]);
  await confirm(page, 'Close');
  await press(page, 'Delete matching');
  await press(dialog, 'Delete 600 keys');
  await expectText(dialog, '600 keys deleted');
  await confirm(page, 'Close');
  await expectText(page.locator('.key-list'), 'No key matches');
  expect(await client.call('DBSIZE')).toBe(100);

  await press(page, 'Import');
  await page.getByLabel('Exported file').setInputFiles(await download.path());
  await press(dialog, 'Import');
  await expectText(dialog, '600 keys imported');
  expect(await client.call('MGET', ...pairs.map(([key]) => key))).toEqual(pairs.map(([, value]) => String(value)));
});

test('documents are edited, a series is a chart, and filters show their figures', options, async () => {
  const samples = Array.from({ length: 3000 }, (_, at) => ['series', 1000 * at + 1, at % 50]);
  const { page, client, visit, pane } = await start([
    ['JSON.SET', 'document', '$', '{"id":9007199254740993,"n":1}'],
    ['TS.CREATE', 'series'],
    ['TS.MADD', ...samples.flat()],
    ['BF.RESERVE', 'bloom', 0.01, 5000],
    ['CF.ADD', 'cuckoo', 'item'],
  ]);
  await visit({ view: 'keys', key: 'document' });
  const editor = page.getByRole('textbox', { name: 'Document' });
  await editor.fill((await editor.inputValue()).replace('"n": 1', '"n": 2'));
  await press(pane, 'Save');
  await eventually(async () => expect(await client.call('JSON.GET', 'document')).toBe('{"id":9007199254740993,"n":2}'));
  await visit({ view: 'keys', key: 'series' });
  await expectText(pane, '3,000 samples');
  await pane.locator('.u-over').hover();
  await expectText(pane.locator('.tip'), /Value\d/);
  await visit({ view: 'keys', key: 'cuckoo' });
  await expectText(pane, 'Number of items inserted1');
  await visit({ view: 'keys', key: 'bloom' });
  await expectText(pane, 'Capacity5000');
  await press(pane, 'Add item');
  await page.getByRole('textbox', { name: 'Item' }).fill('seen');
  await confirm(page, 'Save');
  expect(await client.call('BF.EXISTS', 'bloom', 'seen')).toBe(1);
});

test('the console completes, messages arrive, charts draw, and a setting changes', options, async () => {
  const { page, client, visit } = await start([]);
  await visit({ view: 'console' });
  await page.getByLabel('Command').fill('incrbyf');
  await expectText(page.locator('.suggestions'), 'INCRBYFLOAT key increment');
  await page.keyboard.press('Tab');
  await page.keyboard.type('n 1.5\n');
  await expectText(page.getByRole('log'), 'INCRBYFLOAT n 1.5"1.5"');

  await visit({ view: 'pubsub' });
  await press(page, 'Subscribe');
  await expectText(page.locator('main'), 'Listening');
  await client.call('PUBLISH', 'news', 'hello');
  await expectText(page.getByRole('table'), 'newshello');
  await visit({ view: 'monitor' });
  await eventually(async () => expect(await client.call('PUBSUB', 'NUMPAT')).toBe(0));
  await eventually(async () => expect(await page.locator('canvas').count()).toBe(6));

  await visit({ view: 'monitor', tab: 'Config' });
  await page.getByLabel('Filter').fill('maxmemory');
  await press(page, 'Edit maxmemory-policy');
  await page.getByLabel('Value').fill('nonsense');
  await press(page, 'Apply');
  await expectText(page.getByRole('alert'), 'CONFIG SET failed');
  await page.getByLabel('Value').fill('allkeys-lru');
  await confirm(page, 'Apply');
  expect(await client.call('CONFIG', 'GET', 'maxmemory-policy')).toEqual(['maxmemory-policy', 'allkeys-lru']);
});

test('a read-only page offers no changes and fits a narrow window, and its link is spent', options, async () => {
  const { page, link, visit, pane } = await start([['HSET', 'hash', 'field', 'long '.repeat(99)]], '--read-only');
  await page.setViewportSize({ width: 380, height: 700 });
  await visit({ view: 'keys', key: 'hash' });
  await expectText(pane, 'long long');
  expect(await page.getByRole('button', { name: /New key|Delete|Remove|Rename|Add|Import/ }).count()).toBe(0);
  for (const view of ['topology', 'monitor', 'keys', 'memory', 'console', 'pubsub']) {
    await visit({ view });
    await page.locator(`aside a[href="#view=${view}"][aria-current=true]`).waitFor();
    expect(await page.locator('main').evaluate((main) => main.scrollWidth - innerWidth), view).toBeLessThanOrEqual(0);
  }
  await Promise.all([page.waitForEvent('load'), press(page, 'Log out')]);
  await page.goto(link);
  await expectText(page.getByRole('alert'), 'That link has been used');
});
