/** ACL: the commands over a server's users. */
import { randomBytes } from 'node:crypto';
import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, describeSystemError } from '@cinnabar/config';
import { type ReplyValue, writeValue } from '@cinnabar/resp';
import { subcommandSyntaxError } from '../command/command.ts';
import { CATEGORIES, commandGroup } from '../command/declaration.ts';
import { secretsFrom } from '../command/secrets.ts';
import { Arguments } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import { ReplyError, wrongArgumentCount } from '../errors.ts';
import { describeCommandDenial } from './acl.ts';
import { aclfile } from './parameters.ts';
import { RuleError, UnclosedSelector } from './rule-error.ts';
import type { Selector } from './selector.ts';
import { isValidUserName } from './user-file.ts';
import { DEFAULT_USER, type Users } from './users.ts';

const command = commandGroup('server');

const FLAGS = ['noscript', 'loading', 'stale'] as const;
const ADMIN_FLAGS = ['admin', ...FLAGS] as const;
const ON_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];
const MOST_PASSWORD_BITS = 4096;

const NO_ACL_FILE = new ReplyError(
  'ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the Redis configuration.',
);

/** Whether the subcommand's one optional argument is there. */
function hasArgument(call: Call): boolean {
  if (call.args.count > 3) throw subcommandSyntaxError(call);
  return call.args.count === 3;
}

const container = command({ name: 'acl', summary: 'Manages users and what they may do.', arity: -2 });

const setuser = command({
  name: 'acl|setuser',
  summary: 'Creates or changes a user, by all of the rules or none.',
  syntax: 'username [rule...]',
  arity: -3,
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  findSecrets: secretsFrom(2),
  run({ args, kernel, reply }) {
    const name = args.text(2);
    if (name === '') throw new ReplyError("ERR Usernames can't be empty");
    if (!isValidUserName(name)) throw new ReplyError("ERR Usernames can't contain spaces or null characters");
    try {
      kernel.acl.users.edit(name, args.texts(3));
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      throw new ReplyError(
        error instanceof UnclosedSelector
          ? `ERR Unmatched parenthesis in acl selector starting at '${error.rule}'.`
          : `ERR Error in ACL SETUSER modifier '${error.rule}': ${error.message}`,
      );
    }
    reply.ok();
  },
});

const deluser = command({
  name: 'acl|deluser',
  summary: 'Removes users, and closes their connections.',
  syntax: 'username...',
  arity: -3,
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  run({ args, kernel, reply }) {
    const names = args.texts(2);
    if (names.includes(DEFAULT_USER)) throw new ReplyError("ERR The 'default' user cannot be removed");
    reply.integer(kernel.acl.users.remove(names));
  },
});

function describeSelector(selector: Selector): Record<string, ReplyValue> {
  return Object.fromEntries(Object.entries(selector.describe()).map(([kind, rules]) => [kind, rules.join(' ')]));
}

const getuser = command({
  name: 'acl|getuser',
  summary: "Returns a user's rules.",
  syntax: 'username',
  arity: 3,
  flags: ADMIN_FLAGS,
  run({ args, kernel, reply }) {
    const profile = kernel.acl.users.find(args.text(2))?.profile;
    if (profile === undefined) return reply.null();
    writeValue(reply, {
      flags: new Set(profile.flags),
      passwords: [...profile.passwordHashes],
      ...describeSelector(profile.root),
      selectors: profile.alternatives.map(describeSelector),
    });
  },
});

const list = command({
  name: 'acl|list',
  summary: 'Returns every user, as a line of an ACL file.',
  arity: 2,
  flags: ADMIN_FLAGS,
  run: ({ kernel, reply }) => writeValue(reply, kernel.acl.users.describe()),
});

const users = command({
  name: 'acl|users',
  summary: 'Names the users.',
  arity: 2,
  flags: ADMIN_FLAGS,
  run({ kernel, reply }) {
    const names = kernel.acl.users.all.map(({ name }) => name);
    writeValue(reply, names);
  },
});

const whoami = command({
  name: 'acl|whoami',
  summary: "Names the connection's user.",
  arity: 2,
  flags: FLAGS,
  run: ({ client, reply }) => writeValue(reply, client.user?.name ?? null),
});

