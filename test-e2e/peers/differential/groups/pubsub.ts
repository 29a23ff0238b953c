import { type Hints, hasToken } from '../hints.ts';

export default {
  /** Has the connection listen to keyspace notifications, which are then compared after each command. */
  surround: (scenario) => [
    ['CONFIG', 'SET', 'notify-keyspace-events', 'KSAnocm'],
    ['PSUBSCRIBE', '*'],
    ['PUBLISH', 'channel', 'message'],
    // Redis announces MSETEX's expiry before its value, and not the growth of a string by a BITFIELD that fails.
    ...scenario.filter((words) => !hasToken(words, 'MSETEX', 'FAIL')),
  ],
  commands: {
    psubscribe: { before: () => [['HELLO', '3']] },
    'subscribe unsubscribe punsubscribe ssubscribe sunsubscribe spublish': { weight: 0 },
    'pubsub|channels pubsub|numsub pubsub|numpat pubsub|shardchannels pubsub|shardnumsub': { weight: 0 },
  },
} satisfies Hints;
