/** Redis Cluster. */
import { INT32_MAX, parameter } from '@cinnabar/config';
import { defaultOnly } from '../default-only.ts';

export const clusterParameters = [
  defaultOnly(
    parameter.boolean({
      name: 'cluster-enabled',
      default: false,
      immutable: true,
      summary: 'Runs as a node of a cluster.',
    }),
  ),
  parameter.string({
    name: 'cluster-config-file',
    default: 'nodes.conf',
    immutable: true,
    summary: 'The file in which the node keeps its view of the cluster.',
  }),
  parameter.integer({
    name: 'cluster-port',
    default: 0,
    max: 65535,
    immutable: true,
    summary: 'The port of the cluster bus; 0 is the client port plus 10000.',
  }),
  parameter.integer({
    name: 'cluster-node-timeout',
    default: 15000,
    summary: 'Milliseconds of silence after which a node is suspected.',
  }),
  parameter.integer({
    name: 'cluster-ping-interval',
    default: 0,
    hidden: true,
    summary: 'Milliseconds between pings to a node; 0 is half the node timeout.',
  }),
  parameter.integer({
    name: 'cluster-replica-validity-factor',
    aliases: ['cluster-slave-validity-factor'],
    default: 10,
    max: INT32_MAX,
    summary: 'Node timeouts out of touch after which a replica does not fail over; 0 is no limit.',
  }),
  parameter.boolean({
    name: 'cluster-replica-no-failover',
    aliases: ['cluster-slave-no-failover'],
    default: false,
    summary: 'Keeps this replica from failing over by itself.',
  }),
  parameter.integer({
    name: 'cluster-migration-barrier',
    default: 1,
    max: INT32_MAX,
    summary: 'How many replicas a master keeps when one moves to a master with none.',
  }),
  parameter.boolean({
    name: 'cluster-allow-replica-migration',
    default: true,
    summary: 'Lets replicas move to masters that have none.',
  }),
  parameter.boolean({
    name: 'cluster-require-full-coverage',
    default: true,
    summary: 'Stops serving while any slot has no master.',
  }),
  parameter.boolean({
    name: 'cluster-allow-reads-when-down',
    default: false,
    summary: 'Serves reads while the cluster is down.',
  }),
  parameter.boolean({
    name: 'cluster-allow-pubsubshard-when-down',
    default: true,
    summary: 'Serves shard channels while the cluster is down.',
  }),
  parameter.string({ name: 'cluster-announce-ip', default: '', summary: 'The address that this node gives others.' }),
  parameter.integer({
    name: 'cluster-announce-port',
    default: 0,
    max: 65535,
    summary: 'The client port that this node gives others.',
  }),
  parameter.integer({
    name: 'cluster-announce-tls-port',
    default: 0,
    max: 65535,
    summary: 'The TLS port that this node gives others.',
  }),
  parameter.integer({
    name: 'cluster-announce-bus-port',
    default: 0,
    max: 65535,
    summary: 'The bus port that this node gives others.',
  }),
  parameter.string({
    name: 'cluster-announce-hostname',
    default: '',
    summary: 'The host name that this node gives others.',
  }),
  parameter.string({ name: 'cluster-announce-human-nodename', default: '', summary: 'A name for this node in logs.' }),
  parameter.enum({
    name: 'cluster-preferred-endpoint-type',
    values: ['ip', 'hostname', 'unknown-endpoint'],
    default: 'ip',
    summary: 'How redirections name a node.',
  }),
  parameter.memory({
    name: 'cluster-link-sendbuf-limit',
    default: 0,
    summary: 'The most bytes queued on a bus link; 0 is no limit.',
  }),
  parameter.integer({
    name: 'cluster-compatibility-sample-ratio',
    default: 0,
    max: 100,
    summary: 'The percentage of commands checked for use across slots.',
  }),
  parameter.memory({
    name: 'cluster-slot-migration-handoff-max-lag-bytes',
    default: 1024 * 1024,
    summary: 'The lag below which a slot migration pauses writes and hands over.',
  }),
  parameter.integer({
    name: 'cluster-slot-migration-write-pause-timeout',
    default: 10000,
    summary: 'Milliseconds for which a slot migration may pause writes.',
  }),
  parameter.enum({
    name: 'cluster-slot-stats-enabled',
    values: ['no', 'yes', 'cpu', 'net', 'mem'],
    default: 'no',
    summary: 'Which figures are kept for each slot.',
  }),
];
