import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError } from '@cinnabar/config';
import {
  type Call,
  commandGroup,
  enableModuleCommand,
  type Kernel,
  ReplyError,
  Suspended,
  SYNTAX_ERROR,
} from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import type { ModuleSource } from './loaded-module.ts';
import { importModule } from './module-files.ts';
import { commandNamesOf, declarationsOf, Modules } from './modules.ts';

const command = commandGroup('server');
const ADMIN_FLAGS = ['admin', 'noscript', 'no_async_loading'] as const;

const NOT_ALLOWED = new ReplyError(
  'ERR MODULE command not allowed. If the enable-module-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
);
const NO_SETTINGS = new ReplyError('ERR Error loading the extension. A module has no settings: give it ARGS');

function checkPermitted({ client, kernel }: Call): void {
  if (!client.isPermitted(kernel.config.get(enableModuleCommand))) throw NOT_ALLOWED;
}

/** As MODULE LIST and HELLO give them. */
export function describeModules(kernel: Kernel) {
  return [...kernel.get(Modules).loaded.values()].map(({ source: { definition, path = '', args = [] } }) => ({
    name: definition.name,
    ver: definition.version ?? 1,
    path: encodeUtf8(path),
    args: args.map(encodeUtf8),
  }));
}

/** Throws a ConfigError. */
function addModule(kernel: Kernel, source: ModuleSource): void {
  const { commands } = kernel;
  const names = commandNamesOf(source.definition);
  const taken = names.find((name, i) => commands.find(name) || commands.findDeclared(name) || names.indexOf(name) < i);
  if (taken !== undefined) throw new ConfigError(`There is already a command named '${taken}'`);
  kernel.get(Modules).add(source);
  commands.add(declarationsOf(source.definition));
  kernel.log.notice(`Module '${source.definition.name}' loaded from ${source.path}`);
}

/** `words` are the module's path and its arguments. */
function loadFile({ kernel, reply }: Call, words: string[]): Suspended {
  let outcome: ModuleSource | ConfigError;
  const keep = (result: typeof outcome): void => {
    outcome = result;
  };
  return new Suspended(importModule(kernel.config, words).then(keep, keep), () => {
    try {
      if (outcome instanceof ConfigError) throw outcome;
      addModule(kernel, outcome);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      throw new ReplyError(encodeUtf8(`ERR Error loading the extension. ${error.message}`));
    }
    reply.ok();
  });
}

const container = command({ name: 'module', summary: 'Lists, loads and unloads modules.', arity: -2 });

const list = command({
  name: 'module|list',
  summary: 'Describes the modules, the built-in ones included.',
  arity: 2,
  flags: ['admin', 'noscript'],
  tips: ['nondeterministic_output_order'],
  run: ({ kernel, reply }) => writeValue(reply, describeModules(kernel)),
});

const load = command({
  name: 'module|load',
  summary: 'Loads a JavaScript module. Off unless `enable-module-command` allows it.',
  syntax: 'path [arg...]',
  arity: -3,
  flags: ADMIN_FLAGS,
  run(call) {
    checkPermitted(call);
    return loadFile(call, call.args.texts(2));
  },
});

const loadex = command({
  name: 'module|loadex',
  summary: 'Like MODULE LOAD. CONFIG is refused, since a module has no settings.',
  syntax: 'path [CONFIG (name value)]... [ARGS args...]',
  arity: -3,
  flags: ADMIN_FLAGS,
  run(call) {
    const { args } = call;
    checkPermitted(call);
    if (args.count > 3 && args.is(3, 'config')) throw NO_SETTINGS;
    if (args.count > 3 && !args.is(3, 'args')) throw SYNTAX_ERROR;
    return loadFile(call, args.texts(2).toSpliced(1, 1));
  },
});

const unload = command({
  name: 'module|unload',
  summary: 'Unloads a module that came from a file and has no types of value.',
  syntax: 'name',
  arity: 3,
  flags: ADMIN_FLAGS,
  run(call) {
    checkPermitted(call);
    const modules = call.kernel.get(Modules);
    const module = modules.loaded.get(call.args.text(2));
    const refusal = (reason: string): ReplyError => new ReplyError(`ERR Error unloading module: ${reason}`);
    if (module === undefined) throw refusal('no such module with that name');
    if (module.source.path === undefined) throw refusal("the module can't be unloaded");
    if (module.types.size > 0) throw refusal("the module exports one or more module-side data types, can't unload");
    modules.remove(module);
    call.reply.ok();
  },
});

export const moduleCommands = [container, list, load, loadex, unload];
