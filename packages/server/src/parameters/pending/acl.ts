/** Users, and what they may run. */
import { ConfigError, parameter, WRONG_ARGUMENT_COUNT } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

/** Each line's words, as byte strings: the user's name, then its rules. */
const user = parameter.custom<readonly string[][]>({
  name: 'user',
  default: [],
  fileOnly: true,
  sensitive: true,
  binary: true,
  summary: 'Declares a user, with the rules of ACL SETUSER.',
  parse(words) {
    if (words.length === 0) throw new ConfigError(WRONG_ARGUMENT_COUNT);
    return [words];
  },
  combine: (earlier, later) => [...earlier, ...later],
  format: () => '',
  rewrite: (lines) => [...lines],
});

const renameCommand = parameter.custom<readonly (readonly [from: string, to: string])[]>({
  name: 'rename-command',
  default: [],
  fileOnly: true,
  summary: 'Gives a command another name, or with "" removes it.',
  parse(words) {
    if (words.length !== 2) throw new ConfigError(WRONG_ARGUMENT_COUNT);
    return [[words[0]!, words[1]!]];
  },
  combine: (earlier, later) => [...earlier, ...later],
  format: () => '',
  rewrite: (renames) => renames.map((rename) => [...rename]),
});

export const aclParameters = [
  defaultOnly(user),
  defaultOnly(renameCommand),
  defaultOnly(
    parameter.string({
      name: 'aclfile',
      default: '',
      immutable: true,
      summary: 'A file of users, in place of `user` lines.',
    }),
  ),
  parameter.integer({ name: 'acllog-max-len', default: 128, summary: 'How many refusals ACL LOG keeps.' }),
  parameter.enum({
    name: 'acl-pubsub-default',
    values: ['allchannels', 'resetchannels'],
    default: 'resetchannels',
    summary: 'Which channels a new user may use.',
  }),
];
