import { expect, test } from 'vitest';
import { launch } from '../support/index.ts';

const DEBUGGABLE = ['--enable-debug-command', 'yes'];
const GREATEST = '18446744073709551615';

const FILL = [
  ...Array.from(
    { length: 1500 },
    (_, i) => `XADD s ${i + 1}-${i % 7} ${i % 5 ? 'f' : 'other'} ${i % 3 ? i : `text${i}`}`,
  ),
  `XADD s ${GREATEST}-9 a 1 b 2`,
  'XDEL s 2-1 700-6',
  'XTRIM s MINID 120',
  'XGROUP CREATE s idle $',
  'XGROUP CREATE s g 0',
  'XREADGROUP GROUP g alice COUNT 900 STREAMS s >',
  'XREADGROUP GROUP g bob STREAMS s >',
  'XCLAIM s g carol 0 130-3 RETRYCOUNT 9223372036854775807',
  'XGROUP CREATECONSUMER s g dave',
  'XGROUP CREATE empty g $ MKSTREAM',
].map((line) => line.split(' '));

async function connect(implementation) {
  return (await launch({ implementation, args: DEBUGGABLE })).connect();
}

async function copy(key, from, to) {
  expect(await to.call('RESTORE', key, 0, (await from.send('DUMP', key)).bytes, 'REPLACE')).toBe('OK');
}

const describe = (client, key) => client.wire('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0);

test.each(['redis', 'valkey'])('a stream goes from %s to us and back unchanged', async (implementation) => {
  const [ours, theirs] = [await connect('cinnabar'), await connect(implementation)];
  await theirs.pipeline(FILL);
  await theirs.call('CONFIG', 'SET', 'sanitize-dump-payload', 'yes');
  for (const key of ['s', 'empty']) {
    const original = await describe(theirs, key);
    await copy(key, theirs, ours);
    await copy(key, ours, theirs);
    expect(await describe(theirs, key)).toBe(original);
  }
  expect(await ours.call('DEBUG', 'DIGEST')).toBe(await theirs.call('DEBUG', 'DIGEST'));
});

test.each(['redis', 'valkey'])('%s takes a stream that we built', async (implementation) => {
  const [ours, theirs] = [await connect('cinnabar'), await connect(implementation)];
  await ours.pipeline(FILL);
  await theirs.call('CONFIG', 'SET', 'sanitize-dump-payload', 'yes');
  for (const key of ['s', 'empty']) await copy(key, ours, theirs);
  for (const command of [
    ['DEBUG', 'DIGEST'],
    ['XPENDING', 's', 'g'],
    ['XINFO', 'GROUPS', 's'],
    ['XREVRANGE', 's', '+', '-'],
  ]) {
    expect(await theirs.wire(...command)).toBe(await ours.wire(...command));
  }
});
