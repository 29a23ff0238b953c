/** The one description of a command, from which dispatch, COMMAND, ACL, routing, hints and the manual all derive. */
import type { Arguments } from '../dispatch/arguments.ts';
import type { Call, SelectedDatabase } from '../dispatch/call.ts';
import type { Ending } from '../dispatch/endings.ts';
import type { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import type { KeySpec, KeyUse } from './key-spec.ts';

/** Redis's command flags, in the order in which COMMAND lists them. */
export const FLAGS = [
  'write',
  'readonly',
  'denyoom',
  'module',
  'admin',
  'pubsub',
  'noscript',
  'blocking',
  'loading',
  'stale',
  'skip_monitor',
  'skip_slowlog',
  'asking',
  'fast',
  'no_auth',
  'no_mandatory_keys',
  'no_async_loading',
  'no_multi',
  'movablekeys',
  'allow_busy',
] as const;

/**
 * COMMAND does not list the last two. `may_replicate` marks a command that has effects without being a write, and
 * `never_queued` one that runs at once even after MULTI.
 */
export type Flag = (typeof FLAGS)[number] | 'may_replicate' | 'never_queued';

/** The ACL categories, in the order in which ACL CAT lists them. */
export const CATEGORIES = [
  'keyspace',
  'read',
  'write',
  'set',
  'sortedset',
  'list',
  'hash',
  'string',
  'bitmap',
  'hyperloglog',
  'geo',
  'stream',
  'pubsub',
  'admin',
  'fast',
  'slow',
  'blocking',
  'dangerous',
  'connection',
  'transaction',
  'scripting',
  'bloom',
  'cuckoo',
  'json',
  'timeseries',
  'search',
] as const;

export type Category = (typeof CATEGORIES)[number];

/** The manual's groups, and the category that each gives its commands unless they state their own. */
export const CATEGORY_OF_GROUP = {
  bitmap: 'bitmap',
  cluster: undefined,
  connection: 'connection',
  generic: 'keyspace',
  geo: 'geo',
  hash: 'hash',
  hyperloglog: 'hyperloglog',
  list: 'list',
  module: undefined,
  pubsub: undefined,
  scripting: 'scripting',
  sentinel: undefined,
  server: undefined,
  set: 'set',
  'sorted-set': 'sortedset',
  stream: 'stream',
  string: 'string',
  transactions: 'transaction',
} as const satisfies Record<string, Category | undefined>;

export type Group = keyof typeof CATEGORY_OF_GROUP;

export interface CommandDeclaration<Db extends SelectedDatabase = SelectedDatabase> {
  /** In lower case. A subcommand is `container|name`, and may come from another feature than its container. */
  readonly name: string;
  readonly group: Group;
  /** The module that brought it. */
  readonly module?: string;
  readonly summary: string;
  /** The arguments after the name; see syntax.ts. */
  readonly syntax?: string;
  /** How many words the command has, its name included; a negative number is a minimum. */
  readonly arity: number;
  readonly flags?: readonly Flag[];
  /** Replaces the group's category. Those that follow from the flags are added either way. */
  readonly categories?: readonly Category[];
  /** Redis's hints to cluster clients and proxies. */
  readonly tips?: readonly string[];
  readonly keys?: readonly KeySpec[];
  /** For keys, or flags, that depend on the arguments in a way that `keys` cannot say. */
  findKeys?(args: Arguments): KeyUse[] | undefined;
  /** For a script that declares what it does: the flags that replace `write`, `denyoom`, `stale` and `may_replicate`. */
  flagsFor?(kernel: Kernel, args: Arguments): readonly Flag[] | undefined;
  /** Which arguments name channels that the user must be allowed: the first, all, or all as patterns. */
  readonly channels?: 'first' | 'all' | 'patterns';
  /** The places of passwords among the arguments, which may be malformed. See secrets.ts. */
  findSecrets?(call: Call): number[];
  /** The argument that names a member of the first key's value, so that a pipeline can fetch it ahead. */
  readonly memberAt?: number;
  /** Takes constant time for a short request, though Redis does not flag it `fast`: its duration is only sampled. */
  readonly isBrief?: boolean;
  /** Its subcommands are mere arguments to COMMAND and ACL, as with DEBUG. */
  readonly hidesSubcommands?: boolean;
  /** Left out of a container that does nothing without a subcommand. */
  run?(call: Call<Db>): Ending;
  /** The command was refused before it ran. Returns the error to reply. */
  rejected?(call: Call<Db>, error: ReplyError): ReplyError;
}

/**
 * Returns a function that declares commands of `group`. `Db` is what their handlers find in `call.db`: the kernel
 * has no keyspace, and leaves it to whoever installs the commands to have installed that too.
 */
export function commandGroup<Db extends SelectedDatabase = SelectedDatabase>(
  group: Group,
): (declaration: Omit<CommandDeclaration<Db>, 'group'>) => CommandDeclaration {
  return (declaration) => ({ ...declaration, group });
}
