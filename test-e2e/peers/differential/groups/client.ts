import { type Hints, oneOf, type Words, wordsAfter } from '../hints.ts';
import { shapeOnly } from '../normalise.ts';

/** Redis checks a name only as far as a zero byte, and has no limit on its length. */
const hasOddName = (words: Words) => words.some((word) => word.includes('\0') || word.length > 4096);

export default {
  /** Mixes in the commands that are about the connection or the server, and that have one right reply. */
  surround: (scenario, draw, { call }) => scenario.flatMap((words) => (draw.chance(0.5) ? [call(), words] : [words])),
  arguments: { protover: oneOf(2, 3, 3, 1, 4), username: oneOf('default'), 'client-id': oneOf(0, -1) },
  commands: {
    'ping echo client|getname client|no-touch client|no-evict': {},
    'client|unblock client|unpause latency|history script|exists': {},
    'client|setinfo client|setname': { skip: hasOddName },
    hello: {
      // In a pipeline, Redis sends no reply to a login that fails.
      skip: (words) => hasOddName(words) || wordsAfter(words, 'AUTH').some((user) => user !== 'default'),
      // Its reply describes the server.
      normalise: (reply) => ('items' in reply ? { ...reply, items: [] } : reply),
    },
    'time lastsave memory|usage slowlog|len client|id': { normalise: shapeOnly },
    flushall: { weight: 0.1 },
  },
} satisfies Hints;
