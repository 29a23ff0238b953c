import type { Hints } from '../hints.ts';

export default {
  /** Has the connection listen to keyspace notifications, which are then compared after each command. */
  surround: (scenario) => [
    ['CONFIG', 'SET', 'notify-keyspace-events', 'KSAnocm'],
    ['PSUBSCRIBE', '*'],
    ['PUBLISH', 'channel', 'message'],
    // Redis announces MSETEX's expiry before its value, unlike SET's.
    ...scenario.filter(([name]) => name!.toUpperCase() !== 'MSETEX'),
  ],
  commands: {
    psubscribe: { before: () => [['HELLO', '3']] },
    'subscribe unsubscribe punsubscribe ssubscribe sunsubscribe spublish': { weight: 0 },
    'pubsub|channels pubsub|numsub pubsub|numpat pubsub|shardchannels pubsub|shardnumsub': { weight: 0 },
  },
} satisfies Hints;
