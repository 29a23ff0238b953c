import { describe, expect, test } from 'vitest';
import { launch } from '../support/index.ts';

const FAR = 4_102_444_800_000;
const numbered = (count, prefix = '') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const pairs = (count) => numbered(count, 'f').flatMap((field, i) => [field, i % 2 ? i * 1000 : 'v'.repeat(i % 60)]);
const TIMED_FIELDS = ['FIELDS', 3, 'f0', 'f1', 'f2'];
const DEADLINES = [
  ['HPEXPIREAT', 'k', FAR + 2 ** 33, 'FIELDS', 1, 'f0'],
  ['HPEXPIREAT', 'k', FAR, 'FIELDS', 1, 'f2'],
];

const VALUES = {
  intset: [['SADD', 'k', 1, -70_000, '9223372036854775807']],
  'small set': [['SADD', 'k', 1, '', 'a']],
  'large set': [['SADD', 'k', ...numbered(1000), ...numbered(1000, 'm')]],
  'small hash': [['HSET', 'k', ...pairs(40)]],
  'large hash': [['HSET', 'k', ...pairs(2000)]],
  'hash that once had deadlines': [['HSET', 'k', ...pairs(5)], ...DEADLINES, ['HPERSIST', 'k', ...TIMED_FIELDS]],
  'small hash with deadlines': [['HSET', 'k', ...pairs(5)], ...DEADLINES],
  'large hash with deadlines': [['HSET', 'k', ...pairs(2000)], ...DEADLINES],
};

async function connect(implementation) {
  return (await launch({ implementation, args: ['--enable-debug-command', 'yes'] })).connect();
}

async function stateOf(client) {
  const isHash = (await client.call('TYPE', 'k')) === 'hash';
  return [
    await client.call('DEBUG', 'DIGEST-VALUE', 'k'),
    isHash && (await client.call('HPEXPIRETIME', 'k', ...TIMED_FIELDS)),
  ];
}

async function transfer(from, to) {
  const [payload] = await from.pipeline([['DUMP', 'k']]);
  expect(await to.call('RESTORE', 'k', 0, payload.bytes, 'REPLACE')).toBe('OK');
}

describe.each(['redis', 'valkey'])('with %s', (peerName) => {
  test.each(Object.entries(VALUES))('DUMP and RESTORE keep a %s', async (name, commands) => {
    const [ours, peer] = await Promise.all([connect('cinnabar'), connect(peerName)]);
    for (const client of [ours, peer]) await client.pipeline(commands);
    const [ourState, peerState] = [await stateOf(ours), await stateOf(peer)];
    // Valkey has a layout and a digest of its own for deadlines.
    if (peerName === 'redis' || !name.endsWith('with deadlines')) {
      expect(ourState).toEqual(peerState);
      await transfer(ours, peer);
      expect(await stateOf(peer)).toEqual(peerState);
      await peer.pipeline([['DEL', 'k'], ...commands]);
    }
    await transfer(peer, ours);
    expect(await stateOf(ours)).toEqual(ourState);
  });
});
