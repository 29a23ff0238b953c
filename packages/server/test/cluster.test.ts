/** One node's routing. Its peers are only lines in its nodes.conf, with no bus to be reached on. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const [ME, PEER] = ['a', 'b'].map((letter) => letter.repeat(40));
/** The tags b and c are in slots 3300 and 7365, which are this node's, and a is in 15495. */
const NODES = `${ME} 127.0.0.1:1@0 myself,master - 0 0 1 connected 0-9999
${PEER} 127.0.0.1:2@0,peer.test master - 0 0 2 connected 10000-16383`;
const MOVED = '-MOVED 15495 127.0.0.1:2';

async function startNode(nodes = NODES) {
  const dir = mkdtempSync(join(tmpdir(), 'cinnabar-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, 'nodes.conf'), nodes);
  const settings = {
    dir,
    port: 0,
    bind: '127.0.0.1',
    'cluster-enabled': true,
    'cluster-node-timeout': 3_600_000,
    'enable-debug-command': 'yes',
  };
  const server = await startInProcess({ settings });
  await server.clock.advance(2100);
  return { ...server, settings, client: server.connect(), file: () => readFileSync(join(dir, 'nodes.conf'), 'latin1') };
}

const script = (body, ...keys) => ['EVAL', body, keys.length, ...keys];

test.each([
  [['SET b 1', 'GET a'], `+OK ${MOVED}`],
  [['MGET b c'], '-CROSSSLOT'],
  [['MSET {b}1 a {b}2 c', 'ZUNIONSTORE b 1 c'], '+OK -CROSSSLOT'],
  [['MULTI', 'GET b', 'GET c', 'EXEC', 'EXEC'], /QUEUED -CROSSSLOT .* -ERR EXEC without MULTI/],
  [['MULTI', 'GET a', 'EXEC'], `${MOVED} -EXECABORT`],
  [['SPUBLISH a 1', 'PUBLISH a 1'], `${MOVED} :0`],
  [['CONFIG SET cluster-preferred-endpoint-type hostname', 'GET a'], '-MOVED 15495 peer.test:2'],
  [['SET b 1', 'CLUSTER DELSLOTS 7365', 'GET c', 'GET b'], 'Hash slot not served -CLUSTERDOWN The cluster is down'],
  [
    ['CONFIG SET cluster-allow-reads-when-down yes', 'CLUSTER DELSLOTS 1', 'GET b', 'DEL b'],
    /\$-1 -CLUSTERDOWN .* only accepts read/,
  ],
  [
    ['SET b 1', `CLUSTER SETSLOT 3300 MIGRATING ${PEER}`, 'INCR b', 'GET {b}1', 'MGET b {b}1'],
    ':2 -ASK 3300 127.0.0.1:2 -TRYAGAIN',
  ],
  [
    [`CLUSTER SETSLOT 15495 IMPORTING ${PEER}`, 'ASKING', 'INCR a', 'INCR a', 'ASKING', 'MGET a {a}1'],
    `:1 ${MOVED} +OK -TRYAGAIN`,
  ],
  [[`CLUSTER SETSLOT 15495 IMPORTING ${PEER}`, 'ASKING', 'MULTI', 'INCR a', 'EXEC', 'GET a'], `*1 :1 ${MOVED}`],
  [['SET b 1', `CLUSTER SETSLOT 3300 NODE ${PEER}`], 'while I still hold keys'],
  [
    ['SELECT 0', 'SELECT 1', 'MOVE b 1', 'SWAPDB 0 0', 'COPY b {b}1 DB 1'],
    /^\+OK( -ERR \w+ is not allowed in cluster mode){3} -ERR DB index/,
  ],
  [['SORT b BY {b}* GET {b}*->f GET #', 'SORT b BY *{b}'], '*0 -ERR BY option of SORT denied in Cluster mode'],
  [[script("return redis.call('get', 'a')")], 'access a non local key'],
  [[script("return redis.call('incr', 'b') + redis.call('incr', 'c')")], ':2'],
  [[script("#!lua\nreturn redis.call('get', 'b')", 'c')], 'keys that do not hash to the same slot'],
  [
    [
      'MSET {b}1 1 {b}2 2',
      'RENAME {b}1 {b}3',
      'DEL {b}2',
      'CLUSTER COUNTKEYSINSLOT 3300',
      'CLUSTER GETKEYSINSLOT 3300 9',
    ],
    ':1 :1 *1 $4 {b}3',
  ],
  [
    ['SET b 1', 'DEBUG RELOAD', 'CLUSTER COUNTKEYSINSLOT 3300', 'FLUSHALL', 'CLUSTER COUNTKEYSINSLOT 3300'],
    ':1 +OK :0',
  ],
  [
    ['CONFIG SET cluster-slot-stats-enabled net', 'SET b 1', 'CLUSTER SLOT-STATS ORDERBY network-bytes-in LIMIT 1'],
    ':3300 *6 $9 key-count :1 $16 network-bytes-in :27 $17 network-bytes-out :5',
  ],
])('%j', async (commands, replies) => {
  const { client } = await startNode();
  expect(await client.send(...commands)).toMatch(replies);
});

describe('a pattern', () => {
  const FILL = ['DEBUG POPULATE 20000 other', 'SET b 1', 'SET {b}1 1', 'SET x{b}2 1', 'SET {}b 1', 'SET a{c}{b} 1'];

  test.each([
    { name: 'with a tag finds the keys of its slot', pattern: '{b}*', keys: '*1 $4 {b}1' },
    { name: 'with a tag after plain bytes does too', pattern: 'x{b}?', keys: '*1 $5 x{b}2' },
    { name: 'that is plain finds its key', pattern: 'b', keys: '*1 $1 b' },
    { name: 'with a wildcard before its tag finds other slots', pattern: 'a*{b}', keys: '*1 $7 a{c}{b}' },
    { name: 'with a wildcard in its tag does too', pattern: '{?}1', keys: '*1 $4 {b}1' },
    { name: 'with an empty tag does too', pattern: '{}*', keys: '*1 $3 {}b' },
  ])('$name', async ({ pattern, keys }) => {
    const { client } = await startNode();
    await client.send(...FILL);
    expect(await client.send(`KEYS ${pattern}`)).toBe(keys);
    expect(await client.send(`SCAN 0 MATCH ${pattern} COUNT 99999`)).toBe(`*2 $1 0 ${keys}`);
  });

  test('of a small slot is scanned in one call, and of a large slot in several', async () => {
    const { client } = await startNode();
    await client.send(...FILL);
    expect(await client.send('SCAN 0 MATCH {b}*')).toBe('*2 $1 0 *1 $4 {b}1');
    await client.send('DEBUG POPULATE 2000 {b}');
    expect(await client.send('SCAN 0 MATCH {b}*')).not.toMatch(/^\*2 \$1 0 /);
  });
});

test('a key that has expired in a migrating slot is asked for on the target', async () => {
  const { client, clock } = await startNode();
  await client.send('DEBUG SET-ACTIVE-EXPIRE 0', 'SET b 1 PX 10', `CLUSTER SETSLOT 3300 MIGRATING ${PEER}`);
  await clock.advance(11);
  expect(await client.send('SET b 2')).toBe('-ASK 3300 127.0.0.1:2');
});

test('a replica serves reads only after READONLY', async () => {
  const { client } = await startNode(
    `${ME} :1@0 myself,slave ${PEER} 0 0 1 connected\n${PEER} 127.0.0.1:0@0 master - 0 0 2 connected 0-16383`,
  );
  const moved = '-MOVED 15495 127.0.0.1:0';
  expect(await client.send('GET a', 'READONLY', 'GET a', 'DEL a', 'READWRITE', 'GET a')).toBe(
    `${moved} +OK $-1 ${moved} +OK ${moved}`,
  );
});

test('those who wait on a slot are sent away when it goes, and the file says so before the reply', async () => {
  const { client, connect, clock, file } = await startNode();
  const [blocked, subscriber] = [connect(), connect()];
  await blocked.send('BLPOP b 0');
  await subscriber.send('SSUBSCRIBE b');
  await client.send(`CLUSTER SETSLOT 3300 NODE ${PEER}`);
  expect(file()).toContain('0-3299 3301-9999');
  await clock.advance(100);
  expect(await blocked.replies()).toBe('-MOVED 3300 127.0.0.1:2');
  expect(await subscriber.replies()).toBe('*3 $12 sunsubscribe $1 b :0');
});

test('two nodes cannot share a file', async () => {
  const { settings } = await startNode();
  await expect(startInProcess({ settings })).rejects.toThrow('in use by another node');
});

test('a standalone server says that it is no cluster node', async () => {
  const client = (await startInProcess()).connect();
  expect(await client.send('CLUSTER INFO')).toBe('-ERR This instance has cluster support disabled');
});
