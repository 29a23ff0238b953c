/** The `sentinel ...` lines of sentinel.conf, which hold both a sentinel's settings and what it has learnt. */
import { decodeUtf8 } from '@cinnabar/bytes';
import { type Config, ConfigError, parameter } from '@cinnabar/config';
import type { Context } from './protocol/context.ts';
import type { Group } from './protocol/group.ts';
import { parseEpoch } from './protocol/hello.ts';
import { type Address, parseAddress } from './protocol/names.ts';
import type { Sentinel } from './protocol/sentinel.ts';
import { DEFAULT_SETTINGS, DEFAULT_TIMING, defaultOptions } from './protocol/settings.ts';
import { formatValue, parseValue, renameCommand, scriptFault, type Value } from './values.ts';

/** The words after `sentinel`, as byte strings. The first is in lower case. */
type Line = readonly string[];

const DEFAULT_OPTIONS = defaultOptions(DEFAULT_TIMING);

/** How many words follow each directive that is not a setting or an option. */
const WORD_COUNTS = new Map([
  ['myid', 1],
  ['current-epoch', 1],
  ['monitor', 4],
  ['config-epoch', 2],
  ['leader-epoch', 2],
  ['known-replica', 3],
  ['known-sentinel', 4],
  ['rename-command', 3],
]);

function refuse(reason: string): never {
  throw new ConfigError(reason);
}

const isSetting = (name: string): boolean => Object.hasOwn(DEFAULT_SETTINGS, name);
const isOption = (name: string): boolean => Object.hasOwn(DEFAULT_OPTIONS, name) && name !== 'quorum';
const isGlobal = ([name]: Line): boolean => isSetting(name!) || name === 'myid' || name === 'current-epoch';

function checkedValue(values: Readonly<Record<string, Value>>, name: string, word: string): Value {
  const value = parseValue(values, name, word);
  if (value !== undefined) return value;
  if (name === 'quorum') refuse('Quorum must be 1 or greater.');
  if (typeof values[name] === 'boolean') refuse(`Please specify yes or no for the ${name} option.`);
  return refuse(`Invalid argument '${decodeUtf8(word)}' for ${name}: not a whole number in its range.`);
}

const epochOf = (word: string | undefined): number => parseEpoch(word) ?? refuse('Invalid epoch.');
const addressOf = ([, , host, port]: Line): Address => parseAddress(host, port) ?? refuse('Invalid port number.');

