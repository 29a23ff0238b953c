/** One set of permissions: commands, keys and channels. A request must pass all three in a single selector. */
import { Glob, Slice } from '@cinnabar/bytes';
import type { Command } from '../command/command.ts';
import type { CommandTable } from '../command/command-table.ts';
import { CATEGORIES } from '../command/declaration.ts';
import type { KeyFlags } from '../command/key-spec.ts';
import type { Arguments } from '../dispatch/arguments.ts';
import { BAD_SYNTAX, RuleError, UNKNOWN_NAME, UNWRITABLE } from './rule-error.ts';

const READ = 1;
const WRITE = 2;
const KEY_PREFIXES = ['', '%R~', '%W~', '~'];
const KEY_RULE = /^(?:%(R|W|RW|WR))?(?:~(.*))?$/is;

export interface Denial {
  readonly reason: 'command' | 'key' | 'channel';
  /** The argument that was refused. */
  readonly index: number;
}

const COMMAND_DENIED: Denial = { reason: 'command', index: 0 };

interface KeyPattern {
  readonly glob: Glob;
  readonly access: number;
}

/** Whether a command may run, or the only first arguments with which it may. */
type Permit = boolean | readonly string[];

/** What a selector's rules come to for one command. */
interface Plan {
  readonly permit: Permit;
  /** If its keys are at fixed places, the patterns that allow whatever it may do with one. */
  readonly sufficientPatterns: readonly Glob[] | undefined;
}

function accessNeeded(flags: KeyFlags): number {
  const writes = flags.includes('update') || flags.includes('insert') || flags.includes('delete');
  return (flags.includes('access') ? READ : 0) | (writes ? WRITE : 0);
}

/** The usual case, which allocates nothing. Failing it is no denial: the request may need less than its command can. */
function matchFixedKeys(patterns: readonly Glob[], { firstKey, lastKey, keyStep }: Command, args: Arguments): boolean {
  const last = lastKey < 0 ? args.count + lastKey : Math.min(lastKey, args.count - 1);
  for (let index = firstKey; index <= last; index += keyStep) {
    const key = args.at(index);
    let tried = 0;
    while (tried < patterns.length && !patterns[tried]!.matches(key)) tried++;
    if (tried === patterns.length) return false;
  }
  return true;
}

function compile(pattern: string): Glob {
  if (UNWRITABLE.test(pattern)) throw new RuleError(BAD_SYNTAX);
  return new Glob(Slice.fromText(pattern));
}

function redundantPattern(flag: string, reset: string, what: string): RuleError {
  return new RuleError(
    `Adding a pattern after the * pattern (or the '${flag}' flag) is not valid and does not have any effect. ` +
      `Try '${reset}' to start with an empty list of ${what}`,
  );
}

/** It is changed only while it is being built. To change one that is in use, change a `clone`. */
export class Selector {
  private startsWithAllCommands = false;
  /** Whether each `name`, `name|word` or `@category` is allowed. A later rule overrides an earlier one. */
  private commandRules = new Map<string, boolean>();
  /** By pattern. Undefined allows everything. */
  private keys: Map<string, KeyPattern> | undefined = new Map();
  private channels: Map<string, Glob> | undefined;
  /** Worked out from the rules at a command's first use, which also covers commands that are added later. */
  private readonly plans = new Map<Command, Plan>();

  constructor(allowsAllChannels: boolean) {
    this.channels = allowsAllChannels ? undefined : new Map();
  }

  get allowsEverything(): boolean {
    const allowsAllCommands = this.startsWithAllCommands && ![...this.commandRules.values()].includes(false);
    return allowsAllCommands && this.keys === undefined && this.channels === undefined;
  }

  mayUseAllKeys(alsoWrites: boolean): boolean {
    const needed = alsoWrites ? READ | WRITE : READ;
    return this.keys === undefined || ((this.keys.get('*')?.access ?? 0) & needed) === needed;
  }

  clone(): Selector {
    const copy = new Selector(true);
    copy.startsWithAllCommands = this.startsWithAllCommands;
    copy.commandRules = new Map(this.commandRules);
    copy.keys = this.keys && new Map(this.keys);
    copy.channels = this.channels && new Map(this.channels);
    return copy;
  }

  /** Throws a `RuleError`. */
  apply(rule: string, commands: CommandTable): void {
    const word = rule.toLowerCase();
    if (word === 'allkeys' || word === '~*') this.keys = undefined;
    else if (word === 'resetkeys') this.keys = new Map();
    else if (word === 'allchannels' || word === '&*') this.channels = undefined;
    else if (word === 'resetchannels') this.channels = new Map();
    else if (word === 'allcommands' || word === '+@all') this.resetCommands(true);
    else if (word === 'nocommands' || word === '-@all') this.resetCommands(false);
    else if (/^[~%]/.test(rule)) this.addKeyPattern(rule);
    else if (rule.startsWith('&')) this.addChannelPattern(rule.slice(1));
    else if (/^[+-]/.test(rule)) this.addCommandRule(word.slice(1), rule.startsWith('+'), commands);
    else throw new RuleError(BAD_SYNTAX);
  }

  check(command: Command, args: Arguments): Denial | undefined {
    const { permit, sufficientPatterns } = this.plans.get(command) ?? this.makePlan(command);
    if (permit !== true && (permit === false || !permit.some((word) => args.is(1, word)))) return COMMAND_DENIED;
    const areKeysAllowed =
      this.keys === undefined || (sufficientPatterns && matchFixedKeys(sufficientPatterns, command, args));
    return (areKeysAllowed ? undefined : this.checkKeys(command, args)) ?? this.checkChannels(command, args);
  }

