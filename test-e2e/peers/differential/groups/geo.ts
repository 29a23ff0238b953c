import type { Draw } from '../draw.ts';
import { type Hints, hasToken, times, wordsAfter } from '../hints.ts';
import { shapeOnly, sorted } from '../normalise.ts';
import { shortestDoubles } from './sorted-set.ts';

/** Mostly near one place, so that searches find something; never twice the same, so that distances do not tie. */
function coordinate(centre: number, limit: number) {
  return (draw: Draw) => {
    if (draw.chance(0.8)) return (centre + draw.fraction() * draw.pick([0.01, 1, 10])).toFixed(7);
    return (draw.pick([-1, 1]) * limit * (1 - draw.fraction() * draw.pick([0.01, 1]))).toFixed(7);
  };
}

const longitude = coordinate(13, 180);
const latitude = coordinate(38, 85.05);
const distance = (draw: Draw) => (draw.fraction() * draw.pick([1, 100, 5000, 1e6])).toFixed(2);

export default {
  keyPrefix: 'geo',
  smallLimits: { 'zset-max-listpack-entries': 4 },
  largeSizes: [127, 129],
  hugeSizes: [1500],
  populate: (key, size, draw) => [
    ['GEOADD', key, ...times(size, (i) => [longitude(draw), latitude(draw), draw.nthElement(i)])],
  ],
  arguments: { longitude, latitude, radius: distance, width: distance, height: distance },
  commands: {
    geoadd: { weight: 3 },
    geopos: { normalise: shortestDoubles },
    'georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch geosearchstore': {
      // Under ANY the server chooses the matches. Scores that are not positions give ties.
      skip: (words) =>
        words.includes('zset:0') || (hasToken(words, 'ANY') && hasToken(words, 'STORE', 'STOREDIST', 'GEOSEARCHSTORE')),
      // A stored distance may differ in its last digit, since sines and cosines do between libraries.
      after(words) {
        if (!hasToken(words, 'STOREDIST')) return [];
        const stored = hasToken(words, 'GEOSEARCHSTORE') ? words.slice(1, 2) : wordsAfter(words, 'STOREDIST');
        return stored.map((key) => ['DEL', key]);
      },
      normalise(reply, words) {
        if (hasToken(words, 'ANY')) return shapeOnly(reply);
        return shortestDoubles(hasToken(words, 'ASC', 'DESC', 'COUNT') ? reply : sorted(reply));
      },
    },
  },
} satisfies Hints;
