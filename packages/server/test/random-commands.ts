/** Random commands on a few keys, whose values change their type and are often large enough for the background. */

const SMALL = 5;
/** Past the sizes at which values are saved, compacted and freed in steps. */
const LARGE = 3000;
const TYPES = ['string', 'list', 'set', 'integers', 'zset', 'hash', 'timed', 'stream'];

export const DATABASES = 2;

/** For each type, the DUMP payloads of a small value and of a large one. */
export function dumpEveryType(run) {
  const dumps = Object.fromEntries(TYPES.map((type) => [type, []]));
  for (const size of [SMALL, LARGE]) {
    const numbers = Array.from({ length: size }, (_, i) => i);
    const elements = numbers.map((n) => `element:${n}`);
    const numbered = elements.flatMap((element, n) => [n, element]);
    run('SET', 'string', elements.join());
    run('RPUSH', 'list', ...elements);
    run('SADD', 'set', ...elements);
    run('SADD', 'integers', ...numbers);
    run('ZADD', 'zset', ...numbered);
    run('HSET', 'hash', ...numbered);
    run('HSET', 'timed', ...numbered);
    run('HEXPIRE', 'timed', 100_000, 'FIELDS', size - 2, ...numbers.slice(2));
    for (const n of numbers) run('XADD', 'stream', `${n + 1}-1`, 'field', n);
    run('XGROUP', 'CREATE', 'stream', 'group', 0);
    run('XREADGROUP', 'GROUP', 'group', 'reader:0', 'COUNT', size >> 1, 'STREAMS', 'stream', '>');
    for (const type of TYPES) dumps[type].push(run('DUMP', type));
    run('FLUSHALL');
  }
  return dumps;
}

