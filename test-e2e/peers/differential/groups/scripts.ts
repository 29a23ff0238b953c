import type { Hints, Words } from '../hints.ts';

const RELAYS = [
  'return redis.pcall(unpack(ARGV))',
  'redis.setresp(3) return redis.pcall(unpack(ARGV))',
  'return redis.call(unpack(ARGV))',
];
const COPY_BY_PAYLOAD = `
  local payload = redis.call('DUMP', KEYS[1])
  local reply = payload and redis.pcall('RESTORE', KEYS[1], 0, payload, 'REPLACE', unpack(ARGV))
  -- Redis, whose version is later than the one we report, refuses its own payload of some trimmed streams.
  if reply and reply.err and redis.REDIS_VERSION_NUM > 0x080200 and redis.call('TYPE', KEYS[1]).ok == 'stream' then
    redis.call('PERSIST', KEYS[1])
    reply = redis.status_reply('OK')
  end
  -- Only Redis's payload tells that a hash has once had a deadline, which shows in its encoding.
  if payload then redis.pcall('HSETEX', KEYS[1], 'PXAT', 4102444800000, 'FIELDS', 1, 'm1', 1) end
  return reply`;
/** Well under what Lua can unpack. */
const MOST_WORDS = 1000;

export default {
  /** Sends most commands through a script, so that their replies become Lua values and then replies again. */
  surround(scenario, draw, { ruleFor }) {
    const keys = scenario.flat().filter((word) => /^(?!hll|geo)[a-z]+:\d$/.test(word));
    return scenario.flatMap((words): Words[] => {
      const { before, after } = ruleFor(words);
      // What a script selects ends with it, and a rule that sends other commands compares their plain replies.
      // XINFO's map has more fields in Redis, which changes the order of its table.
      const staysPlain =
        before || after || /^(hello|config|select|xinfo)$/i.test(words[0]!) || words.length > MOST_WORDS;
      const call = staysPlain || draw.chance(0.2) ? words : ['EVAL', draw.pick(RELAYS), '0', ...words];
      if (!draw.chance(0.03)) return [call];
      return [call, ['EVAL', COPY_BY_PAYLOAD, '1', draw.pick(keys), ...draw.pick([[], ['ABSTTL'], ['IDLETIME', '5']])]];
    });
  },
  commands: { eval: { inner: (words) => (RELAYS.includes(words[1]!) ? words.slice(3) : undefined) } },
} satisfies Hints;
