import { expect, test } from 'vitest';
import { launchDashboard } from '../support/dashboard.ts';
import { eventually, launch } from '../support/index.ts';

const EVERY_BYTE = String.fromCharCode(...Array(256).keys());
const range = (length) => Array.from({ length }, (_, at) => at);

async function start() {
  const server = await launch({ args: ['--enable-debug-command', 'yes'] });
  const node = `127.0.0.1:${server.port}`;
  const [client, api] = await Promise.all([server.connect(), launchDashboard([node]).then((one) => one.logIn())]);
  const call = (name, input) => api.call(name, { db: 0, ...input });
  const sweep = async (name, input) => {
    const steps = [await call(name, input)];
    while (steps.at(-1).cursor) steps.push(await call(name, { ...input, cursor: steps.at(-1).cursor }));
    expect(steps.flatMap(({ problems }) => problems)).toEqual([]);
    return steps.flatMap(({ rows }) => rows);
  };
  return { node, client, call, sweep, listen: api.listen };
}

test('keys of every type are read in pages and edited, with their bytes and TTL kept', async () => {
  const { client, call } = await start();
  const value = EVERY_BYTE;
  const expected = {
    string: { text: value, length: 256 },
    hash: { rows: [{ name: value, value }] },
    list: { rows: [{ name: '0', value }] },
    set: { rows: [{ name: value }] },
    stream: { rows: [{ fields: [[value, value]] }] },
  };
  for (const [type, content] of Object.entries(expected)) {
    const creation = { db: 2, key: type + value, element: { type, name: value, value } };
    await call('createKey', creation);
    await expect(call('createKey', creation)).rejects.toThrow('A key with that name exists');
    expect(await call('readKey', creation)).toMatchObject({ type, ttlMs: -1, ...content });
  }
  expect(await client.call('DBSIZE')).toBe(0);
  await expect(call('readKey', { db: 99, key: 'k' })).rejects.toThrow('DB index is out of range');

  const members = range(1000).map((at) => `m${at}`);
  await client.pipeline([
    ['SADD', 'set', ...members],
    ['RPUSH', 'list', ...members],
    ['HSET', 'hash', ...members.flatMap((member) => [member, 'v'])],
    ['ZADD', 'zset', ...members.flatMap((member, at) => [at, member])],
    ...members.map((member) => ['XADD', 'stream', '*', 'f', member]),
  ]);
  for (const key of ['set', 'list', 'hash', 'zset', 'stream']) {
    const pages = [await call('readKey', { key })];
    while (pages.at(-1).next) pages.push(await call('readKey', { key, from: pages.at(-1).next }));
    expect(pages.length, key).toBeGreaterThan(2);
    expect(new Set(pages.flatMap(({ rows }) => rows.map(({ name }) => name))).size, key).toBe(1000);
  }

  await call('putElement', { key: 'zset', element: { type: 'zset', name: 'new', value: '-5' }, replaces: 'm0' });
  expect(await client.call('ZRANGE', 'zset', 0, 1)).toEqual(['new', 'm1']);
  const badScore = { key: 'zset', element: { type: 'zset', name: 'other', value: 'high' }, replaces: 'new' };
  await expect(call('putElement', badScore)).rejects.toThrow('not a valid float');
  await call('removeElement', { key: 'zset', type: 'zset', name: 'm1' });
  expect(await client.call('ZRANGE', 'zset', 0, 1)).toEqual(['new', 'm2']);

  await client.call('HEXPIRE', 'hash', 500, 'FIELDS', 1, 'm0');
  await call('putElement', { key: 'hash', element: { type: 'hash', name: 'm0', value: 'w' }, replaces: 'm0' });
  const ontoAnother = { key: 'hash', element: { type: 'hash', name: 'm0', value: 'x' }, replaces: 'm1' };
  await expect(call('putElement', ontoAnother)).rejects.toThrow('That name is taken');
  expect(await client.call('HGET', 'hash', 'm0')).toBe('w');
  expect((await client.call('HTTL', 'hash', 'FIELDS', 1, 'm0'))[0]).toBeGreaterThan(0);

  const [, { digest }] = (await call('readKey', { key: 'list' })).rows;
  await call('changeListElement', { key: 'list', index: 1, digest });
  await expect(call('changeListElement', { key: 'list', index: 1, digest })).rejects.toThrow('The list has changed');
  expect(await client.call('LRANGE', 'list', 0, 1)).toEqual(['m0', 'm2']);

  const edit = { key: 'text', element: { type: 'string', name: '', value: 'after' } };
  await expect(call('putElement', edit)).rejects.toThrow('The key is gone');
  await client.call('SET', 'text', 'before');
  await call('setTtl', { key: 'text', seconds: 500 });
  await call('putElement', edit);
  await expect(call('renameKey', { key: 'text', name: 'list' })).rejects.toThrow('A key with that name exists');
  await call('renameKey', { key: 'text', name: 'renamed' });
  expect(await client.call('GET', 'renamed')).toBe('after');
  expect(await client.call('TTL', 'renamed')).toBeGreaterThan(400);
});

