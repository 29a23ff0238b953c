/**
 * The text of CLUSTER NODES and of nodes.conf, in Redis's format: a line for each node.
 *
 *   id ip:port@bus-port[,hostname[,name=value]...] flags master ping-sent pong-received epoch link slot...
 *
 * A slot is `7`, `0-5460`, `[7->-id]` (migrating) or `[7-<-id]` (importing). The file ends with a line of `vars`.
 */
import { SLOT_COUNT } from '@cinnabar/bytes';
import { Flag } from './message.ts';
import { ClusterNode } from './node.ts';
import { View } from './view.ts';

export const NODE_ID = /^[0-9a-z]{40}$/;

const FLAG_NAMES = new Map([
  ['myself', Flag.Myself],
  ['master', Flag.Master],
  ['slave', Flag.Replica],
  ['fail?', Flag.Suspected],
  ['fail', Flag.Failed],
  ['handshake', Flag.Handshake],
  ['noaddr', Flag.NoAddress],
  ['nofailover', Flag.NoFailover],
  ['noflags', 0],
]);

function nameFlags(flags: number): string {
  const names: string[] = [];
  for (const [name, flag] of FLAG_NAMES) if ((flags & flag) !== 0) names.push(name);
  return names.join();
}

/** For a client, which is given the port of its own kind of connection, or for the file. */
export function describeNode(view: View, node: ClusterNode, reader: 'tcp' | 'tls' | 'file'): string {
  const { ip, tcpPort, tlsPort, busPort } = node.address;
  const isMyself = node === view.myself;
  const flags = node.flags | (isMyself ? Flag.Myself : 0);
  const extras =
    reader === 'file'
      ? `,${node.hostname},tls-port=${tlsPort}${node.name && `,nodename=${node.name}`},shard-id=${node.shardId}`
      : node.hostname && `,${node.hostname}`;
  const words = [
    node.id,
    `${ip}:${reader === 'tls' ? tlsPort : tcpPort}@${busPort}${extras}`,
    nameFlags(flags),
    node.master?.id ?? '-',
    view.timeOfDay(node.pingSentMs),
    view.timeOfDay(node.pongMs),
    (node.master ?? node).configEpoch,
    isMyself || node.link?.state === 'open' ? 'connected' : 'disconnected',
    ...view.slotsOf(node).map(([first, last]) => (first === last ? first : `${first}-${last}`)),
  ];
  if (isMyself) {
    for (const [slot, { id }] of view.migrating) words.push(`[${slot}->-${id}]`);
    for (const [slot, { id }] of view.importing) words.push(`[${slot}-<-${id}]`);
  }
  return words.join(' ');
}

export function formatNodesFile(view: View): string {
  const lines = view.nodes.filter(({ isHandshake }) => !isHandshake).map((node) => describeNode(view, node, 'file'));
  return `${lines.join('\n')}\nvars currentEpoch ${view.currentEpoch} lastVoteEpoch ${view.lastVoteEpoch}\n`;
}

class NodesFileError extends Error {}

function refuse(cause: string): never {
  throw new NodesFileError(cause);
}

function parseNumber(word: string | undefined, what: string, most = Number.MAX_SAFE_INTEGER): number {
  return /^\d+$/.test(word ?? '') && Number(word) <= most ? Number(word) : refuse(`'${word ?? ''}' is not ${what}`);
}

const parsePort = (word: string | undefined): number => parseNumber(word, 'a port', 65535);
const parseSlot = (word: string | undefined): number => parseNumber(word, 'a slot', SLOT_COUNT - 1);

function parseId(word: string): string {
  return NODE_ID.test(word.toLowerCase()) ? word.toLowerCase() : refuse(`'${word}' is not a node id`);
}