function usersWithFile({ kernel }: Call): Users {
  if (kernel.config.get(aclfile) === '') throw NO_ACL_FILE;
  return kernel.acl.users;
}

const load = command({
  name: 'acl|load',
  summary: 'Replaces the users with those of the ACL file, unless it has an error.',
  arity: 2,
  flags: ADMIN_FLAGS,
  run(call) {
    try {
      usersWithFile(call).loadFile();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const outcome = 'WARNING: ACL errors detected, no change to the previously active ACL rules was performed';
      throw new ReplyError(`ERR ${encodeUtf8(error.message)} ${outcome}`);
    }
    call.reply.ok();
  },
});

const save = command({
  name: 'acl|save',
  summary: 'Writes the users to the ACL file.',
  arity: 2,
  flags: ADMIN_FLAGS,
  tips: ON_ALL_NODES,
  run(call) {
    const saved = usersWithFile(call);
    try {
      saved.saveFile();
    } catch (error) {
      call.kernel.log.warning(`Writing ACL file for ACL SAVE: ${describeSystemError(error)}`);
      throw new ReplyError(
        'ERR There was an error trying to save the ACLs. Please check the server logs for more information',
      );
    }
    call.reply.ok();
  },
});

const cat = command({
  name: 'acl|cat',
  summary: 'Names the categories, or the commands of one.',
  syntax: '[category]',
  arity: -2,
  flags: FLAGS,
  run(call) {
    const { args, kernel, reply } = call;
    if (!hasArgument(call)) return writeValue(reply, CATEGORIES);
    const category = CATEGORIES.find((name) => args.is(2, name));
    if (category === undefined) throw new ReplyError(`ERR Unknown category '${args.excerpt(2)}'`);
    const members = kernel.commands.all().filter(({ categories }) => categories.includes(category));
    writeValue(
      reply,
      members.map(({ name }) => name),
    );
  },
});

const genpass = command({
  name: 'acl|genpass',
  summary: 'Returns a random password in hexadecimal, of 256 bits unless told otherwise.',
  syntax: '[bits:integer]',
  arity: -2,
  flags: FLAGS,
  run(call) {
    const bits = hasArgument(call) ? call.args.integer(2) : 256;
    if (bits <= 0 || bits > MOST_PASSWORD_BITS) {
      throw new ReplyError(
        `ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to ${MOST_PASSWORD_BITS}`,
      );
    }
    const digits = Math.ceil(bits / 4);
    call.reply.bulkText(randomBytes(digits).toString('hex').slice(0, digits));
  },
});

const log = command({
  name: 'acl|log',
  summary: 'Returns the latest refused logins and commands, or forgets them.',
  syntax: '[count:integer | RESET]',
  arity: -2,
  flags: ADMIN_FLAGS,
  run(call) {
    const { args, kernel, reply } = call;
    if (!hasArgument(call)) return kernel.acl.log.write(reply, 10);
    if (!args.is(2, 'reset')) return kernel.acl.log.write(reply, args.integer(2));
    kernel.acl.log.clear();
    reply.ok();
  },
});

const dryrun = command({
  name: 'acl|dryrun',
  summary: 'Tells whether a user may run a command, without running it.',
  syntax: 'username command [arg...]',
  arity: -4,
  flags: ADMIN_FLAGS,
  findSecrets: secretsFrom(4),
  run({ args, kernel, reply }) {
    const user = kernel.acl.users.find(args.text(2));
    if (user === undefined) throw new ReplyError(`ERR User '${args.excerpt(2)}' not found`);
    const request = Arguments.of(args.slices(3));
    const target = kernel.commands.resolve(request);
    if (target === undefined) throw new ReplyError(`ERR Command '${args.excerpt(3)}' not found`);
    if (!target.accepts(request.count)) throw wrongArgumentCount(target.name);
    const denial = user.profile.check(target, request);
    if (denial === undefined) return reply.ok();
    reply.bulkText(
      denial.reason === 'command'
        ? describeCommandDenial(user, target.name)
        : `User ${user.name} has no permissions to access the '${request.text(denial.index)}' ${denial.reason}`,
    );
  },
});

export const aclCommands = [
  container,
  setuser,
  deluser,
  getuser,
  list,
  users,
  whoami,
  load,
  save,
  cat,
  genpass,
  log,
  dryrun,
];
