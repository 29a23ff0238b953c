import { type Hints, times } from '../hints.ts';
import { blocks } from '../time.ts';

export default {
  keyPrefix: 'list',
  smallLimits: { 'list-max-listpack-size': 4, 'list-compress-depth': 1 },
  // A node holds 8 kB by default.
  largeSizes: [130, 1500, 2000],
  hugeSizes: [9000],
  populate: (key, size, draw) => [['RPUSH', key, ...times(size, () => draw.element())]],
  contents: { list: (key) => [['LRANGE', key, '0', '-1']] },
  commands: {
    'lpush rpush linsert': { weight: 2 },
    // Redis cuts the index to 32 bits in a short list, and so may find an element.
    lset: { skip: (words) => Math.abs(Number(words[2])) >= 2 ** 31 },
    ltrim: { weight: 0.3 },
    'blpop brpop brpoplpush blmove': blocks(-1),
    blmpop: blocks(1),
  },
} satisfies Hints;
