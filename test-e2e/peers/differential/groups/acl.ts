import { type Draw, EDGE_INTEGERS, NEAR_NUMBERS } from '../draw.ts';
import { type Hints, hasToken, oneOf, times, USER, type Words } from '../hints.ts';

const CATEGORIES =
  'all read write keyspace string list set sortedset hash stream geo bitmap fast slow blocking dangerous';
/** Not `*`: we list `%RW~*` among other patterns as `~*` alone, since Redis cannot read back what it lists. */
const KEY_PATTERNS = ['*:*', '*:0', '*:1', '*:[12]', 's*', 'hash:*', 'list:?'];
const SWITCHES =
  'on off nopass resetpass >secret <secret allkeys resetkeys allchannels resetchannels &m* clearselectors';

function permission(draw: Draw, commands: string[]): string {
  if (draw.chance(0.4)) return draw.pick(['~', '~', '%R~', '%W~', '%RW~']) + draw.pick(KEY_PATTERNS);
  const subject = draw.chance(0.5) ? `@${draw.pick(CATEGORIES.split(' '))}` : draw.pick(commands);
  return draw.pick(['+', '+', '-']) + subject;
}

function rule(draw: Draw, commands: string[]): string {
  if (draw.chance(0.15)) return `(${times(draw.between(1, 4), () => permission(draw, commands)).join(' ')})`;
  if (draw.chance(0.04))
    return draw.pick(['reset', '+nothing', '+@nothing', '%~a', '%X~a', '(+get', '#abc', '~a b', 'junk']);
  return draw.chance(0.2) ? draw.pick(SWITCHES.split(' ')) : permission(draw, commands);
}

/**
 * To us IFEQ and IFNE read the value, every STORE names a key, and a count of keys, a list of
 * streams or DELEX's condition is read as strictly as the command itself reads it.
 */
function differsInKeys(words: Words): boolean {
  return (
    hasToken(words, 'IFEQ', 'IFNE', 'STORE', 'STOREDIST', 'STREAMS', 'DELEX') ||
    words.slice(1, 3).some((word) => ['0', ...NEAR_NUMBERS, ...EDGE_INTEGERS].includes(word))
  );
}

export default {
  /** Runs none of the scenario. It asks which keys each command has, and whether a user with random rules may run it. */
  surround(scenario, draw, { call }) {
    const requests = scenario.filter(
      (words) => words.length < 100 && !/^(HELLO|CONFIG)$/.test(words[0]!) && !differsInKeys(words),
    );
    const commands = requests.map(([name]) => name!);
    const questions = requests.flatMap((words): Words[] => {
      const question = draw.chance(0.6)
        ? ['ACL', 'DRYRUN', USER]
        : ['COMMAND', draw.pick(['GETKEYS', 'GETKEYSANDFLAGS'])];
      if (!draw.chance(0.1)) return [[...question, ...words]];
      return [['ACL', 'SETUSER', USER, ...times(draw.between(1, 4), () => rule(draw, commands))], call()];
    });
    return [['HELLO', draw.pick(['2', '3'])], ['ACL', 'SETUSER', USER, '+@all'], ...questions];
  },
  arguments: { username: oneOf(USER) },
  commands: {
    'acl|getuser': { weight: 5 },
    // Redis cuts a rule at a zero byte.
    'acl|setuser': { skip: (words) => words[2] !== USER || words.some((word) => word.includes('\0')) },
    'acl|list acl|users acl|whoami': {},
  },
} satisfies Hints;
