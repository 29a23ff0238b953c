import { ConfigError } from '@cinnabar/config';
import { type Call, type CommandDeclaration, type Flag, type Kernel, keyAt, ReplyError } from '@cinnabar/kernel';
import { type Database, Keyspace } from '@cinnabar/keyspace';
import { Codecs, FileExtensions, moduleNameOf } from '@cinnabar/rdb';
import type { CommandDefinition, Module } from '../api/index.ts';
import { catalogueSection, moduleCodec } from './codec.ts';
import { describeFault } from './data.ts';
import { LoadedModule, type ModuleSource } from './loaded-module.ts';
import { ModuleValues } from './values.ts';

const ACCESS_FLAGS: Record<CommandDefinition['access'], Flag[]> = {
  read: ['readonly'],
  write: ['write'],
  grow: ['write', 'denyoom'],
};

const UNLOADED = new ReplyError("ERR the command's module has been unloaded");
const NEEDS_ALL_KEYS = new ReplyError('NOPERM This command finds keys for itself, so it needs access to all keys');

/** The modules of one server. */
export class Modules {
  /** By name. */
  readonly loaded = new Map<string, LoadedModule>();
  private readonly kernel: Kernel;
  private readonly values: ModuleValues;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.values = new ModuleValues(kernel.get(Keyspace));
    kernel.get(Codecs).register(moduleCodec(this.values));
    kernel.get(FileExtensions).sections.push(catalogueSection(this.loaded, this.values.heap));
    kernel.lifecycle.stopping.add(() => {
      for (const module of this.loaded.values()) module.stop();
    });
  }

  /** Does all but add the commands. Throws a ConfigError, having changed nothing, if the module cannot be used. */
  add(source: ModuleSource): void {
    const { name, startsOnFirstUse } = source.definition;
    const { types } = this.values;
    const module = new LoadedModule(this.kernel, this.values, source);
    const named = [...module.types.values()].map((type) => [moduleNameOf(type.savedId), type] as const);
    if (this.loaded.has(name)) throw new ConfigError(`A module named '${name}' is loaded already`);
    for (const [typeName, type] of named) {
      if (!types.has(typeName) && new Map(named).get(typeName) === type) continue;
      throw new ConfigError(`Two types of value are named '${type.definition.name}'`);
    }
    try {
      if (!startsOnFirstUse) module.start();
    } catch (fault) {
      module.stop();
      throw new ConfigError(`The module '${name}' did not start: ${describeFault(fault)}`);
    }
    for (const [typeName, type] of named) types.set(typeName, type);
    this.loaded.set(name, module);
  }

  remove(module: LoadedModule): void {
    module.stop();
    this.loaded.delete(module.definition.name);
    this.kernel.commands.remove(commandNamesOf(module.definition));
  }

  run(definition: Module<unknown>, command: CommandDefinition<unknown>, call: Call<Database>): void {
    const module = this.loaded.get(definition.name);
    // A transaction may have queued the command before its module went.
    if (module?.definition !== definition) throw UNLOADED;
    if (command.keys === 'any' && !this.kernel.acl.mayUseAllKeys(call, command.access !== 'read')) throw NEEDS_ALL_KEYS;
    if (command.access === 'grow') this.values.heap.expectRoom();
    module.call.run(command, call);
  }
}

export function commandNamesOf({ commands = {} }: Module<unknown>): string[] {
  return Object.keys(commands).map((name) => name.toLowerCase());
}

export function declarationsOf(definition: Module<unknown>): CommandDeclaration[] {
  return Object.entries(definition.commands ?? {}).map(([name, command]) => {
    const { summary, syntax, arity, access, keys, isFast, category } = command;
    const { first = 0, last = first, step = 1 } = typeof keys === 'object' ? keys : {};
    const use = access === 'read' ? 'RO access' : 'RW access update';
    return {
      name: name.toLowerCase(),
      group: 'module',
      module: definition.name,
      summary,
      syntax,
      arity,
      flags: [...ACCESS_FLAGS[access], 'module', ...(isFast ? (['fast'] as const) : [])],
      categories: category && [category],
      keys: first === 0 ? [] : [keyAt(first, use, { last: last < 0 ? last : last - first, step })],
      run: (call) => call.kernel.get(Modules).run(definition, command, call as Call<Database>),
    };
  });
}
