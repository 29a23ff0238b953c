/** Masters and replicas. */
import { ConfigError, INT32_MAX, parameter, parseInteger, WRONG_ARGUMENT_COUNT } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

const replicaof = parameter.custom<{ host: string; port: number } | undefined>({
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

export const replicationParameters = [
  defaultOnly(replicaof),
  parameter.string({
    name: 'masteruser',
    default: '',
    sensitive: true,
    summary: 'The user that a replica logs in to its master as.',
  }),
  parameter.secret({ name: 'masterauth', summary: 'The password that a replica gives its master.' }),
  parameter.string({ name: 'bind-source-addr', default: '', summary: 'The local address of outgoing connections.' }),
  parameter.boolean({
    name: 'replica-read-only',
    aliases: ['slave-read-only'],
    default: true,
    summary: 'Refuses writes on a replica.',
  }),
  parameter.boolean({
    name: 'replica-serve-stale-data',
    aliases: ['slave-serve-stale-data'],
    default: true,
    summary: 'Serves reads while the link to the master is down.',
  }),
  parameter.integer({
    name: 'replica-priority',
    aliases: ['slave-priority'],
    default: 100,
    max: INT32_MAX,
    summary: 'Sentinel promotes the replica with the lowest; 0 is never.',
  }),
  parameter.boolean({
    name: 'replica-announced',
    default: true,
    summary: 'Lets Sentinel list this replica to clients.',
  }),
  parameter.string({
    name: 'replica-announce-ip',
    aliases: ['slave-announce-ip'],
    default: '',
    summary: 'The address that a replica gives its master.',
  }),
  parameter.integer({
    name: 'replica-announce-port',
    aliases: ['slave-announce-port'],
    default: 0,
    max: 65535,
    summary: 'The port that a replica gives its master.',
  }),
  parameter.boolean({
    name: 'replica-ignore-disk-write-errors',
    default: false,
    summary: "Keeps a replica going when it cannot persist its master's writes.",
  }),
  parameter.boolean({
    name: 'replica-lazy-flush',
    aliases: ['slave-lazy-flush'],
    default: false,
    summary: 'Frees the old data in the background on a full sync.',
  }),
  parameter.memory({
    name: 'replica-full-sync-buffer-limit',
    default: 0,
    summary: "How much of the master's stream a replica holds during a full sync.",
  }),
  parameter.memory({
    name: 'repl-backlog-size',
    default: 1024 * 1024,
    min: 1,
    summary: 'How much of the write stream is kept for replicas that reconnect.',
  }),
  parameter.integer({
    name: 'repl-backlog-ttl',
    default: 3600,
    summary: 'Seconds without replicas after which the backlog is freed; 0 is never.',
  }),
  parameter.integer({
    name: 'repl-timeout',
    default: 60,
    min: 1,
    max: INT32_MAX,
    summary: 'Seconds of silence after which a replication link is dropped.',
  }),
  parameter.integer({
    name: 'repl-ping-replica-period',
    aliases: ['repl-ping-slave-period'],
    default: 10,
    min: 1,
    max: INT32_MAX,
    summary: "Seconds between a master's pings to its replicas.",
  }),
  parameter.boolean({
    name: 'repl-disable-tcp-nodelay',
    default: false,
    summary: 'Lets TCP delay small packets to replicas.',
  }),
  parameter.boolean({
    name: 'repl-diskless-sync',
    default: true,
    summary: 'Sends a full sync straight to the socket.',
  }),
  parameter.integer({
    name: 'repl-diskless-sync-delay',
    default: 5,
    max: INT32_MAX,
    summary: 'Seconds to wait for more replicas before a diskless sync.',
  }),
  parameter.integer({
    name: 'repl-diskless-sync-max-replicas',
    default: 0,
    max: INT32_MAX,
    summary: 'How many waiting replicas end that wait early; 0 is no limit.',
  }),
  parameter.enum({
    name: 'repl-diskless-load',
    values: ['disabled', 'on-empty-db', 'swapdb', 'flushdb'],
    default: 'disabled',
    summary: 'When a replica loads a full sync straight from the socket.',
  }),
  parameter.boolean({
    name: 'rdb-del-sync-files',
    default: false,
    summary: 'Deletes the snapshots made for replication when persistence is off.',
  }),
  defaultOnly(
    parameter.integer({
      name: 'min-replicas-to-write',
      aliases: ['min-slaves-to-write'],
      default: 0,
      max: INT32_MAX,
      summary: 'Refuses writes with fewer replicas than this in touch.',
    }),
  ),
  parameter.integer({
    name: 'min-replicas-max-lag',
    aliases: ['min-slaves-max-lag'],
    default: 10,
    max: INT32_MAX,
    summary: 'Seconds of lag up to which a replica counts as in touch.',
  }),
  parameter.enum({
    name: 'propagation-error-behavior',
    values: ['ignore', 'panic', 'panic-on-replicas'],
    default: 'ignore',
    summary: 'What happens when a command from the master or the append-only file fails.',
  }),
  parameter.integer({
    name: 'shutdown-timeout',
    default: 10,
    max: INT32_MAX,
    summary: 'Seconds that a shutdown waits for replicas to catch up.',
  }),
];
