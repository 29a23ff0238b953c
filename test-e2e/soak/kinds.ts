/** The soak's keys. What one holds follows from its version alone, so any write that is lost or repeated shows. */
import type { Command, Value } from '../support/standalone.ts';

export interface Kind {
  readonly name: string;
  /** How many keys it writes, if not one. */
  readonly keyCount?: number;
  /** Takes the key from the version before to this one. Several commands go as a transaction. */
  write(key: string, version: number): Command[];
  read(key: string): Command;
  /** The reply to `read`. Version 0 is a key that was never written. */
  expected(key: string, version: number): Value;
}

/** A collection keeps its last few elements, so the data stops growing. */
const KEPT = 3;
const DAY_MS = 86_400_000;
const BALANCE = 1_000_000;

const TRANSFER = `
  if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('SET', KEYS[1], ARGV[1]) end
  redis.call('DECR', KEYS[1])
  return redis.call('INCR', KEYS[2])`;

/** Half of the keys get elements too long for the compact encodings. */
function element(key: string, version: number): string {
  return `${version}`.padStart(/[02468]}/.test(key) ? 100 : 10, '0');
}

function keptAt(version: number): number[] {
  return Array.from({ length: KEPT }, (_, at) => version - KEPT + 1 + at).filter((each) => each > 0);
}

/** Versions take turns at one place more than are kept, so one place is always empty. */
function probed<T>(version: number, present: (each: number) => T, absent: T): T[] {
  return Array.from({ length: KEPT + 1 }, (_, place) => {
    const kept = keptAt(version).find((each) => each % (KEPT + 1) === place);
    return kept === undefined ? absent : present(kept);
  });
}

const placeOf = (key: string, version: number): string => element(key, version % (KEPT + 1));
const placesOf = (key: string): string[] => Array.from({ length: KEPT + 1 }, (_, place) => element(key, place));
const textOf = (key: string, version: number): string => element(key, version).repeat(1 + (version % 20));

export const KINDS: readonly Kind[] = [
  {
    name: 'string',
    write: (key, version) => [['SET', key, textOf(key, version), 'PX', DAY_MS]],
    read: (key) => ['GET', key],
    expected: (key, version) => (version === 0 ? null : textOf(key, version)),
  },
  {
    name: 'counter',
    write: (key) => [['INCR', key]],
    read: (key) => ['GET', key],
    expected: (_, version) => (version === 0 ? null : `${version}`),
  },
  {
    name: 'list',
    write: (key, version) => [
      ['RPUSH', key, element(key, version)],
      ['LTRIM', key, -KEPT, -1],
    ],
    read: (key) => ['LRANGE', key, 0, -1],
    expected: (key, version) => keptAt(version).map((each) => element(key, each)),
  },
  {
    name: 'hash',
    write: (key, version) => [
      ['HSETEX', key, 'PX', DAY_MS, 'FIELDS', 1, placeOf(key, version), version],
      ['HDEL', key, placeOf(key, version + 1)],
    ],
    read: (key) => ['HMGET', key, ...placesOf(key)],
    expected: (_, version) => probed<Value>(version, String, null),
  },
  {
    name: 'set',
    write: (key, version) => [
      ['SADD', key, placeOf(key, version)],
      ['SREM', key, placeOf(key, version + 1)],
    ],
    read: (key) => ['SMISMEMBER', key, ...placesOf(key)],
    expected: (_, version) => probed(version, () => 1, 0),
  },
  {
    name: 'zset',
    write: (key, version) => [
      ['ZADD', key, version, element(key, version)],
      ['ZREMRANGEBYRANK', key, 0, -KEPT - 1],
    ],
    read: (key) => ['ZRANGE', key, 0, -1],
    expected: (key, version) => keptAt(version).map((each) => element(key, each)),
  },
  {
    name: 'stream',
    write: (key, version) => [['XADD', key, 'MAXLEN', KEPT, `${version}-0`, 'field', element(key, version)]],
    read: (key) => ['XRANGE', key, '-', '+'],
    expected: (key, version) => keptAt(version).map((each) => [`${each}-0`, ['field', element(key, each)]]),
  },
  {
    name: 'transfer',
    keyCount: 2,
    // The comment makes many scripts of one, which the server must not keep for ever.
    write: (key, version) => [['EVAL', `${TRANSFER} -- ${key} ${version}`, 2, key, `${key}:to`, BALANCE]],
    read: (key) => ['MGET', key, `${key}:to`],
    expected: (_, version) => (version === 0 ? [null, null] : [`${BALANCE - version}`, `${version}`]),
  },
];