test('matching keys are listed, measured, exported, deleted and imported without KEYS', async () => {
  const { client, call, sweep } = await start();
  await client.pipeline([
    ...range(1500).map((at) => ['SET', `${at % 3 === 0 ? 'user' : 'other'}:${at}`, at]),
    ['HSET', 'user:hash', 'f', 'v'],
    ['EXPIRE', 'user:hash', 500],
  ]);
  const digest = await client.call('DEBUG', 'DIGEST');
  const pattern = 'user:*';
  expect((await call('listKeys', { pattern: '*' })).rows.length).toBeLessThan(1500);
  expect(await sweep('listKeys', { pattern, type: 'hash' })).toEqual([{ key: 'user:hash', type: 'hash' }]);
  expect((await sweep('measureKeys', { pattern })).filter(({ memory }) => memory > 0)).toHaveLength(501);
  const keys = await sweep('exportKeys', { pattern });
  for (const name of ['countKeys', 'deleteKeys']) {
    expect((await sweep(name, { pattern })).reduce((a, b) => a + b)).toBe(501);
  }
  expect(await client.call('DBSIZE')).toBe(1000);

  expect((await call('importKeys', { keys, replace: false })).rows).toEqual(Array(501).fill('imported'));
  expect(await client.call('DEBUG', 'DIGEST')).toBe(digest);
  expect(await client.call('TTL', 'user:hash')).toBeGreaterThan(400);
  const odd = [keys[0], { ...keys[0], expiresAt: 1 }, { key: btoa('bad'), expiresAt: null, dump: 'AAAA' }];
  expect(await call('importKeys', { keys: odd, replace: false })).toEqual({
    rows: ['existing', 'expired'],
    problems: [expect.stringContaining('DUMP payload')],
  });
  expect(await client.info('commandstats')).not.toHaveProperty('cmdstat_keys');
});

test('the console keeps its connection, and the reports show what the server does', async () => {
  const { node, client, call, listen } = await start();
  let state = { node, db: 0, isInTransaction: false };
  const type = async (line) => {
    const { reply, ...after } = await call('runCommand', { id: 'one', ...state, line });
    state = after;
    return reply;
  };
  for (const line of ['select 1', 'multi', 'set k "a\\x00b"', 'get k']) await type(line);
  expect(await type('exec')).toMatchObject({ items: [{ text: 'OK' }, { text: 'a\0b' }] });
  await expect(type('subscribe news')).rejects.toThrow('cannot follow a stream');
  await type('multi');
  const { id } = (await call('readClients')).rows.find(({ command }) => command === 'multi');
  await call('killClient', { node, id });
  await eventually(() => expect(type('del k')).rejects.toThrow('its transaction with it'));
  state.isInTransaction = false;
  expect(await type('exists k')).toMatchObject({ text: '1' });
  expect(await call('listCommands', { node })).toContainEqual(expect.objectContaining({ name: 'GET', syntax: 'key' }));

  const batches = await listen('0/messages', { node, pattern: 'news.*' });
  expect(await call('publish', { node, channel: 'news.1', text: EVERY_BYTE })).toBe(1);
  await eventually(() => expect(batches.flatMap(({ messages }) => messages)).toMatchObject([{ text: EVERY_BYTE }]));

  await call('setConfig', { name: 'slowlog-log-slower-than', value: '0' });
  const isSampling = async () => /flags=O/.test(await client.call('CLIENT', 'LIST'));
  // A busy machine may let the second pass before the commands have run.
  const { sampling } = await eventually(async () => {
    await eventually(async () => !(await isSampling()));
    await client.call('CONFIG', 'RESETSTAT');
    const sampling = call('sampleKeys', { seconds: 1 });
    await eventually(isSampling, 2000);
    await client.pipeline([...range(5).map(() => ['MSET', 'hot "key"', 'v']), ['MGET', 'cold', 'hot "key"']]);
    return (await isSampling()) && { sampling };
  });
  expect((await call('readSlowLog')).rows.map(({ words }) => words[0])).toContain('MGET');
  expect((await call('readCommandStats')).rows).toContainEqual(expect.objectContaining({ name: 'mset', calls: 5 }));
  expect((await sampling).rows).toMatchObject([
    { key: 'hot "key"', calls: 6, commands: ['mset', 'mget'] },
    { key: 'cold', calls: 1 },
  ]);
});
