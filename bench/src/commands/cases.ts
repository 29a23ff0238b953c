/**
 * A call of every data command. A word with `$` names a property of `Place`, and `$dump` is the key's DUMP payload.
 * A call that changes the data has a second that puts it back, unmeasured, so every run starts from the same data.
 */
import { type Type, YEAR_2100 } from './data.ts';

export type Case = {
  type: Type;
  call: string;
  undo?: string;
  /** A second call on the same key would find nothing left to do. */
  oncePerKey?: boolean;
  /** The size of a value makes no difference to it. */
  onlySmall?: boolean;
  readsEveryKey?: boolean;
};

type Row = string | [call: string, undo: string];

/** Runs once for each key that was touched. */
export const COPY_BACK = 'COPY $spare $key REPLACE';
const DELETE_OUT = 'DEL $out';

function on(type: Type, rows: Row[], options: Partial<Case> = {}): Case[] {
  return rows.map((row) => ({
    type,
    ...options,
    ...(typeof row === 'string' ? { call: row } : { call: row[0], undo: row[1] }),
  }));
}
const undoneBy = (undo: string, ...calls: string[]): Row[] => calls.map((call) => [call, undo]);

const strings = [
  ...on('string', [
    'GET $key',
    'SET $key $value',
    'SET $key $value XX GET',
    'GETSET $key $value',
    'MGET $key $key2 $key3',
    'MSET $key $value $key2 $value $key3 $value',
    'STRLEN $key',
    'GETRANGE $key 2 -3',
    'SUBSTR $key 2 11',
    'SETRANGE $key 5 $word',
    ['APPEND $key $word', COPY_BACK],
    ...undoneBy('SET $key $value', 'GETDEL $key', 'DELEX $key IFEQ $value', 'DELIFEQ $key $value'),
    ...undoneBy(DELETE_OUT, 'SETNX $out $value', 'MSETNX $out $value', 'SET $out $value NX PX 900000'),
    ...undoneBy('PERSIST $key', 'SETEX $key 900 $value', 'PSETEX $key 900000 $value', 'GETEX $key EX 900'),
    ['MSETEX 1 $key $value EX 900', 'PERSIST $key'],
  ]),
  ...on('string', ['LCS $key $key2'], { onlySmall: true }),
  ...on(
    'counter',
    ['INCR $key', 'DECR $key', 'INCRBY $key 25', 'DECRBY $key 25', ['INCRBYFLOAT $key 0.25', 'SET $key 123456']],
    { onlySmall: true },
  ),
  ...on('string', ['KEYS counter:*77'], { onlySmall: true, readsEveryKey: true }),
];

const bitmaps = on('string', [
  'GETBIT $key $bit',
  ['SETBIT $key $bit 1', 'SET $key $value'],
  'BITCOUNT $key',
  'BITPOS $key 1',
  ['BITOP AND $out $key $key2', DELETE_OUT],
  ['BITFIELD $key INCRBY u8 16 1 GET i16 40', 'SET $key $value'],
  'BITFIELD_RO $key GET u16 24',
]);

const wholeValues = (['string', 'hash', 'list', 'set', 'zset', 'stream'] as const).flatMap((type) =>
  on(type, ['DUMP $key', ...undoneBy(DELETE_OUT, 'COPY $key $out', 'RESTORE $out 0 $dump'), ['DEL $key', COPY_BACK]], {
    oncePerKey: true,
  }),
);

const keys = [
  ...wholeValues,
  ...on('string', [
    ['RENAME $key $out', 'RENAME $out $key'],
    ['RENAMENX $key new:$out', 'RENAME new:$out $key'],
    ['UNLINK $key', COPY_BACK],
    ['MOVE $key 1', 'EVAL $moveBack 1 $key'],
    ...undoneBy(
      'PERSIST $key',
      'EXPIRE $key 900',
      'PEXPIRE $key 900000',
      `EXPIREAT $key ${YEAR_2100}`,
      `PEXPIREAT $key ${YEAR_2100}000`,
    ),
  ]),
  ...on(
    'string',
    [
      ...['EXISTS', 'TOUCH', 'TYPE'].map((name) => `${name} $key`),
      ...['ENCODING', 'IDLETIME', 'REFCOUNT'].map((name) => `OBJECT ${name} $key`),
      'DBSIZE',
      'RANDOMKEY',
      'SWAPDB 2 3',
      'SCAN 0 COUNT 100',
    ],
    { onlySmall: true },
  ),
];

const deadlines = on(
  'session',
  [...['TTL', 'PTTL', 'EXPIRETIME', 'PEXPIRETIME'].map((name) => `${name} $key`), ['PERSIST $key', COPY_BACK]],
  { onlySmall: true, oncePerKey: true },
);

