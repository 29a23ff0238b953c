/**
 * What client libraries, job queues and monitoring tools send and check, beyond what the tests with real libraries show.
 * `CINNABAR_BIN=$REDIS_BIN` runs this file on Redis, where it passes too.
 */
import { createClient } from 'redis';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { eventually, launchForFile, toValue, toWire } from './support/index.ts';

const server = await launchForFile();
const admin = await server.connect();
beforeEach(async () => {
  await admin.call('FLUSHALL');
});

async function connect(protocol: 2 | 3 = 2) {
  const client = await server.connect({ protocol });
  onTestFinished(() => client.close());
  return client;
}

const split = (...lines: string[]) => lines.map((line) => line.split(' '));
const evaluate = (script: string, ...args) => admin.call('EVAL', script, 0, ...args);
const untilBlocked = () => eventually(async () => (await admin.info('clients')).blocked_clients === '1');

describe('on connecting', () => {
  test('a pipelined handshake survives the subcommand that only Redis Enterprise has', async () => {
    const client = await connect();
    const replies = await client.pipeline(
      split(
        'hello 3 auth default any setname app',
        'SELECT 2',
        'client SetInfo lib-ver 6.4.0',
        'CLIENT SETINFO LIB-NAME node-redis',
        'CLIENT MAINT_NOTIFICATIONS ON moving-endpoint-type internal-ip',
        'CLIENT GETNAME',
      ),
    );
    expect(replies.map(toValue)).toMatchObject([
      { server: 'redis', proto: 3 },
      ...['OK', 'OK', 'OK'],
      { message: expect.stringMatching(/^ERR unknown subcommand/) },
      'app',
    ]);
    expect(await client.wire('HELLO', 4)).toMatch(/^-NOPROTO /);
  });

  test('INFO is verbatim text with CRLF, and passes the checks of version, loading and policy', async () => {
    const wire = await (await connect(3)).wire('INFO');
    expect(wire).toMatch(/^=\d+\r\ntxt:# Server\r\n/);
    expect(wire).not.toMatch(/[^\r]\n|valkey_version|dragonfly_version/);
    // Sidekiq compares the version with "4" as text.
    expect(await admin.info()).toMatchObject({
      redis_version: expect.stringMatching(/^[89]\.\d+\.\d+$/),
      loading: '0',
      maxmemory_policy: 'noeviction',
    });
  });

  test('CLIENT LIST keeps a name in base64, and has the integers that redis-py parses', async () => {
    await (await connect()).call('CLIENT', 'SETNAME', 'bull:cXVldWU=');
    const line = (await admin.call('CLIENT', 'LIST')).split('\n').find((each) => each.includes(' name=bull:cXVldWU= '));
    expect(line).toMatch(/ addr=127\.0\.0\.1:\d+ /);
    for (const field of 'id age idle db sub psub multi qbuf qbuf-free obl argv-mem oll omem tot-mem'.split(' ')) {
      expect(line).toMatch(new RegExp(`(^| )${field}=-?\\d+ `));
    }
  });
});

describe('job queues', () => {
  test('a blocked command times out after a fraction of a second with a RESP3 null', async () => {
    const commands = split('BZPOPMIN z 0.014', 'BRPOPLPUSH a b 0.014', 'BRPOP a b 0.014', 'XREAD BLOCK 1 STREAMS s $');
    expect((await (await connect(3)).pipeline(commands)).map(toWire)).toEqual(Array(4).fill('_\r\n'));
  });

  describe.each([
    ['a script', (write) => [['EVAL', 'redis.call(unpack(ARGV))', 0, ...write]]],
    ['a transaction', (write) => [['MULTI'], write, ['EXEC']]],
    ['a script in a transaction', (write) => [['MULTI'], ['EVAL', 'redis.call(unpack(ARGV))', 0, ...write], ['EXEC']]],
  ])('a write in %s', (_name, wrap) => {
    test.each([
      ['BZPOPMIN k 0', 'ZADD k 1.5 m', '*3 $1 k $1 m ,1.5 '],
      ['BRPOPLPUSH k active 0', 'LPUSH k job', '$3 job '],
      ['XREAD BLOCK 0 STREAMS k $', 'XADD k 1-1 f v', '%1 $1 k *1 *2 $3 1-1 *2 $1 f $1 v '],
    ])('wakes %s', async (wait, write, wanted) => {
      const reply = (await connect(3)).wire(...wait.split(' '));
      await untilBlocked();
      await admin.pipeline(wrap(write.split(' ')));
      expect((await reply).replaceAll('\r\n', ' ')).toBe(wanted);
    });
  });

  test('the order of the keys of BRPOP is their priority, and keys are bytes', async () => {
    const [high, low] = ['celery', 'celery\x06\x163'];
    await admin.pipeline([
      ['LPUSH', low, 'later'],
      ['LPUSH', high, 'first'],
    ]);
    expect(await admin.call('BRPOP', high, low, 1)).toEqual([high, 'first']);
    expect(await admin.call('BRPOP', high, low, 1)).toEqual([low, 'later']);
  });

  test('a SCAN whose caller deletes each page misses no key', async () => {
    await admin.call('MSET', ...Array.from({ length: 5000 }, (_, i) => [`keyv:${i}`, 1]).flat(), 'other', 1);
    await admin.call('SADD', 'keyv:set', 1);
    let cursor = '0';
    do {
      const [next, keys] = await admin.call('SCAN', cursor, 'MATCH', 'keyv:*', 'COUNT', 100, 'TYPE', 'string');
      if (keys.length > 0) await admin.call('UNLINK', ...keys);
      cursor = next;
    } while (cursor !== '0');
    expect((await admin.call('KEYS', '*')).sort()).toEqual(['keyv:set', 'other']);
  });

  test('the expiry of a key that nobody reads is announced', async () => {
    const listener = await connect();
    await listener.call('SUBSCRIBE', '__keyevent@0__:expired');
    await admin.pipeline(split('CONFIG SET notify-keyspace-events Ex', 'SET delayed job PX 1'));
    expect(toValue(await listener.read())).toEqual(['message', '__keyevent@0__:expired', 'delayed']);
  });
});

test.each([
  ['SUBSCRIBE', 'PUBLISH', 'NUMSUB'],
  ['SSUBSCRIBE', 'SPUBLISH', 'SHARDNUMSUB'],
])('%s gets any bytes from any database, and is counted', async (subscribe, publish, count) => {
  const listener = await connect();
  await listener.pipeline([
    ['SELECT', 5],
    [subscribe, 'socket.io#/#'],
  ]);
  expect(await admin.call('PUBSUB', count, 'socket.io#/#')).toEqual(['socket.io#/#', 1]);
  await admin.call(publish, 'socket.io#/#', Buffer.of(0, 13, 10, 255));
  expect(toWire(await listener.read())).toContain('$4\r\n\0\r\n\xff\r\n');
});

test.each([
  ["another client's write", () => admin.call('SET', 'k', 'new'), 'new'],
  ['its own write', (cache) => cache.set('k', 'new'), 'new'],
  ['a script', () => evaluate("redis.call('SET', 'k', 'new')"), 'new'],
  ['expiry', () => admin.call('PEXPIRE', 'k', 30), null],
  ['a flush', () => admin.call('FLUSHALL'), null],
])("node-redis's cache follows %s", async (_name, change, wanted) => {
  const socket = { host: server.host, port: server.port };
  const cache = await createClient({ socket, RESP: 3, clientSideCache: { ttl: 0, maxEntries: 0 } }).connect();
  onTestFinished(() => cache.destroy());
  expect(await cache.get('k')).toBeNull();
  await admin.call('SET', 'k', 'old');
  await eventually(async () => expect(await cache.get('k')).toBe('old'));
  await change(cache);
  await eventually(async () => expect(await cache.get('k')).toBe(wanted));
});

describe('scripts', () => {
  test('EVAL caches for EVALSHA, and a flush gives NOSCRIPT', async () => {
    const sha = await evaluate("return redis.sha1hex('return 7')");
    await evaluate('return 7');
    expect(await admin.call('EVALSHA', sha, 0)).toBe(7);
    await admin.call('SCRIPT', 'FLUSH');
    expect(await admin.wire('EVALSHA', sha, 0)).toMatch(/^-NOSCRIPT /);
  });

  test.each([
    [
      "redis.call('ZADD', 'z', 2097151 * 0x100000000 + 1, 'm') return redis.call('ZSCORE', 'z', 'm')",
      '9007194959773697',
    ],
    [
      "local n = 7368218934583295 return n .. ' ' .. tostring(n) .. ' ' .. cjson.encode(n)",
      Array(3).fill('7.3682189345833e+15').join(' '),
    ],
    ["return redis.call('INCR', 'id') .. ''", '1'],
    ["return cjson.encode({}) .. cjson.encode({1, nil, 'a/b'})", '{}[1,null,"a\\/b"]'],
    [
      "return {string.match('a:b:c', '.*:(.*)'), ('a:b'):match('[^:]+$'), ('a-b_1'):match('^[%w_%-]+$')}",
      ['c', 'b', 'a-b_1'],
    ],
    [
      "return {string.format('%06d', 42), ('a.b'):find('.', 1, true), '10' + 1, bit.band(0x1234, 0xff)}",
      ['000042', 2, 11, 0x34],
    ],
    ["local t = {} for i = 1, 7500 do t[i] = i end return redis.call('RPUSH', 'l', unpack(t, 1, 7000))", 7000],
    [
      "return {type(redis.call('GET', 'k')), type(redis.call('MGET', 'k')[1]), redis.call('TYPE', 'k').ok}",
      ['boolean', 'boolean', 'none'],
    ],
    ["return redis.pcall('SELECT', 99).err", 'ERR DB index is out of range'],
    [
      "redis.call('XADD', 's', '*', 'f', 'v') return #redis.call('XREAD', 'STREAMS', 's', 0)[1][2] + #redis.call('TIME')",
      3,
    ],
    [
      "redis.call('HSET', 'h', 'f', 'v') return {redis.call('HGETALL', 'h'), redis.call('SCAN', 0)[2], redis.call('PUBLISH', 'c', 'm')}",
      [['f', 'v'], ['h'], 0],
    ],
  ])('%s, even for a caller in RESP3', async (script, wanted) => {
    expect(await (await connect(3)).call('EVAL', script, 0)).toEqual(wanted);
  });

  test('cmsgpack reads holes, map16 and a timestamp as a double', async () => {
    const packed = Buffer.from('93 c0 de0001 a161 01 cb4278bcfe56800000'.replaceAll(' ', ''), 'hex');
    const script = "local t = cmsgpack.unpack(ARGV[1]) return {type(t[1]), t[2].a, t[3] .. ''}";
    expect(await evaluate(script, packed)).toEqual(['nil', 1, '1700000000000']);
  });
});

describe('monitoring', () => {
  test('INFO has the fields and the line formats that dashboards read', async () => {
    await admin.pipeline(split('SET k v EX 100', 'PFCOUNT k'));
    const info = await admin.info('all');
    const numbers =
      `tcp_port process_id uptime_in_seconds uptime_in_days connected_clients blocked_clients connected_slaves
      used_memory used_memory_rss mem_fragmentation_ratio used_cpu_user aof_enabled expired_keys evicted_keys keyspace_misses
      total_connections_received total_commands_processed total_net_input_bytes total_net_output_bytes`.split(/\s+/);
    expect(numbers.filter((name) => !/^[\d.]+$/.test(info[name]))).toEqual([]);
    expect(info).toMatchObject({
      role: 'master',
      rdb_last_bgsave_status: 'ok',
      used_memory_human: expect.stringMatching(/^[\d.]+[KM]$/),
      used_memory_peak_human: expect.stringMatching(/^[\d.]+[KM]$/),
      db0: expect.stringMatching(/^keys=1,expires=1,avg_ttl=\d+/),
      cmdstat_pfcount: expect.stringMatching(/^calls=1,usec=\d+,usec_per_call=[\d.]+,rejected_calls=0,failed_calls=1/),
      errorstat_WRONGTYPE: 'count=1',
    });
  });

  test("MONITOR shows a script, and then its calls as Lua's", async () => {
    const monitor = await connect();
    await monitor.call('MONITOR');
    await evaluate("redis.call('GET', 'k')");
    expect((await monitor.readMany(2)).map(toValue)).toEqual([
      expect.stringMatching(/^\d+\.\d{6} \[0 127\.0\.0\.1:\d+\] "EVAL" /),
      expect.stringMatching(/^\d+\.\d{6} \[0 lua\] "GET" "k"$/),
    ]);
  });
});
