import { NameTable } from '@cinnabar/bytes';
import type { Arguments } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import type { Ending } from '../dispatch/endings.ts';
import { ReplyError } from '../errors.ts';
import { CATEGORIES, CATEGORY_OF_GROUP, type Category, type CommandDeclaration, type Flag } from './declaration.ts';
import { findKeysBySpecs, fixedKeyRange, type KeyUse, keyCountAt } from './key-spec.ts';

/** One call in 256 of a brief command is timed, since reading the stopwatch twice costs as much as such a command. */
export const SAMPLE_MASK = 255;

const NO_SUBCOMMANDS = new NameTable<Command>([]);

const IMPLIED_CATEGORIES: Partial<Record<Flag, readonly Category[]>> = {
  write: ['write'],
  readonly: ['read'],
  admin: ['admin', 'dangerous'],
  pubsub: ['pubsub'],
  fast: ['fast'],
  blocking: ['blocking'],
};

function categoriesOf(declaration: CommandDeclaration): Category[] {
  const { group, flags = [], categories = [CATEGORY_OF_GROUP[group]], run } = declaration;
  const all = new Set([...(run === undefined ? [] : categories), ...flags.flatMap((flag) => IMPLIED_CATEGORIES[flag])]);
  if (all.has('scripting')) all.delete('read');
  if (!all.has('fast')) all.add('slow');
  return CATEGORIES.filter((category) => all.has(category));
}

/** A declared command in one server: what dispatch needs, in fields of one shape, and its statistics. */
export class Command {
  readonly declaration: CommandDeclaration;
  readonly name: string;
  run: (call: Call) => Ending;
  readonly arity: number;
  readonly isWrite: boolean;
  /** The keys at fixed places, or zeros. A negative `lastKey` counts from the end. */
  readonly firstKey: number;
  readonly lastKey: number;
  readonly keyStep: number;
  readonly memberAt: number;
  /** Where the number of keys stands, if that is how it names them, as EVAL does; or 0. */
  readonly keyCountAt: number;
  /** A call is timed when its number has none of these bits. */
  sampleMask = 0;
  parent: Command | undefined;
  subcommands: readonly Command[] = [];
  /** Dispatch looks for a subcommand in the second word. */
  isContainer = false;

  calls = 0;
  rejectedCalls = 0;
  failedCalls = 0;
  private exactCalls = 0;
  private exactMs = 0;
  private sampledCalls = 0;
  private sampledMs = 0;

  readonly isBrief: boolean;
  /** Copied from the declaration, whose many shapes make it slow to read. */
  readonly flagsFor: CommandDeclaration['flagsFor'] | undefined;
  private readonly flags: readonly Flag[];
  private knownCategories: readonly Category[] | undefined;
  private subcommandsByName = NO_SUBCOMMANDS;

  constructor(declaration: CommandDeclaration) {
    const { first, last, step, isAll } = fixedKeyRange(declaration.keys ?? []);
    this.declaration = declaration;
    this.name = declaration.name;
    this.run = declaration.run ?? runHiddenSubcommand;
    this.arity = declaration.arity;
    this.flagsFor = declaration.flagsFor;
    this.flags = [...(declaration.flags ?? []), ...(isAll ? [] : (['movablekeys'] as const))];
    this.isWrite = this.has('write');
    this.firstKey = first;
    this.lastKey = last;
    this.keyStep = step;
    this.keyCountAt = keyCountAt(declaration.keys ?? []);
    this.memberAt = declaration.memberAt ?? 0;
    this.isBrief = declaration.isBrief || this.has('fast');
  }

  /** The name without its container's. */
  get ownName(): string {
    return this.name.slice(this.name.indexOf('|') + 1);
  }

  get categories(): readonly Category[] {
    this.knownCategories ??= categoriesOf(this.declaration);
    return this.knownCategories;
  }

  /** The time spent in the command, with the calls that were not timed estimated from the samples. */
  get totalMs(): number {
    const sampleMs = this.sampledCalls === 0 ? 0 : this.sampledMs / this.sampledCalls;
    return this.exactMs + sampleMs * Math.max(0, this.calls - this.exactCalls);
  }

  has(flag: Flag): boolean {
    // V8 inlines `some`, but not `includes`.
    return this.flags.some((own) => own === flag);
  }

  accepts(wordCount: number): boolean {
    return wordCount === this.arity || (this.arity < 0 && wordCount >= -this.arity);
  }

  /** Undefined if the arguments are too malformed to tell. */
  findKeys(args: Arguments): KeyUse[] | undefined {
    const { findKeys, keys = [] } = this.declaration;
    return findKeys === undefined ? findKeysBySpecs(keys, args) : findKeys(args);
  }

  findSubcommand(args: Arguments): Command | undefined {
    return args.lookUp(1, this.subcommandsByName);
  }

  setSubcommands(subcommands: readonly Command[]): void {
    for (const subcommand of subcommands) subcommand.parent = this;
    this.subcommands = subcommands;
    this.subcommandsByName = new NameTable(subcommands.map((subcommand) => [subcommand.ownName, subcommand]));
    this.isContainer = !this.declaration.hidesSubcommands;
  }

  recordDuration(ms: number, isSample: boolean): void {
    if (isSample) {
      this.sampledCalls++;
      this.sampledMs += ms;
    } else {
      this.exactCalls++;
      this.exactMs += ms;
      // The first calls are all timed: they run cold, so one of them would be a poor sample, and they may be the only ones.
      if (this.isBrief && this.exactCalls > SAMPLE_MASK) this.sampleMask = SAMPLE_MASK;
    }
  }

  resetStatistics(): void {
    this.calls = this.rejectedCalls = this.failedCalls = 0;
    this.exactCalls = this.exactMs = this.sampledCalls = this.sampledMs = this.sampleMask = 0;
  }
}

/** The handler of a container that `hidesSubcommands`. Dispatch never runs another container without a handler. */
export function runHiddenSubcommand(call: Call): Ending {
  const { command, args } = call;
  const subcommand = command.findSubcommand(args);
  if (subcommand?.accepts(args.count)) return subcommand.run(call);
  throw subcommandSyntaxError(call);
}

export function subcommandSyntaxError({ args }: Call): ReplyError {
  const help = `${args.excerpt(0).toUpperCase()} HELP`;
  return new ReplyError(`ERR unknown subcommand or wrong number of arguments for '${args.excerpt(1)}'. Try ${help}.`);
}