  /** A subscription to a pattern is allowed only by that very pattern. */
  allowsChannel(channel: Slice, isPattern: boolean): boolean {
    if (this.channels === undefined) return true;
    for (const [pattern, glob] of this.channels) {
      if (isPattern ? channel.length === pattern.length && channel.toString() === pattern : glob.matches(channel)) {
        return true;
      }
    }
    return false;
  }

  /** The rules of each kind, as ACL GETUSER shows them. */
  describe(): Record<'commands' | 'keys' | 'channels', string[]> {
    const { keys, channels } = this;
    const commandRules = [['@all', this.startsWithAllCommands] as const, ...this.commandRules];
    return {
      commands: commandRules.map(([name, isAllowed]) => (isAllowed ? '+' : '-') + name),
      keys: keys ? [...keys].map(([pattern, { access }]) => KEY_PREFIXES[access] + pattern) : ['~*'],
      channels: channels ? [...channels.keys()].map((pattern) => `&${pattern}`) : ['&*'],
    };
  }

  /** Rules that build this selector from a new one. */
  toRules(): string[] {
    const { commands, keys, channels } = this.describe();
    // Any rule after `~*` is refused, so `%RW~*` among other patterns is written alone, which means the same.
    const keyRules = keys.includes('~*') ? ['~*'] : keys;
    return [...keyRules, ...(this.channels ? ['resetchannels'] : []), ...channels, ...commands];
  }

  private resetCommands(allowsAll: boolean): void {
    this.startsWithAllCommands = allowsAll;
    this.commandRules.clear();
  }

  private addKeyPattern(rule: string): void {
    if (this.keys === undefined) throw redundantPattern('allkeys', 'resetkeys', 'patterns');
    const match = KEY_RULE.exec(rule);
    if (match === null) throw new RuleError(BAD_SYNTAX);
    const [, letters = 'RW', pattern = ''] = match;
    const access = (/r/i.test(letters) ? READ : 0) | (/w/i.test(letters) ? WRITE : 0);
    this.keys.set(pattern, { glob: compile(pattern), access: access | (this.keys.get(pattern)?.access ?? 0) });
  }

  private addChannelPattern(pattern: string): void {
    if (this.channels === undefined) throw redundantPattern('allchannels', 'resetchannels', 'channels');
    this.channels.set(pattern, compile(pattern));
  }

  private addCommandRule(name: string, isAllowed: boolean, commands: CommandTable): void {
    const isKnown = CATEGORIES.some((category) => name === `@${category}`) || commands.findDeclared(name);
    if (!isKnown) checkFirstArgumentRule(name, isAllowed, commands);
    for (const earlier of this.commandRules.keys()) {
      if (earlier === name || earlier.startsWith(`${name}|`)) this.commandRules.delete(earlier);
    }
    this.commandRules.set(name, isAllowed);
  }

  private makePlan(command: Command): Plan {
    const plan = {
      permit: command.has('no_auth') || this.permitFor(command),
      sufficientPatterns: this.patternsFor(command),
    };
    this.plans.set(command, plan);
    return plan;
  }

  private patternsFor(command: Command): Glob[] | undefined {
    const { keys: specs = [], findKeys } = command.declaration;
    const isOneRange =
      command.firstKey !== 0 && !command.has('movablekeys') && (specs.length === 1 || command.keyStep === 1);
    if (this.keys === undefined || !isOneRange) return undefined;
    const needed = findKeys ? READ | WRITE : specs.reduce((all, { flags }) => all | accessNeeded(flags), 0);
    return [...this.keys.values()].filter(({ access }) => (access & needed) === needed).map(({ glob }) => glob);
  }

  private permitFor(command: Command): Permit {
    const names = [command.name, command.parent?.name, ...command.categories.map((category) => `@${category}`)];
    let permit: Permit = this.startsWithAllCommands;
    for (const [name, isAllowed] of this.commandRules) {
      if (names.includes(name)) permit = isAllowed;
      else if (permit !== true && !command.isContainer && name.startsWith(`${command.name}|`)) {
        permit = [...(permit || []), name.slice(command.name.length + 1)];
      }
    }
    return permit;
  }

  private checkKeys(command: Command, args: Arguments): Denial | undefined {
    // Arguments too malformed to find the keys in are refused by the handler.
    for (const { index, flags } of command.findKeys(args) ?? []) {
      if (flags.includes('not_key')) continue;
      if (!this.allowsKey(args.at(index), accessNeeded(flags))) return { reason: 'key', index };
    }
    return undefined;
  }

  private allowsKey(key: Slice, needed: number): boolean {
    for (const { glob, access } of this.keys!.values()) {
      if ((access & needed) === needed && (glob.matchesEverything || glob.matches(key))) return true;
    }
    return false;
  }

  private checkChannels({ declaration }: Command, args: Arguments): Denial | undefined {
    if (this.channels === undefined || declaration.channels === undefined) return undefined;
    const end = declaration.channels === 'first' ? 2 : args.count;
    for (let index = 1; index < end; index++) {
      if (!this.allowsChannel(args.at(index), declaration.channels === 'patterns')) return { reason: 'channel', index };
    }
    return undefined;
  }
}

/** `+select|0` allows a command without subcommands only with that first argument. */
function checkFirstArgumentRule(name: string, isAllowed: boolean, commands: CommandTable): void {
  const bar = name.lastIndexOf('|');
  const command = isAllowed && bar >= 0 ? commands.findDeclared(name.slice(0, bar)) : undefined;
  if (command === undefined) throw new RuleError(UNKNOWN_NAME);
  if (command.parent !== undefined) throw new RuleError('Allowing first-arg of a subcommand is not supported');
  if (bar === name.length - 1 || UNWRITABLE.test(name)) throw new RuleError(BAD_SYNTAX);
  if (command.isContainer) throw new RuleError(UNKNOWN_NAME);
}
