import { type Hints, times } from '../hints.ts';
import { sampleOf, scans, unordered } from '../normalise.ts';

export default {
  keyPrefix: 'set',
  smallLimits: { 'set-max-intset-entries': 8, 'set-max-listpack-entries': 4, 'set-max-listpack-value': 8 },
  largeSizes: [126, 128, 129, 510, 512, 513],
  hugeSizes: [3000],
  populate: (key, size, draw) => [['SADD', key, ...times(size, (i) => draw.nthElement(i))]],
  contents: { set: (key) => [['SMEMBERS', key]] },
  commands: {
    sadd: { weight: 4 },
    'smembers sinter sunion sdiff': unordered,
    // Redis may build the result from all of the first set, and keep the encoding that that took. This rebuilds it.
    sdiffstore: { after: ([, key = '']) => [['SUNIONSTORE', key, key]] },
    sscan: scans(2, () => 1),
    'srandmember spop': sampleOf((key) => ['SMEMBERS', key]),
    // The two servers are left with different members.
    spop: { weight: 0.3, after: (words) => [['DEL', words[1] ?? '']] },
  },
} satisfies Hints;