/** Checks all that needs no other line, so that the error can say where the line is. */
function parseLine([directive, ...given]: string[]): Line[] {
  // The option --sentinel, alone.
  if (directive === undefined) return [];
  const name = directive.toLowerCase().replace('known-slave', 'known-replica');
  // Very old files name a sentinel without its id. It will be found again.
  if (name === 'known-sentinel' && given.length === 3) return [];
  const count = WORD_COUNTS.get(name) ?? (isSetting(name) ? 1 : isOption(name) ? 2 : undefined);
  if (count === undefined) refuse('Unrecognized sentinel configuration statement.');
  // A password may hold a space and a `#`: to cut it short would be to guess at a credential.
  const hasComment = !name.endsWith('-pass') && /^(#|\/\/)/.test(given[count] ?? '');
  if (given.length !== count && !hasComment) refuse(`wrong number of arguments for sentinel ${name}`);

  const line = [name, ...given.slice(0, count)];
  const last = line.at(-1)!;
  if (isSetting(name)) checkedValue(DEFAULT_SETTINGS, name, last);
  if (isOption(name)) checkedValue(DEFAULT_OPTIONS, name, last);
  if (name === 'monitor') checkedValue(DEFAULT_OPTIONS, 'quorum', last);
  if (name === 'monitor' || name.startsWith('known-')) addressOf(line);
  if (name.endsWith('-epoch')) epochOf(last);
  if (name === 'myid' && last.length !== 40) refuse('Malformed Sentinel id in myid option.');
  return [line];
}

export const sentinelLines = parameter.custom<readonly Line[]>({
  name: 'sentinel',
  default: [],
  fileOnly: true,
  sensitive: true,
  binary: true,
  summary: 'A setting of a sentinel, or something that it has learnt.',
  parse: parseLine,
  combine: (earlier, later) => [...earlier, ...later],
  format: (lines) => lines.flat().join(' '),
  rewrite: (lines) => lines.map((line) => [...line]),
});

/** The lines may come in any order. */
export function loadLines(sentinel: Sentinel, lines: readonly Line[], config: Config): void {
  const phaseOf = (line: Line): number => (isGlobal(line) ? 0 : line[0] === 'monitor' ? 1 : 2);
  for (const line of lines.toSorted((a, b) => phaseOf(a) - phaseOf(b))) {
    try {
      if (isGlobal(line)) loadGlobal(sentinel.context, line);
      else loadForMaster(sentinel, line, config);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      refuse(`In 'sentinel ${line[0]} ${decodeUtf8(line[1]!)}': ${error.message}`);
    }
  }
}

function loadGlobal(context: Context, [name, word]: Line): void {
  if (name === 'myid') context.id = word!;
  else if (name === 'current-epoch') context.currentEpoch = Math.max(context.currentEpoch, epochOf(word));
  else Object.assign(context.settings, { [name!]: checkedValue(DEFAULT_SETTINGS, name!, word!) });
}

function loadForMaster(sentinel: Sentinel, line: Line, config: Config): void {
  const { context } = sentinel;
  const [name, masterName, word] = line as [string, string, string];
  const allowedAddress = (): Address =>
    context.names.isAllowed(word)
      ? addressOf(line)
      : refuse("Can't resolve instance hostname. A name needs 'sentinel resolve-hostnames yes'.");
  if (name === 'monitor') {
    if (context.groups.has(masterName)) refuse('Duplicate master name.');
    sentinel.monitor(masterName, allowedAddress(), Number(line[4]));
    return;
  }
  const group = context.groups.get(masterName) ?? refuse('No such master with specified name.');
  switch (name) {
    case 'config-epoch':
      group.configEpoch = epochOf(word);
      context.currentEpoch = Math.max(context.currentEpoch, group.configEpoch);
      break;
    case 'leader-epoch':
      group.vote = { leader: undefined, epoch: epochOf(word) };
      break;
    case 'known-replica':
      if (group.findServer(allowedAddress()) === undefined) group.addReplica(addressOf(line));
      break;
    case 'known-sentinel':
      if (![context, ...group.peers].some(({ id }) => id === line[4])) group.addPeer(line[4]!, allowedAddress());
      break;
    case 'rename-command':
      if (group.renamedCommands.has(word.toUpperCase()))
        refuse('Same command renamed multiple times with rename-command.');
      renameCommand(group, word, line[3]!);
      break;
    default: {
      const fault = scriptFault(config, name, word);
      if (fault !== undefined) refuse(`${fault}.`);
      Object.assign(group.options, { [name]: checkedValue(DEFAULT_OPTIONS, name, word) });
    }
  }
}

const keyOf = (line: Line): string => (isGlobal(line) ? line[0]! : `${line[0]} ${line[1]}`);

/** The state as lines. Those that were `loaded` stay, in their order, so that each keeps its place among the comments. */
export function saveLines(context: Context, loaded: readonly Line[] = []): Line[] {
  const places = new Map(loaded.map((line, place) => [keyOf(line), place]));
  const changed = (values: Record<string, Value>, defaults: Record<string, Value>, ...master: string[]): Line[] =>
    Object.entries(values)
      .map(([name, value]) => [name, ...master, formatValue(value)])
      .filter((line) => line[0] !== 'quorum' && (values[line[0]!] !== defaults[line[0]!] || places.has(keyOf(line))));
  const lines = [
    ['myid', context.id],
    ['current-epoch', String(context.currentEpoch)],
    ...changed(context.settings, DEFAULT_SETTINGS),
    ...[...context.groups.values()].flatMap((group) => [
      ['monitor', group.name, ...wordsOf(group.namedMaster.address), String(group.options.quorum)],
      ...changed(group.options, DEFAULT_OPTIONS, group.name),
      ...learntLines(group),
    ]),
  ];
  const placeOf = (line: Line): number => places.get(keyOf(line)) ?? loaded.length;
  return lines.sort((a, b) => placeOf(a) - placeOf(b));

  /** A name is kept, since its address may change, unless it could not be read back. */
  function wordsOf(address: Address): string[] {
    return context.names.isAllowed(address.host) ? [address.host, String(address.port)] : context.names.words(address);
  }

  function learntLines(group: Group): Line[] {
    const { name, namedMaster } = group;
    const replicas = group.servers.filter((server) => server !== namedMaster);
    return [
      ...[...group.renamedCommands].map(([from, to]) => ['rename-command', name, from, to]),
      ['config-epoch', name, String(group.configEpoch)],
      ['leader-epoch', name, String(group.vote.epoch)],
      ...replicas.map(({ address }) => ['known-replica', name, ...wordsOf(address)]),
      ...group.peers.map(({ address, id }) => ['known-sentinel', name, ...wordsOf(address), id]),
    ];
  }
}