function parseNode(words: readonly string[], isTls: boolean, nowMs: number): { node: ClusterNode; isMyself: boolean } {
  if (words.length < 8) refuse('a node needs at least 8 fields');
  const [endpoint = '', hostname = '', ...pairs] = words[1]!.split(',');
  const [, ip = '', port, busPort] =
    /^(.*):(\d+)(?:@(\d+))?$/.exec(endpoint) ?? refuse(`'${endpoint}' is not an address`);
  const extras = new Map(pairs.map((pair) => [pair.split('=')[0]!.toLowerCase(), pair.slice(pair.indexOf('=') + 1)]));
  // The port in the address is whichever one the extras do not give. Before Redis 7.2 it was the bus's kind.
  const isTlsPort = extras.has('tcp-port') || (isTls && !extras.has('tls-port'));
  const node = new ClusterNode(parseId(words[0]!), {
    ip,
    tcpPort: parsePort(extras.get('tcp-port') ?? (isTlsPort ? '0' : port)),
    tlsPort: parsePort(extras.get('tls-port') ?? (isTlsPort ? port : '0')),
    busPort: parsePort(busPort ?? `${Number(port) + 10000}`),
  });
  let flags = 0;
  for (const name of words[2]!.split(','))
    flags |= FLAG_NAMES.get(name.toLowerCase()) ?? refuse(`'${name}' is not a flag`);
  const isMyself = (flags & Flag.Myself) !== 0;
  const configEpoch = parseNumber(words[6], 'an epoch');
  node.hostname = hostname;
  node.name = extras.get('nodename') ?? '';
  node.shardId = parseId(extras.get('shard-id') ?? node.id);
  node.isReplica = (flags & Flag.Replica) !== 0;
  // A replica's line has its master's epoch.
  node.configEpoch = node.isReplica ? 0 : configEpoch;
  node.hasLostAddress = !isMyself && ((flags & Flag.NoAddress) !== 0 || ip === '');
  node.neverFailsOver = (flags & Flag.NoFailover) !== 0;
  if (!isMyself && (flags & Flag.Failed) !== 0) Object.assign(node, { health: 'failed', failedMs: nowMs });
  return { node, isMyself };
}

function parseRelations(view: View, words: readonly string[]): void {
  const find = (id: string): ClusterNode => view.find(parseId(id)) ?? refuse(`node ${id} has no line`);
  const node = find(words[0]!);
  if (words[3] !== '-')
    view.makeReplica(node, find(words[3]!) === node ? refuse('it is its own master') : find(words[3]!));
  if (node.isReplica && words.length > 8) refuse('a replica cannot have slots');
  for (const word of words.slice(8)) {
    const [, slot, direction, peerId] = /^\[(\d+)-([<>])-(.*)\]$/.exec(word) ?? [];
    if (peerId !== undefined) (direction === '>' ? view.migrating : view.importing).set(parseSlot(slot), find(peerId));
    else {
      const [first, last = first, ...rest] = word.split('-').map(parseSlot);
      if (rest.length > 0 || last! < first!) refuse(`'${word}' is not a range of slots`);
      for (let each = first!; each <= last!; each++)
        view.assign(each, view.owners[each] ? refuse(`slot ${each} has two owners`) : node);
    }
  }
}

function parseVariables(view: View, words: readonly string[]): void {
  for (let i = 1; i < words.length; i += 2) {
    const name = (['currentEpoch', 'lastVoteEpoch'] as const).find(
      (known) => known.toLowerCase() === words[i]!.toLowerCase(),
    );
    if (name !== undefined) view[name] = parseNumber(words[i + 1], 'an epoch');
  }
}

/** Undefined for a file with nothing in it. Throws a NodesFileError that names the line. */
export function parseNodesFile(lines: readonly string[], isTls: boolean, nowMs: number): View | undefined {
  const rows = lines
    .map((line, index) => ({ number: index + 1, words: line.trim().split(/[ \t]+/) }))
    .filter(({ words }) => !/^(#|$)/.test(words[0]!));
  if (rows.length === 0) return undefined;
  const each = <T>(isVariables: boolean, read: (words: string[]) => T): T[] =>
    rows
      .filter(({ words }) => (words[0]!.toLowerCase() === 'vars') === isVariables)
      .map(({ number, words }) => {
        try {
          return read(words);
        } catch (error) {
          throw error instanceof NodesFileError ? new NodesFileError(`line ${number}: ${error.message}`) : error;
        }
      });

  const parsed = each(false, (words) => parseNode(words, isTls, nowMs));
  const [mine, ...moreOfMine] = parsed.filter(({ isMyself }) => isMyself);
  if (mine === undefined || moreOfMine.length > 0) refuse("exactly one node must have the flag 'myself'");
  const view = new View(mine.node);
  for (const { node, isMyself } of parsed) {
    if (!isMyself) view.add(view.find(node.id) === undefined ? node : refuse(`node ${node.id} has two lines`));
  }
  each(false, (words) => parseRelations(view, words));
  each(true, (words) => parseVariables(view, words));
  for (const { configEpoch } of view.nodes) view.currentEpoch = Math.max(view.currentEpoch, configEpoch);
  return view;
}
