import { type Hints, hasToken, oneOf } from '../hints.ts';
import { unordered } from '../normalise.ts';

const channel = oneOf('m1', 'm2', 'a:0', '', 'a\x00b');

export default {
  /** Has the connection listen to keyspace notifications, which are then compared after each command. */
  surround: (scenario, _draw, { call }) => [
    ['CONFIG', 'SET', 'notify-keyspace-events', 'KSAnocm'],
    ['PSUBSCRIBE', '*'],
    ['PUBLISH', 'channel', 'message'],
    // Redis announces MSETEX's expiry before its value, and not the growth of a string by a BITFIELD that fails.
    ...scenario.filter((words) => !hasToken(words, 'MSETEX', 'FAIL')),
    ...Array.from({ length: 40 }, call),
  ],
  arguments: { channel, shardchannel: channel },
  commands: {
    // Each name gets a reply of its own.
    'subscribe psubscribe ssubscribe unsubscribe punsubscribe sunsubscribe': {
      weight: 2,
      skip: (words) => words.length !== 2,
    },
    psubscribe: { before: () => [['HELLO', '3']] },
    'pubsub|channels pubsub|shardchannels': unordered,
  },
} satisfies Hints;
