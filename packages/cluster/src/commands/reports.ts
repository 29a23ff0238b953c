/** The subcommands that describe the cluster. */
import type { Call, CommandDeclaration } from '@cinnabar/kernel';
import { ReplyError } from '@cinnabar/kernel';
import { type ReplyValue, writeValue } from '@cinnabar/resp';
import type { Cluster } from '../cluster.ts';
import { hostOf, isOnTls, portOf } from '../endpoint.ts';
import { endpointType } from '../parameters.ts';
import { MESSAGE_TYPES } from '../protocol/message.ts';
import type { ClusterNode } from '../protocol/node.ts';
import { describeNode } from '../protocol/nodes-file.ts';
import { ANY_TIME, command, nodeAt, VARIES } from './shared.ts';

const REPORT = { arity: 2, flags: ANY_TIME, tips: VARIES };
const ABOUT_A_NODE = { syntax: 'node-id', arity: 3, flags: ['admin', ...ANY_TIME], tips: VARIES } as const;

const container: CommandDeclaration = {
  name: 'cluster',
  group: 'cluster',
  summary: 'Inspects and changes the cluster.',
  arity: -2,
};

function lineOf(call: Call, { view }: Cluster, node: ClusterNode): string {
  return describeNode(view, node, isOnTls(call) ? 'tls' : 'tcp');
}

function offsetOf({ view, machine }: Cluster, node: ClusterNode): number {
  return node === view.myself ? machine.role.offset : node.offset;
}

function trafficLines(direction: string, counts: readonly number[]): string[] {
  return [
    ...MESSAGE_TYPES.flatMap((type, i) =>
      counts[i] === 0 ? [] : `cluster_stats_messages_${type}_${direction}:${counts[i]}`,
    ),
    `cluster_stats_messages_${direction}:${counts.reduce((sum, count) => sum + count)}`,
  ];
}

const info = command({
  ...REPORT,
  name: 'cluster|info',
  summary: 'Tells whether the cluster is up, with its size, epochs and traffic.',
  run({ reply }, { machine, view, bus }) {
    const { isUp, census } = machine.availability;
    const { ok, suspected, failed } = census.slots;
    const lines = [
      `cluster_state:${isUp ? 'ok' : 'fail'}`,
      `cluster_slots_assigned:${ok + suspected + failed}`,
      `cluster_slots_ok:${ok}`,
      `cluster_slots_pfail:${suspected}`,
      `cluster_slots_fail:${failed}`,
      `cluster_known_nodes:${view.nodes.length}`,
      `cluster_size:${census.voters}`,
      `cluster_current_epoch:${view.currentEpoch}`,
      `cluster_my_epoch:${view.myMaster.configEpoch}`,
      ...trafficLines('sent', bus.sentCounts),
      ...trafficLines('received', bus.receivedCounts),
      `total_cluster_links_buffer_limit_exceeded:${bus.overflowCount}`,
    ];
    reply.verbatim(`${lines.join('\r\n')}\r\n`);
  },
});

const nodes = command({
  ...REPORT,
  name: 'cluster|nodes',
  summary: 'Describes every known node, a line to each.',
  run: (call, cluster) =>
    call.reply.verbatim(cluster.view.nodes.map((node) => `${lineOf(call, cluster, node)}\n`).join('')),
});

function replicasOf(name: string): CommandDeclaration {
  return command({
    ...ABOUT_A_NODE,
    name,
    summary: "Describes a master's replicas, as CLUSTER NODES does.",
    run(call, cluster) {
      const { isReplica, replicas } = nodeAt(call, cluster, 2);
      if (isReplica) throw new ReplyError('ERR The specified node is not a master');
      writeValue(
        call.reply,
        replicas.map((node) => lineOf(call, cluster, node)),
      );
    },
  });
}

const myId = command({
  name: 'cluster|myid',
  summary: "Returns this node's id.",
  arity: 2,
  flags: ANY_TIME,
  run: ({ reply }, { view }) => reply.bulkText(view.myself.id),
});

const myShardId = command({
  ...REPORT,
  name: 'cluster|myshardid',
  summary: "Returns the id of this node's shard.",
  run: ({ reply }, { view }) => reply.bulkText(view.myself.shardId),
});

const slots = command({
  ...REPORT,
  name: 'cluster|slots',
  summary: 'Lists each range of slots with its master and its working replicas.',
  run(call, cluster) {
    const type = call.kernel.config.get(endpointType);
    const describe = (node: ClusterNode): ReplyValue => [
      type === 'unknown-endpoint' ? null : hostOf(node, call),
      portOf(node, call),
      node.id,
      {
        ip: type === 'ip' ? undefined : node.address.ip,
        hostname: (type !== 'hostname' && node.hostname) || undefined,
      },
    ];
    const isWorking = (node: ClusterNode): boolean => node.health !== 'failed' && offsetOf(cluster, node) !== 0;
    writeValue(
      call.reply,
      cluster.view.runs.map(({ first, last, owner }) => [
        first,
        last,
        ...[owner, ...owner.replicas.filter(isWorking)].map(describe),
      ]),
    );
  },
});

const shards = command({
  ...REPORT,
  name: 'cluster|shards',
  summary: 'Lists each shard with its slots and its nodes.',
  run(call, cluster) {
    const { view } = cluster;
    const members = new Map<string, ClusterNode[]>();
    for (const node of view.nodes) {
      if (!node.isHandshake) members.set(node.shardId, [...(members.get(node.shardId) ?? []), node]);
    }
    const describe = (node: ClusterNode): ReplyValue => {
      const offset = offsetOf(cluster, node);
      return {
        id: node.id,
        port: node.address.tcpPort || undefined,
        'tls-port': node.address.tlsPort || undefined,
        ip: node.address.ip,
        endpoint: hostOf(node, call),
        hostname: node.hostname || undefined,
        role: node.isReplica ? 'replica' : 'master',
        'replication-offset': offset,
        health: node.health === 'failed' ? 'fail' : node.isReplica && offset === 0 ? 'loading' : 'online',
      };
    };
    writeValue(
      call.reply,
      Array.from(members.values(), (shard) => ({
        slots: shard.flatMap((node) => view.slotsOf(node).flat()),
        nodes: shard.sort((a, b) => Number(b.isVoter) - Number(a.isVoter)).map(describe),
      })),
    );
  },
});

const links = command({
  ...REPORT,
  name: 'cluster|links',
  summary: "Lists this node's connections on the bus.",
  run({ reply }, { view, bus }) {
    const open = view.nodes.flatMap(({ link, inboundLink }) => [link ?? [], inboundLink ?? []].flat());
    writeValue(
      reply,
      open.map((link) => ({
        direction: link.inbound === undefined ? 'to' : 'from',
        node: link.node!.id,
        'create-time': view.timeOfDay(link.createdMs),
        events: bus.queuedBytesOf(link) > 0 ? 'rw' : 'r',
        'send-buffer-allocated': bus.queuedBytesOf(link),
        'send-buffer-used': bus.queuedBytesOf(link),
      })),
    );
  },
});

const countFailureReports = command({
  ...ABOUT_A_NODE,
  name: 'cluster|count-failure-reports',
  summary: 'Counts the masters that have lately said that they cannot reach a node.',
  run: (call, cluster) => call.reply.integer(cluster.machine.failures.countReports(nodeAt(call, cluster, 2))),
});

export const reportCommands = [
  container,
  info,
  nodes,
  replicasOf('cluster|replicas'),
  replicasOf('cluster|slaves'),
  myId,
  myShardId,
  slots,
  shards,
  links,
  countFailureReports,
];
