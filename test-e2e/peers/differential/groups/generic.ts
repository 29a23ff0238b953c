import type { Reply } from '../../../support/standalone.ts';
import { type Hints, hasToken, oneOf, wordsAfter } from '../hints.ts';
import { mapItems, sampleOf, scans, shapeOnly, sorted, textOf, unordered } from '../normalise.ts';
import { expiryArguments, givesDeadline, givesTimeLeft, takesDurationAfterKey } from '../time.ts';

const database = oneOf(0, 0, 0, 1, 1, 2, -1);

function upToZeroByte(item: Reply): Reply {
  return 'bytes' in item && item.bytes.includes(0)
    ? { ...item, bytes: item.bytes.subarray(0, item.bytes.indexOf(0)) }
    : item;
}

export default {
  arguments: {
    ...expiryArguments,
    ...{ db: database, 'destination-db': database, index: database, index1: database, index2: database },
    type: oneOf('string', 'list', 'hash', 'set', 'zset', 'stream', 'STRING'),
    'by-pattern': oneOf('nosort', 'string:*', 'hash:*->m1'),
    'get-pattern': oneOf('#', 'string:*', 'hash:*->m1', 'constant'),
  },
  commands: {
    // These need a second server.
    'migrate wait waitaof': { weight: 0 },
    'select swapdb flushdb': { weight: 0.1 },
    'del unlink move dbsize restore': { weight: 0.5 },
    // Redis lets such a deadline overflow.
    restore: { skip: (words) => Number(words[2]) > 2 ** 62 },
    'expire pexpire': takesDurationAfterKey,
    ttl: givesTimeLeft(1),
    pttl: givesTimeLeft(1000),
    expiretime: givesDeadline(1),
    pexpiretime: givesDeadline(1000),
    // Redis names a string's encoding by how it was written, and we by what it holds.
    'object|encoding': { normalise: (reply) => (/^(int|embstr|raw)$/.test(textOf(reply)) ? shapeOnly(reply) : reply) },
    keys: unordered,
    // A key written with a past deadline is counted until something comes across it.
    dbsize: { before: () => [['SCAN', '0', 'COUNT', '100000']] },
    scan: scans(1, () => 1),
    randomkey: sampleOf(() => ['KEYS', '*']),
    'dump object|idletime object|refcount object|freq': { weight: 0.3, normalise: shapeOnly },
    'sort sort_ro': {
      weight: 2,
      // Equal weights have no order under ALPHA, and an unsorted set has none at all.
      skip: (words) => hasToken(words, 'BY') && hasToken(words, 'ALPHA'),
      before: (words) => [['TYPE', words[1] ?? '']],
      // Redis converts a sorted set to its large encoding to sort it. This rebuilds one, and fails on other types.
      after: ([, key = '']) => [['ZRANGESTORE', key, key, '0', '-1']],
      normalise(whole, words, [type]) {
        // Redis's ALPHA compares only as far as a zero byte.
        const reply = hasToken(words, 'ALPHA') ? mapItems(whole, upToZeroByte) : whole;
        const isUnsorted = wordsAfter(words, 'BY').some((pattern) => !/^[^\0]*\*/.test(pattern));
        if (!isUnsorted || textOf(type!) !== 'set') return reply;
        return hasToken(words, 'LIMIT') && 'items' in reply ? { type: reply.type, items: [] } : sorted(reply);
      },
    },
  },
} satisfies Hints;
