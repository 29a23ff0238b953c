import { EDGE_INTEGERS, NEAR_NUMBERS } from '../draw.ts';
import { type Hints, hasToken } from '../hints.ts';

/** Redis finds keys to track even after a count that the command refuses. */
const isOddCount = (word: string) => NEAR_NUMBERS.includes(word) || EDGE_INTEGERS.includes(word);

export default {
  /** Has the connection cache what it reads. Its invalidations are compared after each command. */
  surround: (scenario, draw, { call }) => [
    ['HELLO', '3'],
    ['CLIENT', 'TRACKING', 'ON', ...draw.pick([[], [], ['OPTIN'], ['OPTOUT']])],
    // We invalidate on SWAPDB, and on the growth of a string by a BITFIELD that fails. Redis tells of a flush before its reply.
    ...scenario
      .filter((words) => !hasToken(words, 'SWAPDB', 'FAIL', 'FLUSHDB') && !words.slice(1, 3).some(isOddCount))
      // With a deadline that has passed, Redis invalidates even a key that was missing.
      .filter((words) => !(hasToken(words, 'MSETEX') && hasToken(words, 'EXAT', 'PXAT')))
      .flatMap((words) => (draw.chance(0.1) ? [call(), words] : [words])),
  ],
  commands: {
    // Broadcasts come at the end of the server's turn, wherever that falls. After OFF, reads may or may not be remembered.
    'client|tracking': { weight: 0.3, skip: (words) => hasToken(words, 'BCAST', 'REDIRECT', 'OFF') },
    'client|caching': { weight: 3 },
    'client|trackinginfo client|getredir': {},
  },
} satisfies Hints;
