import { isIP } from 'node:net';
import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, INT32_MAX, parameter, parseChoice } from '@cinnabar/config';
import { PLAIN_TEXT } from './bus/codec.ts';

function checkHost(host: string, limit: number): string {
  if (host.length >= limit) throw new ConfigError(`Hostnames must be less than ${limit} characters`);
  if (/^[a-z\d.-]*$/i.test(host)) return host;
  throw new ConfigError('Hostnames may only contain alphanumeric characters, hyphens or dots');
}

export const clusterEnabled = parameter.boolean({
  name: 'cluster-enabled',
  default: false,
  immutable: true,
  summary: 'Runs as a node of a cluster.',
});

export const configFile = parameter.string({
  name: 'cluster-config-file',
  default: 'nodes.conf',
  immutable: true,
  summary: 'The file in which the node keeps its view of the cluster; empty for none.',
});

export const busPort = parameter.integer({
  name: 'cluster-port',
  default: 0,
  max: 65535,
  immutable: true,
  summary: 'The port of the cluster bus; 0 is the client port plus 10000.',
});

export const nodeTimeout = parameter.integer({
  name: 'cluster-node-timeout',
  default: 15000,
  summary: 'Milliseconds of silence after which a node is suspected.',
});

export const pingInterval = parameter.integer({
  name: 'cluster-ping-interval',
  default: 0,
  hidden: true,
  summary: 'Milliseconds between pings to a node; 0 is half the node timeout.',
});

export const validityFactor = parameter.integer({
  name: 'cluster-replica-validity-factor',
  aliases: ['cluster-slave-validity-factor'],
  default: 10,
  max: INT32_MAX,
  summary: 'Node timeouts out of touch after which a replica does not fail over; 0 is no limit.',
});

export const noFailover = parameter.boolean({
  name: 'cluster-replica-no-failover',
  aliases: ['cluster-slave-no-failover'],
  default: false,
  summary: 'Keeps this replica from failing over by itself.',
});

export const migrationBarrier = parameter.integer({
  name: 'cluster-migration-barrier',
  default: 1,
  max: INT32_MAX,
  summary: 'How many replicas a master keeps when one moves to a master with none.',
});

export const allowReplicaMigration = parameter.boolean({
  name: 'cluster-allow-replica-migration',
  default: true,
  summary: 'Lets replicas move to masters that have none.',
});

export const requireFullCoverage = parameter.boolean({
  name: 'cluster-require-full-coverage',
  default: true,
  summary: 'Stops serving while any slot has no master.',
});

export const allowReadsWhenDown = parameter.boolean({
  name: 'cluster-allow-reads-when-down',
  default: false,
  summary: 'Serves reads while the cluster is down.',
});

export const allowShardChannelsWhenDown = parameter.boolean({
  name: 'cluster-allow-pubsubshard-when-down',
  default: true,
  summary: 'Serves shard channels while the cluster is down.',
});

export const announceIp = parameter.string({
  name: 'cluster-announce-ip',
  default: '',
  summary: 'The address that this node gives others.',
  refine: (ip) => (isIP(ip) === 0 ? checkHost(ip, 46) : ip),
});

export const announcePort = parameter.integer({
  name: 'cluster-announce-port',
  default: 0,
  max: 65535,
  summary: 'The client port that this node gives others.',
});

export const announceTlsPort = parameter.integer({
  name: 'cluster-announce-tls-port',
  default: 0,
  max: 65535,
  summary: 'The TLS port that this node gives others.',
});

export const announceBusPort = parameter.integer({
  name: 'cluster-announce-bus-port',
  default: 0,
  max: 65535,
  summary: 'The bus port that this node gives others.',
});

export const announceHostname = parameter.string({
  name: 'cluster-announce-hostname',
  default: '',
  summary: 'The host name that this node gives others.',
  refine: (hostname) => checkHost(hostname, 256),
});

export const announceName = parameter.string({
  name: 'cluster-announce-human-nodename',
  default: '',
  summary: 'A name for this node in logs.',
  refine(name) {
    if (PLAIN_TEXT.test(encodeUtf8(name))) return name;
    throw new ConfigError('Announced human node name contained invalid character');
  },
});

export const endpointType = parameter.enum({
  name: 'cluster-preferred-endpoint-type',
  values: ['ip', 'hostname', 'unknown-endpoint'],
  default: 'ip',
  summary: 'How redirections name a node.',
});

export const sendBufferLimit = parameter.memory({
  name: 'cluster-link-sendbuf-limit',
  default: 0,
  summary: 'The most bytes queued on a bus link; 0 is no limit.',
});

const FIGURES = ['cpu', 'net', 'mem'] as const;

export const slotStatsEnabled = parameter.custom<readonly (typeof FIGURES)[number][]>({
  name: 'cluster-slot-stats-enabled',
  default: [],
  summary:
    'Which figures CLUSTER SLOT-STATS has besides keys: `cpu`, `net`, `yes` or `no`. Memory is not counted by slot.',
  parse(words) {
    const chosen = words.flatMap((word) => word.split(' ')).map((word) => parseChoice(word, ['yes', 'no', ...FIGURES]));
    return FIGURES.filter((figure) => chosen.includes('yes') || chosen.includes(figure));
  },
  format: (figures) => (figures.length === FIGURES.length ? 'yes' : figures.join(' ') || 'no'),
});

export const clusterParameters = [
  clusterEnabled,
  configFile,
  busPort,
  nodeTimeout,
  pingInterval,
  validityFactor,
  noFailover,
  migrationBarrier,
  allowReplicaMigration,
  requireFullCoverage,
  allowReadsWhenDown,
  allowShardChannelsWhenDown,
  announceIp,
  announcePort,
  announceTlsPort,
  announceBusPort,
  announceHostname,
  announceName,
  endpointType,
  sendBufferLimit,
  slotStatsEnabled,
];
