import { NameTable } from '@cinnabar/bytes';
import { ConfigError } from '@cinnabar/config';
import type { Arguments } from '../dispatch/arguments.ts';
import type { Call } from '../dispatch/call.ts';
import { Command } from './command.ts';
import type { CommandDeclaration } from './declaration.ts';
import { formatSyntax } from './syntax.ts';

/** The commands of one server. Each container gets a HELP subcommand, written from its declarations. */
export class CommandTable {
  /** The top-level commands, by the name that clients call. */
  readonly byName = new Map<string, Command>();
  /** The same and those that `rename-command` removed, by the names that they were declared with. */
  private readonly byDeclaredName = new Map<string, Command>();
  private listed: readonly Command[] | undefined;
  private names = new NameTable<Command>([]);

  constructor(declarations: readonly CommandDeclaration[]) {
    this.add(declarations);
  }

  add(declarations: readonly CommandDeclaration[]): void {
    const commands = declarations.map((declaration) => new Command(declaration));
    const newSubcommands = new Map<string, Command[]>();
    for (const command of commands) {
      const [name, subcommandName] = command.name.split('|') as [string, string?];
      if (subcommandName !== undefined) newSubcommands.set(name, [...(newSubcommands.get(name) ?? []), command]);
      else if (this.byName.has(name)) throw new Error(`Two commands are named ${name}`);
      else for (const index of [this.byName, this.byDeclaredName]) index.set(name, command);
    }
    for (const [name, subcommands] of newSubcommands) {
      const container = this.byDeclaredName.get(name);
      if (container === undefined) throw new Error(`${subcommands[0]!.name} has no container`);
      const earlier = container.subcommands.length > 0 ? container.subcommands : [new Command(helpFor(container))];
      container.setSubcommands([...earlier, ...subcommands]);
    }
    this.reindex();
  }

  /** Takes top-level commands away, by their declared names. */
  remove(names: readonly string[]): void {
    for (const index of [this.byName, this.byDeclaredName]) {
      for (const [name, command] of index) if (names.includes(command.name)) index.delete(name);
    }
    this.reindex();
  }

  /** `rename-command`. With an empty `to`, clients cannot call it at all. */
  rename(from: string, to: string): void {
    const command = this.byName.get(from.toLowerCase());
    const name = to.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    if (command === undefined) throw new ConfigError(`No such command in rename-command: ${from}`);
    this.byName.delete(from.toLowerCase());
    // Another command's declared name would be ambiguous in a log or in a master's stream.
    if ((this.byName.get(name) ?? this.byDeclaredName.get(name) ?? command) !== command) {
      throw new ConfigError(`Target command name already exists in rename-command: ${from}`);
    }
    if (name !== '') this.byName.set(name, command);
    for (const renamed of [command, ...command.subcommands]) runUnderName(renamed, command.name);
    this.reindex();
  }

  /** The command, or the subcommand, that `args` calls. */
  resolve(args: Arguments): Command | undefined {
    const command = args.lookUp(0, this.names);
    return command?.isContainer && args.count > 1 ? command.findSubcommand(args) : command;
  }

  /** Like `resolve`, whatever has been renamed. */
  resolveDeclared(args: Arguments): Command | undefined {
    const command = this.byDeclaredName.get(args.excerpt(0).toLowerCase());
    return command?.isContainer && args.count > 1 ? command.findSubcommand(args) : command;
  }

  /** Finds `name` or `container|name`, in any letter case. */
  find(fullName: string, byName = this.byName): Command | undefined {
    const [name, ...rest] = fullName.toLowerCase().split('|');
    const command = byName.get(name!);
    if (rest.length === 0) return command;
    return command?.isContainer ? command.subcommands.find(({ ownName }) => ownName === rest.join('|')) : undefined;
  }

  /** Like `find`, whatever has been renamed. */
  findDeclared(fullName: string): Command | undefined {
    return this.find(fullName, this.byDeclaredName);
  }

  /** Every command, each followed by its subcommands. */
  all(): readonly Command[] {
    this.listed ??= [...this.byName.values()].flatMap((command) => [
      command,
      ...(command.isContainer ? command.subcommands : []),
    ]);
    return this.listed;
  }

  private reindex(): void {
    this.names = new NameTable(this.byName);
    this.listed = undefined;
  }
}

/** Puts the declared name back into each request, so that what enters the effect stream runs on any server. */
function runUnderName(command: Command, name: string): void {
  const { run } = command;
  command.run = (call) => {
    call.args.rename(name);
    return run(call);
  };
}

function helpFor(container: Command): CommandDeclaration {
  const { group, categories } = container.declaration;
  const run = ({ reply }: Call): void => {
    const lines = [`${container.name.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`];
    for (const { ownName, declaration } of container.subcommands.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      lines.push(
        `${ownName.toUpperCase()} ${formatSyntax(declaration.syntax ?? '')}`.trim(),
        `    ${declaration.summary}`,
      );
    }
    reply.array(lines.length);
    for (const line of lines) reply.status(line);
  };
  const summary = 'Describes the subcommands.';
  return { name: `${container.name}|help`, group, categories, summary, arity: 2, flags: ['loading', 'stale'], run };
}
