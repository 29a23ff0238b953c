/** The subcommands that change settings. Each checks all its arguments before it changes any. */
import { matchesGlob } from '@cinnabar/bytes';
import { ConfigError } from '@cinnabar/config';
import { type Call, ReplyError, secretsAfter } from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import { SentinelDriver } from '../driver.ts';
import type { Group } from '../protocol/group.ts';
import { formatValue, parseValue, renameCommand, scriptFault, type Value } from '../values.ts';
import { change, contextOf, groupOf, subcommand } from './shared.ts';

const SCRIPTS_DENIED = new ReplyError(
  'ERR Reconfiguration of scripts path is denied for security reasons. Check the deny-scripts-reconfig configuration directive in your Sentinel configuration',
);

function unknownOption(command: string, option: string): ReplyError {
  return new ReplyError(`ERR Unknown option or number of arguments for SENTINEL ${command} '${option}'`);
}

function invalidArgument(command: string, option: string, word: string): ReplyError {
  return new ReplyError(`ERR Invalid argument '${word}' for SENTINEL ${command} '${option}'`);
}

/** Reads the option at `at` as one of `values`, with the word that follows it. */
function readPair({ args }: Call, at: number, command: string, values: Record<string, Value>): [string, Value] {
  const name = args.excerpt(at).toLowerCase();
  if (!Object.hasOwn(values, name) || at + 1 === args.count) throw unknownOption(command, args.excerpt(at));
  const value = parseValue(values, name, args.text(at + 1));
  if (value === undefined) throw invalidArgument(command, args.excerpt(at), args.excerpt(at + 1));
  return [name, value];
}

/** Returns what carries out the option at `at`. */
function planOption(call: Call, at: number, group: Group): () => void {
  const [name, value] = readPair(call, at, 'SET', group.options);
  if (name.endsWith('-script') && group.context.settings['deny-scripts-reconfig']) throw SCRIPTS_DENIED;
  const fault = scriptFault(call.kernel.config, name, String(value));
  if (fault !== undefined) throw new ReplyError(`ERR ${fault}`);
  return () => {
    Object.assign(group.options, { [name]: value });
    if (name.startsWith('auth-')) for (const { link } of group.servers) link.disconnect();
    group.announce('warning', '+set', group.master, `${name} ${name === 'auth-pass' ? '******' : value}`);
  };
}

function planRenaming({ args }: Call, at: number, group: Group): () => void {
  if (at + 2 >= args.count) throw unknownOption('SET', args.excerpt(at));
  const [from, to] = [args.text(at + 1), args.text(at + 2)];
  if (from === '' || to === '') throw invalidArgument('SET', args.excerpt(at), '');
  return () => {
    renameCommand(group, from, to);
    group.announce('warning', '+set', group.master, `rename-command ${from} ${to}`);
  };
}

const set = subcommand({
  name: 'set',
  summary: 'Changes options of a master.',
  syntax: 'master-name (option value)...',
  arity: -5,
  findSecrets: secretsAfter({ 'auth-pass': 1 }),
  run(call) {
    const group = groupOf(call);
    const steps: (() => void)[] = [];
    for (let at = 3; at < call.args.count; ) {
      const isRenaming = call.args.is(at, 'rename-command');
      steps.push((isRenaming ? planRenaming : planOption)(call, at, group));
      at += isRenaming ? 3 : 2;
    }
    change(call, () => {
      for (const step of steps) step();
    });
  },
});

/** What SENTINEL CONFIG offers. */
function globalValues(call: Call): Record<string, Value> {
  const { 'deny-scripts-reconfig': _fileOnly, ...settings } = contextOf(call).settings;
  return { ...settings, ...Object.fromEntries(call.kernel.config.getByPattern(['loglevel'])) };
}

function getGlobals(call: Call): void {
  const values = Object.entries(globalValues(call));
  const found = call.args.texts(3).flatMap((pattern) => values.filter(([name]) => matchesGlob(pattern, name, true)));
  writeValue(call.reply, new Map(found.map(([name, value]) => [name, formatValue(value)])));
}

function setGlobals(call: Call): void {
  const { args, kernel } = call;
  const values = globalValues(call);
  const changes: Record<string, Value> = {};
  const invalid = (word: Value, option: string) =>
    new ReplyError(`ERR Invalid value '${word}' to SENTINEL CONFIG SET '${option}'`);
  for (let at = 3; at < args.count; at += 2) {
    const option = args.excerpt(at);
    const name = option.toLowerCase();
    if (!Object.hasOwn(values, name)) throw new ReplyError(`ERR Invalid argument '${option}' to SENTINEL CONFIG SET`);
    if (name in changes) throw new ReplyError(`ERR Duplicate argument '${option}' to SENTINEL CONFIG SET`);
    if (at + 1 === args.count) throw new ReplyError(`ERR Missing argument '${option}' value`);
    const value = parseValue(values, name, args.text(at + 1));
    if (value === undefined) throw invalid(args.excerpt(at + 1), option);
    changes[name] = value;
  }
  const { loglevel, ...settings } = changes;
  try {
    if (loglevel !== undefined) void kernel.config.setByName([['loglevel', String(loglevel)]]);
  } catch (error) {
    throw error instanceof ConfigError ? invalid(loglevel!, 'loglevel') : error;
  }
  change(call, ({ context }) => {
    Object.assign(context.settings, settings);
    if ('sentinel-user' in settings || 'sentinel-pass' in settings) {
      for (const link of context.peerLinks.values()) link.disconnect();
    }
  });
}

const config = subcommand({
  name: 'config',
  summary: 'Reads or changes the settings that belong to no one master.',
  syntax: '(SET (parameter value)... | GET parameter...)',
  arity: -4,
  findSecrets: secretsAfter({ 'sentinel-pass': 1 }),
  run(call) {
    if (call.args.is(2, 'get')) return getGlobals(call);
    if (call.args.is(2, 'set') && call.args.count > 4) return setGlobals(call);
    throw new ReplyError(
      'ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...] / SET <param> <value> [<param> <value> ...] are supported.',
    );
  },
});

const debug = subcommand({
  name: 'debug',
  summary: 'Lists or changes the periods and timeouts of the protocol, until the next start.',
  syntax: '[parameter value]...',
  arity: -2,
  run(call) {
    const { args, kernel, reply } = call;
    const { timing } = contextOf(call);
    if (args.count === 2) {
      return writeValue(reply, new Map(Object.entries(timing).map(([name, ms]) => [name.toUpperCase(), String(ms)])));
    }
    const changes: [string, Value][] = [];
    for (let at = 2; at < args.count; at += 2) changes.push(readPair(call, at, 'DEBUG', timing));
    kernel.get(SentinelDriver).handle((machine) => {
      Object.assign(timing, Object.fromEntries(changes));
      machine.wakeAll();
    });
    reply.ok();
  },
});

export const configurationCommands = [set, config, debug];
