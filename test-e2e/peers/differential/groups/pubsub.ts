import { type Hints, hasToken, oneOf, type Words } from '../hints.ts';
import { unordered } from '../normalise.ts';

const channel = oneOf('m1', 'm2', 'a:0', '', 'a\x00b');

/** An unsorted set has no order to take a LIMIT of, and Redis names a field of an overdue HSETEX as often as it was given. */
const mayDifferInEvents = (words: Words) =>
  (hasToken(words, 'BY') && hasToken(words, 'LIMIT')) ||
  (hasToken(words, 'HSETEX') && words.some((word, i) => /^[EP]X(AT)?$/i.test(word) && Number(words[i + 1]) <= 1));

export default {
  /** Has the connection listen to keyspace notifications, which are then compared after each command. */
  surround: (scenario, _draw, { call }) => [
    ['CONFIG', 'SET', 'notify-keyspace-events', 'KSAnocm'],
    ['PSUBSCRIBE', '*'],
    ['PUBLISH', 'channel', 'message'],
    // Redis announces MSETEX's expiry before its value, and not the growth of a string by a BITFIELD that fails.
    ...scenario.filter((words) => !hasToken(words, 'MSETEX', 'FAIL') && !mayDifferInEvents(words)),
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