/** Keeps to a few keys, so that commands often meet the very value that a job is part-way through. */
export function randomCommands(random, dumps, { keyCount, typeOf }) {
  const pick = (...choices) => choices[random(choices.length)];
  const any = () => `key:${'-'.repeat(random(2))}${random(keyCount >> 1)}`;
  /** Mostly a key that holds that type, if any does. */
  const of = (type) => Array.from({ length: keyCount * 2 }, any).find((key) => typeOf(key) === type) ?? any();
  const [string, list, set, zset, hash, stream] = ['string', 'list', 'set', 'zset', 'hash', 'stream'].map(
    (type) => () => of(type),
  );
  const number = () => random(pick(SMALL, LARGE, LARGE));
  const count = () => 1 + random(pick(3, 3, 60, 60, LARGE));
  const element = () => (random(30) === 0 ? 'long'.repeat(count()) : `element:${number()}`);
  const ttl = () => pick(1, 40, 300, 10_000_000);
  const side = () => pick('LEFT', 'RIGHT');
  const reader = () => `reader:${random(3)}`;
  const some = (make) => {
    const first = number();
    return Array.from({ length: Math.min(count(), 400) }, (_, i) => make(first + i));
  };
  const fields = (make = (n) => n) => {
    const all = some(make);
    return ['FIELDS', all.length, ...all.flat()];
  };

  const types = Array.from({ length: pick(2, 4, 16) }, () => pick(...TYPES));
  const restore = () => ['RESTORE', any(), pick(0, 0, 0, ttl()), dumps[pick(...types)][pick(0, 1, 1, 1)], 'REPLACE'];
  const onKeys = [
    ...Array(6).fill(restore),
    () => [pick('DEL', 'UNLINK', 'PERSIST', 'TOUCH'), any()],
    () => [pick('RENAME', 'RENAMENX'), any(), any()],
    () => ['COPY', any(), any(), 'DB', random(DATABASES), 'REPLACE'],
    () => ['MOVE', any(), random(DATABASES)],
    () => ['PEXPIRE', any(), ttl()],
    () => ['SELECT', random(DATABASES)],
    () => ['MSET', ...some((n) => [`plain:${n % 700}`, 'v'.repeat(n % 90)]).flat()],
    () => ['DEL', ...some((n) => `plain:${n % 700}`)],
    () => ['SORT', pick(list, set, zset)(), 'ALPHA', 'LIMIT', 0, count(), 'STORE', list()],
    () => [pick('SUNIONSTORE', 'SINTERSTORE', 'SDIFFSTORE'), set(), set(), set()],
    () => [pick('ZUNIONSTORE', 'ZINTERSTORE', 'ZDIFFSTORE'), zset(), 2, zset(), pick(zset, set)()],
    () => ['ZRANGESTORE', zset(), zset(), random(9), -1],
    () => ['SCAN', 0, 'COUNT', count()],
    () => ['RANDOMKEY'],
    () => ['BITOP', 'XOR', string(), string(), string()],
  ];
  const onElements = [
    () => ['SET', pick(string(), `plain:${random(700)}`), element(), 'PX', ttl()],
    () => ['APPEND', string(), element()],
    () => ['SETRANGE', string(), number() * 100, element()],
    () => ['SETBIT', string(), number() * 100, 1],
    () => [pick('LPUSH', 'RPUSH'), list(), ...some(element)],
    () => [pick('LPOP', 'RPOP'), list(), count()],
    () => ['LSET', list(), number(), element()],
    () => ['LREM', list(), random(3) - 1, element()],
    () => ['LINSERT', list(), pick('BEFORE', 'AFTER'), element(), element()],
    () => ['LTRIM', list(), count(), -count()],
    () => ['LMOVE', list(), list(), side(), side()],
    () => ['LRANGE', list(), number(), number()],
    () => [pick('SADD', 'SREM'), set(), ...some(pick(String, element))],
    () => ['SPOP', set(), count()],
    () => ['SMOVE', set(), set(), pick(number, element)()],
    () => ['ZADD', zset(), ...some((n) => [number(), `element:${n}`]).flat()],
    () => ['ZINCRBY', zset(), number(), element()],
    () => ['ZREM', zset(), ...some(element)],
    () => [pick('ZPOPMIN', 'ZPOPMAX'), zset(), count()],
    () => [pick('ZREMRANGEBYSCORE', 'ZREMRANGEBYRANK'), zset(), number(), number()],
    () => ['HSET', hash(), ...some((n) => [n, element()]).flat()],
    () => ['HINCRBY', hash(), `counter:${random(3)}`, 1],
    () => [pick('HDEL', 'HMGET'), hash(), ...some(String)],
    () => [pick('HGETALL', 'HLEN'), hash()],
    () => ['HRANDFIELD', hash(), count()],
    () => ['HPEXPIRE', hash(), ttl(), ...fields()],
    () => [pick('HPERSIST', 'HGETDEL'), hash(), ...fields()],
    () => ['HGETEX', hash(), 'PX', ttl(), ...fields()],
    () => ['HSETEX', hash(), ...pick(['KEEPTTL'], ['PX', ttl()]), ...fields((n) => [n, element()])],
    () => ['XADD', stream(), ...pick([], ['MAXLEN', pick('~', '='), LARGE - count()]), '*', 'field', element()],
    () => ['XDEL', stream(), ...some((n) => `${n}-1`)],
    () => ['XACK', stream(), 'group', ...some((n) => `${n}-1`)],
    () => ['XACKDEL', stream(), 'group', pick('KEEPREF', 'DELREF', 'ACKED'), 'IDS', 1, `${number()}-1`],
    () => ['XTRIM', stream(), 'MINID', pick('~', '='), count(), pick('KEEPREF', 'DELREF', 'ACKED')],
    () => ['XREADGROUP', 'GROUP', 'group', reader(), 'COUNT', random(60) + 1, 'STREAMS', stream(), pick('>', 0)],
    () => ['XAUTOCLAIM', stream(), 'group', reader(), 0, number(), 'COUNT', random(60) + 1],
    () => ['XDELEX', stream(), pick('DELREF', 'ACKED'), 'IDS', 1, `${number()}-1`],
    () => ['XCLAIM', stream(), 'group', reader(), 0, ...some((n) => `${n}-1`), ...pick([], ['FORCE'])],
    () => ['XGROUP', 'DELCONSUMER', stream(), 'group', reader()],
    () => ['XGROUP', ...pick(['DESTROY', stream(), 'group'], [pick('CREATE', 'SETID'), stream(), 'group', number()])],
  ];
  const onDatabases = [
    () => ['SWAPDB', 0, 1],
    () => ['SWAPDB', 0, 1],
    () => [pick('FLUSHDB', 'FLUSHDB', 'FLUSHALL'), 'ASYNC'],
  ];

  return {
    fill: () => Array.from({ length: keyCount }, restore),
    next: () => pick(...(random(100) === 0 ? onDatabases : pick(onKeys, onElements, onElements)))(),
    setting: () =>
      pick(
        ['list-compress-depth', random(3)],
        ['list-max-listpack-size', pick(-2, 1, 16)],
        [`${pick('hash', 'set', 'zset')}-max-listpack-entries`, pick(0, 128, 1000)],
        ['set-max-intset-entries', pick(0, 512, 2 * LARGE)],
        ['notify-keyspace-events', pick('', 'KEA')],
      ),
    blocking: () =>
      pick(
        ['BLMOVE', list(), list(), side(), side(), 0.3],
        ['BLMPOP', 0.3, 2, list(), list(), side(), 'COUNT', count()],
        ['BZMPOP', 0.3, 1, zset(), 'MIN', 'COUNT', count()],
        ['XREADGROUP', 'GROUP', 'group', reader(), 'COUNT', 9, 'BLOCK', 300, 'STREAMS', stream(), '>'],
      ),
  };
}
