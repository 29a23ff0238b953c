import type { Fields, Kernel } from '@cinnabar/kernel';
import { explain } from './lineage.ts';
import { ReplicaState } from './master/replica.ts';
import {
  minReplicasToAck,
  minReplicasToWrite,
  replBacklogSize,
  replicaAnnounced,
  replicaPriority,
  replicaReadOnly,
} from './parameters.ts';
import type { Replication } from './replication.ts';
import { goodReplicaCount } from './write-gates.ts';

const secondsSince = ({ nowMs }: Kernel, ms: number | undefined): number =>
  ms === undefined ? -1 : Math.floor((nowMs - ms) / 1000);

/** Where the data comes from, in INFO's terms; see lineage.ts. */
export function lineageFields(kernel: Kernel, { history, source, startedEmpty }: Replication): Fields {
  return {
    role: kernel.role === 'master' ? 'master' : 'slave',
    master_replid: history.id,
    master_replid2: history.previousId,
    master_repl_offset: source.offset,
    second_repl_offset: history.previousEnd + 1,
    started_empty: Number(startedEmpty),
  };
}

function linkFields(kernel: Kernel, { master, link, history }: Replication): Fields {
  const { config } = kernel;
  if (master === undefined) return {};
  const { stream, transfer, refusal, failure } = link ?? {};
  return {
    master_host: master.host,
    master_port: master.port,
    master_link_status: link?.isUp ? 'up' : 'down',
    master_last_io_seconds_ago: secondsSince(kernel, stream?.client.lastActiveMs),
    master_sync_in_progress: Number(link?.state === 'sync'),
    slave_read_repl_offset: history.offset + (stream?.client.input.waitingBytes ?? 0),
    slave_repl_offset: history.offset,
    ...(transfer && { master_sync_total_bytes: transfer.totalBytes, master_sync_read_bytes: transfer.readBytes }),
    ...(!link?.isUp && { master_link_down_since_seconds: secondsSince(kernel, link?.downSinceMs) }),
    ...(refusal && { master_sync_refused: refusal, master_sync_advice: explain(refusal) }),
    ...(failure && { master_stream_stopped: `${failure}; repeat REPLICAOF for a full sync` }),
    slave_priority: config.get(replicaPriority),
    slave_read_only: Number(config.get(replicaReadOnly)),
    replica_announced: Number(config.get(replicaAnnounced)),
  };
}

function replicaFields(kernel: Kernel, replication: Replication): Fields {
  const { replicas, standing } = replication;
  // One that leaves during a long script stays in `all` until that ends.
  const connected = [...replicas.all.values()].filter(({ client }) => client.isOpen);
  const fields: Fields = { connected_slaves: connected.length };
  if (kernel.config.get(minReplicasToWrite) > 0) fields.min_slaves_good_slaves = goodReplicaCount(kernel, replication);
  for (const [i, replica] of connected.entries()) {
    const { ip, introduction, ackedOffset, lagSeconds, isOnline } = replica;
    const state = isOnline ? 'online' : replica.state === ReplicaState.Transferring ? 'send_bulk' : 'wait_bgsave';
    fields[`slave${i}`] =
      `ip=${ip},port=${introduction.port},state=${state},offset=${ackedOffset},lag=${isOnline ? lagSeconds : 0}`;
  }
  const [first] = standing.refusals.values();
  if (first !== undefined) {
    fields.sync_refused_by = [...standing.refusals.keys()].join(',');
    fields.sync_advice = explain(first.refusal);
  }
  if (standing.stoodDown !== undefined) fields.master_stood_down = standing.stoodDown;
  return fields;
}

export function installInfo(kernel: Kernel, replication: Replication): void {
  const { config, info } = kernel;
  const { history, replicas } = replication;
  info.add('Replication', () => {
    const { role, ...lineage } = lineageFields(kernel, replication);
    const { backlog } = history;
    return {
      role: role!,
      ...linkFields(kernel, replication),
      ...replicaFields(kernel, replication),
      min_replicas_to_ack: config.get(minReplicasToAck),
      failover_epoch: replication.failoverEpoch,
      master_failover_state: replication.failover.state,
      ...lineage,
      repl_backlog_active: Number(backlog !== undefined),
      repl_backlog_size: config.get(replBacklogSize),
      repl_backlog_first_byte_offset: backlog === undefined ? 0 : history.offset - backlog.length + 1,
      repl_backlog_histlen: backlog?.length ?? 0,
    };
  });
  info.add('Stats', () => ({
    sync_full: replicas.fullSyncCount,
    sync_partial_ok: replicas.continuedCount,
    sync_partial_err: replicas.notContinuedCount,
    total_net_repl_output_bytes: replicas.sentBytes,
    slave_expires_tracked_keys: replication.localExpiry.count,
  }));
  info.add('Memory', () => {
    const backlogBytes = history.backlog?.memoryBytes ?? 0;
    const allBytes = [...replicas.all.values()].reduce((sum, { unsentBytes }) => sum + unsentBytes, backlogBytes);
    return { mem_replication_backlog: backlogBytes, mem_total_replication_buffers: allBytes };
  });
}