const FIELD = 'FIELDS 1 $member';
const hashes = [
  ...on('hash', [
    ...['HGET', 'HEXISTS', 'HSTRLEN'].map((name) => `${name} $key $member`),
    ...['HLEN', 'HGETALL', 'HKEYS', 'HVALS', 'HRANDFIELD'].map((name) => `${name} $key`),
    'HMGET $key $member $member2 $stranger',
    'HRANDFIELD $key $some WITHVALUES',
    'HSCAN $key 0 COUNT $some',
    'HSET $key $member $value',
    'HMSET $key $member $value $member2 $value',
    ['HSETNX $key $stranger $value', 'HDEL $key $stranger'],
    ...undoneBy('HSET $key $member $value', 'HDEL $key $member', `HGETDEL $key ${FIELD}`),
    ...undoneBy(
      COPY_BACK,
      `HEXPIRE $key 900 ${FIELD}`,
      `HPEXPIRE $key 900000 ${FIELD}`,
      `HEXPIREAT $key ${YEAR_2100} ${FIELD}`,
      `HPEXPIREAT $key ${YEAR_2100}000 ${FIELD}`,
      `HGETEX $key EX 900 ${FIELD}`,
      `HSETEX $key EX 900 ${FIELD} $value`,
    ),
  ]),
  ...on('session', [
    ...['HTTL', 'HPTTL', 'HEXPIRETIME', 'HPEXPIRETIME'].map((name) => `${name} $key ${FIELD}`),
    [`HPERSIST $key ${FIELD}`, `HEXPIREAT $key ${YEAR_2100} ${FIELD}`],
  ]),
  ...on('tally', ['HINCRBY $key $member 7', ['HINCRBYFLOAT $key $member 0.25', 'HSET $key $member 1000']]),
];

const lists = [
  ...on('list', [
    'LLEN $key',
    'LINDEX $key $index',
    'LRANGE $key 0 $some',
    'LPOS $key $value',
    'LSET $key $index $value',
    ...undoneBy('LPOP $key', 'LPUSH $key $value', 'LPUSHX $key $value'),
    ...undoneBy('RPOP $key', 'RPUSH $key $value', 'RPUSHX $key $value'),
    ...undoneBy(
      COPY_BACK,
      'LPOP $key',
      'RPOP $key',
      'BLPOP $key 1',
      'BRPOP $key 1',
      'LMPOP 1 $key LEFT COUNT 2',
      'BLMPOP 1 1 $key RIGHT',
      'LTRIM $key 1 -1',
      'LREM $key 1 $value',
      'LINSERT $key BEFORE $value $word',
    ),
    ...undoneBy(
      'LMOVE $key2 $key LEFT RIGHT',
      'RPOPLPUSH $key $key2',
      'BRPOPLPUSH $key $key2 1',
      'LMOVE $key $key2 RIGHT LEFT',
      'BLMOVE $key $key2 RIGHT LEFT 1',
    ),
    'SORT_RO $key ALPHA LIMIT 0 $some',
  ]),
  ...on('numbers', ['SORT $key']),
];

const sets = on('set', [
  ...['SCARD', 'SMEMBERS', 'SRANDMEMBER'].map((name) => `${name} $key`),
  ...['SINTER', 'SUNION', 'SDIFF', 'SINTERCARD 2'].map((name) => `${name} $key $key2`),
  ...undoneBy(DELETE_OUT, ...['SINTERSTORE', 'SUNIONSTORE', 'SDIFFSTORE'].map((name) => `${name} $out $key $key2`)),
  'SISMEMBER $key $member',
  'SMISMEMBER $key $member $member2 $stranger',
  'SRANDMEMBER $key $some',
  'SSCAN $key 0 COUNT $some',
  ['SADD $key $stranger', 'SREM $key $stranger'],
  ['SREM $key $member', 'SADD $key $member'],
  ['SMOVE $key $out $member', 'SMOVE $out $key $member'],
  ['SPOP $key', COPY_BACK],
]);

