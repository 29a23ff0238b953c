import type { Reply } from '../../../support/standalone.ts';
import type { Draw } from '../draw.ts';
import { type Hints, hasToken, times, type Words } from '../hints.ts';
import { mapItems, sampleOf, scans, textOf } from '../normalise.ts';
import { blocks } from '../time.ts';

/** Ranges by member are defined only where all scores are equal, so they get a key that nothing else writes to. */
const LEX_KEY = 'zset:lex';

const score = (draw: Draw) => `${draw.chance(0.3) ? '(' : ''}${draw.float()}`;
const member = (draw: Draw) => (draw.chance(0.3) ? draw.pick(['-', '+']) : draw.pick(['[', '(']) + draw.element());
const anyBound = (draw: Draw) => draw.pick([draw.integer(), draw.integer(), score(draw), member(draw)]);
const lexKeyOrOther = (draw: Draw) => (draw.chance(0.3) ? LEX_KEY : `zset:${draw.between(0, 2)}`);
const isByMemberElsewhere = (words: Words, key?: string) => hasToken(words, 'BYLEX') && key !== LEX_KEY;

const scan = scans(2, () => 2);

/**
 * Redis sometimes prints a digit more than a double needs, or breaks a tie in the last digit the other way. And
 * it loses the sign of -0 if a set that is being built is still small when that is added.
 */
export function shortestDoubles(reply: Reply): Reply {
  if ('items' in reply) return mapItems(reply, shortestDoubles);
  const text = textOf(reply);
  return /^(-0|-?[\d.]{16,}(e[+-]\d+)?|-?[\d.]+e\+(19|2[0-4]))$/.test(text)
    ? { ...reply, bytes: Buffer.from(String(Number(text))) }
    : reply;
}

export default {
  keyPrefix: 'zset',
  smallLimits: { 'zset-max-listpack-entries': 4, 'zset-max-listpack-value': 8 },
  largeSizes: [126, 128, 129, 700],
  hugeSizes: [5000],
  populate: (key, size, draw) => [
    ['ZADD', key, ...times(size, (i) => [draw.float(), draw.nthElement(i)])],
    ['ZADD', LEX_KEY, ...times(size, (i) => ['0', draw.nthElement(i)])],
  ],
  contents: { zset: (key) => [['ZRANGE', key, '0', '-1', 'WITHSCORES']] },
  arguments: { min: score, max: score, increment: (draw) => draw.float(), weight: (draw) => draw.float() },
  commands: {
    zadd: { weight: 5, normalise: shortestDoubles },
    'zincrby zscore zmscore zrank zrevrank zpopmin zpopmax zmpop zunion zinter zdiff': { normalise: shortestDoubles },
    'zrevrange zrangebyscore zrevrangebyscore': { normalise: shortestDoubles },
    'zlexcount zrangebylex zrevrangebylex zremrangebylex': {
      arguments: { key: () => LEX_KEY, min: member, max: member },
      skip: (words) => words.length > 3 && words[1] !== LEX_KEY,
    },
    zrange: {
      weight: 4,
      normalise: shortestDoubles,
      arguments: { key: lexKeyOrOther, start: anyBound, stop: anyBound },
      skip: (words) => isByMemberElsewhere(words, words[1]),
    },
    zrangestore: {
      weight: 2,
      arguments: { src: lexKeyOrOther, min: anyBound, max: anyBound },
      skip: (words) => isByMemberElsewhere(words, words[2]) || words[1] === LEX_KEY,
    },
    zscan: { ...scan, normalise: (...given) => shortestDoubles(scan.normalise!(...given)) },
    zrandmember: sampleOf((key) => ['ZRANGE', key, '0', '-1', 'WITHSCORES'], { hasValues: true }),
    'bzpopmin bzpopmax': { ...blocks(-1), normalise: shortestDoubles },
    bzmpop: { ...blocks(1), normalise: shortestDoubles },
  },
} satisfies Hints;
