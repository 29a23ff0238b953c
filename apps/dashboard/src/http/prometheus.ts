/** Prometheus's text format. */
import { answers, type NodeStatus } from '@cinnabar/topology';
import type { Site } from '../watch/site.ts';

type Reading = (node: NodeStatus) => string | number | undefined;

const field =
  (name: string): Reading =>
  ({ info }) =>
    info[name];

const METRICS: readonly [name: string, help: string, read: Reading][] = [
  ['up', 'Whether the node answers.', (node) => Number(answers(node))],
  ['uptime_in_seconds', 'Time since the node started.', field('uptime_in_seconds')],
  ['connected_clients', 'Open client connections.', field('connected_clients')],
  ['blocked_clients', 'Clients that wait in a blocking command.', field('blocked_clients')],
  ['connected_slaves', 'Replicas that follow the node.', field('connected_slaves')],
  ['memory_used_bytes', 'Memory in use.', field('used_memory')],
  ['memory_used_rss_bytes', 'Resident memory.', field('used_memory_rss')],
  ['memory_max_bytes', 'The value of maxmemory.', field('maxmemory')],
  ['keys', 'Keys in all databases.', (node) => node.keys],
  ['replication_lag_bytes', 'How far a replica is behind its master.', (node) => node.lagBytes],
  ['commands_processed_total', 'Commands run.', field('total_commands_processed')],
  ['keyspace_hits_total', 'Lookups that found a key.', field('keyspace_hits')],
  ['keyspace_misses_total', 'Lookups that found none.', field('keyspace_misses')],
  ['evicted_keys_total', 'Keys evicted for memory.', field('evicted_keys')],
  ['expired_keys_total', 'Keys that have expired.', field('expired_keys')],
  ['net_input_bytes_total', 'Bytes received.', field('total_net_input_bytes')],
  ['net_output_bytes_total', 'Bytes sent.', field('total_net_output_bytes')],
];

function label(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

export function formatMetrics(sites: readonly Site[]): string {
  const nodes = sites.flatMap(({ seed, deployment }) =>
    deployment.nodes.map((node) => ({
      node,
      labels: `deployment=${label(seed.name)},node=${label(node.address)},role=${label(node.role)}`,
    })),
  );
  const lines = METRICS.flatMap(([name, help, read]) => [
    `# HELP redis_${name} ${help}`,
    `# TYPE redis_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...nodes.flatMap(({ node, labels }) => {
      const value = Number(read(node));
      return Number.isNaN(value) ? [] : `redis_${name}{${labels}} ${value}`;
    }),
  ]);
  return `${lines.join('\n')}\n`;
}
