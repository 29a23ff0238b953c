/** COMMAND: the declarations, as clients see them. */
import { Glob, Slice } from '@cinnabar/bytes';
import { type ReplyValue, Status, writeValue } from '@cinnabar/resp';
import type { Command } from '../command/command.ts';
import { commandGroup, FLAGS } from '../command/declaration.ts';
import type { KeySpec, KeyUse } from '../command/key-spec.ts';
import { type ArgumentNode, parseSyntax } from '../command/syntax.ts';
import { Arguments } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import { ReplyError, SYNTAX_ERROR } from '../errors.ts';

const command = commandGroup('server');

const COMMON = { flags: ['loading', 'stale'], categories: ['connection'] } as const;
const UNORDERED = { ...COMMON, tips: ['nondeterministic_output_order'] } as const;

const statuses = (words: readonly string[]): Set<Status> => new Set(words.map((word) => new Status(word)));

function describeKeySpec({ flags, begin, find }: KeySpec): ReplyValue {
  const typed = ({ type, ...spec }: KeySpec['begin' | 'find']): ReplyValue => ({ type, spec });
  return { flags: statuses(flags.split(' ')), begin_search: typed(begin), find_keys: typed(find) };
}

function describe(described: Command): ReplyValue {
  const { tips = [], keys = [] } = described.declaration;
  return [
    described.name,
    described.arity,
    statuses(FLAGS.filter((flag) => described.has(flag))),
    described.firstKey,
    described.lastKey,
    described.keyStep,
    statuses(described.categories.map((category) => `@${category}`)),
    new Set(tips),
    new Set(keys.map(describeKeySpec)),
    described.isContainer ? described.subcommands.map(describe) : new Set(),
  ];
}

function documentArguments(nodes: readonly ArgumentNode[], nextKeySpec: () => number): ReplyValue {
  return nodes.map(({ name, type, token, isOptional, isMultiple, repeatsToken, children }) => {
    const flags = [isOptional && 'optional', isMultiple && 'multiple', repeatsToken && 'multiple_token'];
    const setFlags = flags.filter((flag) => typeof flag === 'string');
    return {
      name,
      type,
      display_text: children === undefined ? name : undefined,
      key_spec_index: type === 'key' ? nextKeySpec() : undefined,
      token,
      flags: setFlags.length > 0 ? statuses(setFlags) : undefined,
      arguments: children && documentArguments(children, nextKeySpec),
    };
  });
}

function documentAll(commands: readonly Command[]): ReplyValue {
  return new Map(commands.map((documented) => [documented.name, document(documented)]));
}

function document({ declaration, isContainer, subcommands }: Command): ReplyValue {
  const { summary, group, syntax, keys = [] } = declaration;
  let keyCount = 0;
  const nextKeySpec = (): number => Math.min(keyCount++, keys.length - 1);
  return {
    summary,
    group,
    arguments: syntax === undefined ? undefined : documentArguments(parseSyntax(syntax), nextKeySpec),
    subcommands: isContainer ? documentAll(subcommands) : undefined,
  };
}

/** The commands named from the third word on, or all of them if none is. */
function namedCommands({ args, kernel }: Call): (Command | undefined)[] {
  return args.count > 2
    ? args.texts(2).map((name) => kernel.commands.find(name))
    : [...kernel.commands.byName.values()];
}

function replyInfo(call: Call): void {
  const { reply } = call;
  const commands = namedCommands(call);
  reply.array(commands.length);
  // One at a time, since a short request can name a long description any number of times.
  for (const named of commands)
    if (!reply.isDiscarding) writeValue(reply, named === undefined ? null : describe(named));
}

const container = command({
  ...UNORDERED,
  name: 'command',
  summary: 'Describes every command.',
  arity: -1,
  run: replyInfo,
});

const info = command({
  ...UNORDERED,
  name: 'command|info',
  summary: 'Gives the arity, flags and key positions of commands.',
  syntax: '[command-name...]',
  arity: -2,
  run: replyInfo,
});

const count = command({
  ...COMMON,
  name: 'command|count',
  summary: 'Counts the commands.',
  arity: 2,
  run: ({ kernel, reply }) => reply.integer(kernel.commands.byName.size),
});

const docs = command({
  ...UNORDERED,
  name: 'command|docs',
  summary: 'Gives the summaries and arguments of commands.',
  syntax: '[command-name...]',
  arity: -2,
  run: (call) =>
    writeValue(call.reply, documentAll([...new Set(namedCommands(call))].filter((named) => named !== undefined))),
});

function listFilter({ args }: Call): (listed: Command) => boolean {
  if (args.count === 2) return () => true;
  if (args.count !== 5 || !args.is(2, 'filterby')) throw SYNTAX_ERROR;
  const wanted = args.text(4).toLowerCase();
  if (args.is(3, 'aclcat')) return ({ categories }) => categories.some((category) => category === wanted);
  if (args.is(3, 'module')) return ({ declaration }) => declaration.module?.toLowerCase() === wanted;
  if (!args.is(3, 'pattern')) throw SYNTAX_ERROR;
  const glob = new Glob(args.at(4), true);
  return ({ name }) => glob.matches(Slice.fromText(name));
}

const list = command({
  ...UNORDERED,
  name: 'command|list',
  summary: 'Names the commands.',
  syntax: '[FILTERBY (MODULE module-name | ACLCAT category | PATTERN pattern:pattern)]',
  arity: -2,
  run(call) {
    const listed = call.kernel.commands.all().filter(listFilter(call));
    writeValue(
      call.reply,
      listed.map(({ name }) => name),
    );
  },
});

function replyKeys({ args, kernel, reply }: Call, describeKey: (key: Slice, use: KeyUse) => ReplyValue): void {
  const inner = Arguments.of(args.slices(2));
  const target = kernel.commands.resolve(inner);
  if (target === undefined) throw new ReplyError('ERR Invalid command specified');
  if (!target.declaration.keys?.some(({ flags }) => !flags.includes('not_key'))) {
    throw new ReplyError('ERR The command has no key arguments');
  }
  if (!target.accepts(inner.count)) throw new ReplyError('ERR Invalid number of arguments specified for command');
  const uses = target.findKeys(inner) ?? [];
  if (uses.length === 0 && !target.has('no_mandatory_keys')) {
    throw new ReplyError('ERR Invalid arguments specified for command');
  }
  writeValue(
    reply,
    uses.map((use) => describeKey(inner.at(use.index), use)),
  );
}

const getkeys = command({
  ...COMMON,
  name: 'command|getkeys',
  summary: 'Picks out the keys of a command.',
  syntax: 'command [arg...]',
  arity: -3,
  run: (call) => replyKeys(call, (key) => key),
});

const getkeysandflags = command({
  ...COMMON,
  name: 'command|getkeysandflags',
  summary: 'Picks out the keys of a command, with how it uses each.',
  syntax: 'command [arg...]',
  arity: -3,
  run: (call) => replyKeys(call, (key, { flags }) => [key, statuses(flags.split(' '))]),
});

export const commandCommands = [container, info, count, docs, list, getkeys, getkeysandflags];
