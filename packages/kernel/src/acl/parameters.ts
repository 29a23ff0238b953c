import { ConfigError, type Parameter, parameter, WRONG_ARGUMENT_COUNT } from '@cinnabar/config';

export const requirepass = parameter.secret({ name: 'requirepass', summary: "The default user's password." });

/** Each line's words, as byte strings: the user's name, then its rules. */
export const userLines = parameter.custom<readonly string[][]>({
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
  combine(earlier, later) {
    if (!earlier.some(([name]) => name === later[0]![0])) return [...earlier, ...later];
    throw new ConfigError('Duplicate user found. A user can only be defined once in config files');
  },
  format: () => '',
  rewrite: (lines) => [...lines],
});

export const aclfile = parameter.string({
  name: 'aclfile',
  default: '',
  immutable: true,
  summary: 'A file of users, in place of `user` lines.',
});

export const acllogMaxLen = parameter.integer({
  name: 'acllog-max-len',
  default: 128,
  summary: 'How many refusals ACL LOG keeps.',
});

export const aclPubsubDefault = parameter.enum({
  name: 'acl-pubsub-default',
  values: ['allchannels', 'resetchannels'],
  default: 'resetchannels',
  summary: 'Which channels a new user may use.',
});

export const renameCommand = parameter.custom<readonly (readonly [from: string, to: string])[]>({
  name: 'rename-command',
  default: [],
  fileOnly: true,
  binary: true,
  summary: 'Gives a command another name, or with "" removes it.',
  parse(words) {
    if (words.length !== 2) throw new ConfigError(WRONG_ARGUMENT_COUNT);
    return [[words[0]!, words[1]!]];
  },
  combine: (earlier, later) => [...earlier, ...later],
  format: () => '',
  rewrite: (renames) => renames.map((rename) => [...rename]),
});

export const aclParameters: readonly Parameter<unknown>[] = [
  requirepass,
  userLines,
  aclfile,
  acllogMaxLen,
  aclPubsubDefault,
  renameCommand,
];
