import { isIP } from 'node:net';
import { ConfigError, INT32_MAX, parameter, parseInteger, WRONG_ARGUMENT_COUNT } from '@cinnabar/config';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const replicaof = parameter.custom<Address | undefined>({
  name: 'replicaof',
  aliases: ['slaveof'],
  default: undefined,
  immutable: true,
  summary: 'The host and port of the master to follow.',
  parse(words) {
    if (words.length !== 2) throw new ConfigError(WRONG_ARGUMENT_COUNT);
    if (words.join(' ').toLowerCase() === 'no one') return undefined;
    const port = parseInteger(words[1]!);
    if (port === undefined || port < 0 || port > 65535) throw new ConfigError('Invalid master port');
    return { host: words[0]!, port: Number(port) };
  },
  format: (master) => (master ? `${master.host} ${master.port}` : ''),
  rewrite: (master) => [master ? [master.host, String(master.port)] : ['no', 'one']],
});

export const masteruser = parameter.string({
  name: 'masteruser',
  default: '',
  sensitive: true,
  summary: 'The user that a replica logs in to its master as.',
});

export const masterauth = parameter.secret({
  name: 'masterauth',
  summary: 'The password that a replica gives its master.',
});

export const bindSourceAddr = parameter.string({
  name: 'bind-source-addr',
  default: '',
  summary: 'The local address of outgoing connections.',
  refine(address) {
    if (address === '' || isIP(address) !== 0) return address;
    throw new ConfigError('it must be an IP address');
  },
});

export const replicaReadOnly = parameter.boolean({
  name: 'replica-read-only',
  aliases: ['slave-read-only'],
  default: true,
  summary: 'Refuses writes on a replica.',
});

export const replicaServeStaleData = parameter.boolean({
  name: 'replica-serve-stale-data',
  aliases: ['slave-serve-stale-data'],
  default: true,
  summary: 'Serves reads while the link to the master is down.',
});

export const replicaPriority = parameter.integer({
  name: 'replica-priority',
  aliases: ['slave-priority'],
  default: 100,
  max: INT32_MAX,
  summary: 'Sentinel promotes the replica with the lowest; 0 is never.',
});

export const replicaAnnounced = parameter.boolean({
  name: 'replica-announced',
  default: true,
  summary: 'Lets Sentinel list this replica to clients.',
});

export const replicaAnnounceIp = parameter.string({
  name: 'replica-announce-ip',
  aliases: ['slave-announce-ip'],
  default: '',
  summary: 'The address that a replica gives its master.',
});

export const replicaAnnouncePort = parameter.integer({
  name: 'replica-announce-port',
  aliases: ['slave-announce-port'],
  default: 0,
  max: 65535,
  summary: 'The port that a replica gives its master.',
});

export const replBacklogSize = parameter.memory({
  name: 'repl-backlog-size',
  default: 1024 * 1024,
  min: 1,
  summary: 'How much of the write stream is kept for replicas that reconnect.',
});

export const replBacklogTtl = parameter.integer({
  name: 'repl-backlog-ttl',
  default: 3600,
  summary: 'Seconds without replicas after which the backlog is freed; 0 is never.',
});

export const replTimeout = parameter.integer({
  name: 'repl-timeout',
  default: 60,
  min: 1,
  max: INT32_MAX,
  summary: 'Seconds of silence after which a replication link is dropped.',
});

export const replPingReplicaPeriod = parameter.integer({
  name: 'repl-ping-replica-period',
  aliases: ['repl-ping-slave-period'],
  default: 10,
  min: 1,
  max: INT32_MAX,
  summary: "Seconds between a master's pings to its replicas.",
});

export const replDisableTcpNodelay = parameter.boolean({
  name: 'repl-disable-tcp-nodelay',
  default: false,
  summary: 'Lets TCP delay small packets to replicas.',
});

export const replDisklessSync = parameter.boolean({
  name: 'repl-diskless-sync',
  default: true,
  summary: 'Sends a full sync straight to the socket.',
});

export const replDisklessSyncDelay = parameter.integer({
  name: 'repl-diskless-sync-delay',
  default: 0,
  max: INT32_MAX,
  summary: 'Seconds to wait for more replicas before a diskless sync.',
});

export const replDisklessSyncMaxReplicas = parameter.integer({
  name: 'repl-diskless-sync-max-replicas',
  default: 0,
  max: INT32_MAX,
  summary: 'How many waiting replicas end that wait early; 0 is no limit.',
});

export const replDisklessLoad = parameter.enum({
  name: 'repl-diskless-load',
  values: ['disabled', 'on-empty-db', 'swapdb', 'flushdb'],
  default: 'disabled',
  summary:
    'A full sync is always loaded from the socket, beside the old data. That stays readable meanwhile; with `swapdb`, only if it came from the same master.',
});

export const rdbDelSyncFiles = parameter.boolean({
  name: 'rdb-del-sync-files',
  default: false,
  summary: 'Deletes the snapshots made for replication when persistence is off.',
});

export const minReplicasToWrite = parameter.integer({
  name: 'min-replicas-to-write',
  aliases: ['min-slaves-to-write'],
  default: 0,
  max: INT32_MAX,
  summary: 'Refuses writes with fewer replicas than this in touch.',
});

export const minReplicasMaxLag = parameter.integer({
  name: 'min-replicas-max-lag',
  aliases: ['min-slaves-max-lag'],
  default: 10,
  max: INT32_MAX,
  summary: 'Seconds of lag up to which a replica counts as in touch.',
});

export const propagationErrorBehavior = parameter.enum({
  name: 'propagation-error-behavior',
  values: ['ignore', 'panic', 'panic-on-replicas'],
  default: 'ignore',
  summary: 'A command from the master that fails always stops replication. The `panic` values stop the whole server.',
});

export const shutdownTimeout = parameter.integer({
  name: 'shutdown-timeout',
  default: 10,
  max: INT32_MAX,
  summary: 'Seconds that a shutdown waits for replicas to catch up.',
});

export const minReplicasToAck = parameter.integer({
  name: 'min-replicas-to-ack',
  default: 0,
  max: INT32_MAX,
  summary: "A write's reply waits until this many replicas have it.",
});

export const minReplicasAckTimeout = parameter.integer({
  name: 'min-replicas-ack-timeout',
  default: 5000,
  min: 1,
  max: INT32_MAX,
  summary: 'Milliseconds after which such a write gets an error instead, which says that its outcome is unknown.',
});

export const replicationParameters = [
  replicaof,
  masteruser,
  masterauth,
  bindSourceAddr,
  replicaReadOnly,
  replicaServeStaleData,
  replicaPriority,
  replicaAnnounced,
  replicaAnnounceIp,
  replicaAnnouncePort,
  replBacklogSize,
  replBacklogTtl,
  replTimeout,
  replPingReplicaPeriod,
  replDisableTcpNodelay,
  replDisklessSync,
  replDisklessSyncDelay,
  replDisklessSyncMaxReplicas,
  replDisklessLoad,
  rdbDelSyncFiles,
  minReplicasToWrite,
  minReplicasMaxLag,
  propagationErrorBehavior,
  shutdownTimeout,
  minReplicasToAck,
  minReplicasAckTimeout,
];