const ADD_BACK = 'ZADD $key $score $member';
const sortedSets = on('zset', [
  ...['ZSCORE', 'ZRANK', 'ZREVRANK'].map((name) => `${name} $key $member`),
  ...['ZCARD', 'ZRANDMEMBER'].map((name) => `${name} $key`),
  ...['ZINTER', 'ZUNION', 'ZDIFF', 'ZINTERCARD'].map((name) => `${name} 2 $key $key2`),
  ...undoneBy(DELETE_OUT, ...['ZINTERSTORE', 'ZUNIONSTORE', 'ZDIFFSTORE'].map((name) => `${name} $out 2 $key $key2`)),
  ['ZRANGESTORE $out $key 0 $some', DELETE_OUT],
  'ZMSCORE $key $member $member2 $stranger',
  'ZCOUNT $key $score +inf',
  'ZLEXCOUNT $key [$member +',
  'ZRANGE $key 0 $some',
  'ZREVRANGE $key 0 $some WITHSCORES',
  'ZRANGEBYSCORE $key $score +inf LIMIT 0 $some',
  'ZREVRANGEBYSCORE $key $score -inf WITHSCORES LIMIT 0 $some',
  'ZRANGEBYLEX $key [$member + LIMIT 0 $some',
  'ZREVRANGEBYLEX $key [$member - LIMIT 0 $some',
  'ZRANDMEMBER $key $some WITHSCORES',
  'ZSCAN $key 0 COUNT $some',
  ['ZADD $key $score $stranger', 'ZREM $key $stranger'],
  ...undoneBy(
    ADD_BACK,
    'ZINCRBY $key 6 $member',
    'ZREM $key $member',
    'ZREMRANGEBYSCORE $key $score $score',
    'ZREMRANGEBYLEX $key [$member [$member',
  ),
  ...undoneBy(
    COPY_BACK,
    'ZPOPMIN $key',
    'ZPOPMAX $key',
    'BZPOPMIN $key 1',
    'BZPOPMAX $key 1',
    'ZMPOP 1 $key MIN COUNT 2',
    'BZMPOP 1 1 $key MAX',
    'ZREMRANGEBYRANK $key 0 1',
  ),
]);

const geo = on('geo', [
  'GEOPOS $key $member',
  'GEOHASH $key $member',
  'GEODIST $key $member $member2 km',
  'GEOSEARCH $key FROMMEMBER $member BYBOX 30 20 km ASC WITHDIST',
  'GEORADIUS $key $longitude $latitude 15 km',
  'GEORADIUS_RO $key $longitude $latitude 15 km COUNT 5 WITHCOORD',
  'GEORADIUSBYMEMBER $key $member 15 km DESC',
  'GEORADIUSBYMEMBER_RO $key $member 15 km WITHHASH',
  ['GEOSEARCHSTORE $out $key FROMMEMBER $member BYRADIUS 15 km', DELETE_OUT],
  ['GEOADD $key $longitude $latitude $stranger', 'ZREM $key $stranger'],
]);

const hyperLogLogs = on('sketch', [
  'PFCOUNT $key',
  'PFCOUNT $key $key2',
  ['PFADD $key $word', COPY_BACK],
  ['PFMERGE $out $key $key2', DELETE_OUT],
]);

const streams = [
  ...on('stream', [
    'XLEN $key',
    'XRANGE $key $id + COUNT $some',
    'XREVRANGE $key $id - COUNT $some',
    'XREAD COUNT $some STREAMS $key $id',
    'XPENDING $key group',
    'XPENDING $key group - + $some',
    'XINFO STREAM $key',
    'XINFO GROUPS $key',
    'XINFO CONSUMERS $key group',
    ['XGROUP CREATE $key $member 0', 'XGROUP DESTROY $key $member'],
    ['XGROUP CREATECONSUMER $key group $member', 'XGROUP DELCONSUMER $key group $member'],
    ...undoneBy(
      COPY_BACK,
      'XADD $key * kind $word body $value',
      'XADD $key MAXLEN ~ $some * kind $word body $value',
      'XREADGROUP GROUP group reader COUNT 2 STREAMS $key >',
      'XACK $key group $id',
      'XCLAIM $key group other 0 $id',
      'XAUTOCLAIM $key group other 0 0 COUNT 2',
      'XDEL $key $id',
      'XDELEX $key IDS 1 $id',
      'XACKDEL $key group IDS 1 $id',
      `XSETID $key ${YEAR_2100}000-0`,
      'XGROUP SETID $key group $id',
    ),
  ]),
  ...on(
    'stream',
    undoneBy(COPY_BACK, 'XTRIM $key MAXLEN $some', 'XGROUP DESTROY $key group', 'XGROUP DELCONSUMER $key group reader'),
    { oncePerKey: true },
  ),
];

export const CASES = [
  strings,
  bitmaps,
  keys,
  deadlines,
  hashes,
  lists,
  sets,
  sortedSets,
  geo,
  hyperLogLogs,
  streams,
].flat();

/** The ACL categories that hold the data commands. */
export const CATEGORIES = 'string bitmap keyspace hash list set sortedset geo hyperloglog stream'.split(' ');

/**
 * Data commands with no case. They would destroy the data, need another server (see the resharding suite) or another
 * eviction policy, or are for debugging.
 */
export const WITHOUT_CASE = /^(flushall|flushdb|migrate|restore-asking|object\|freq|pfdebug|pfselftest|.*\|help)$/;

export const MOVE_BACK = "redis.call('SELECT', 1) return redis.call('MOVE', KEYS[1], 0)";
