/** An instance as SENTINEL MASTER, REPLICAS and SENTINELS show it. Some clients rely on the order of the fields. */
import type { Group } from '../protocol/group.ts';
import { type Instance, Peer, Server } from '../protocol/instances.ts';
import { DEFAULT_PRIORITY } from '../protocol/report.ts';

/** A field that is undefined is left out. */
type Fields = Record<string, string | number | undefined>;
type Age = (sinceMs: number | undefined) => number | undefined;

function flagsOf(group: Group, instance: Instance): string {
  const server = instance instanceof Server ? instance : undefined;
  const isMaster = instance === group.master;
  const { failover } = group;
  const progress = server && failover?.progress.get(server);
  const isRebooting = server?.rebootedMs !== undefined && group.options['master-reboot-down-after-period'] > 0;
  const flags = [
    instance.isDown && 's_down',
    isMaster && group.agreedDownSinceMs !== undefined && 'o_down',
    group.roleOf(instance),
    !instance.link.isConnected && 'disconnected',
    instance instanceof Peer && instance.saidDownMs !== undefined && 'master_down',
    isMaster && failover && 'failover_in_progress',
    failover?.promoted === instance && 'promoted',
    progress !== 'parked' && progress,
    isMaster && failover?.isForced && 'force_failover',
    server?.wasSentScriptKill && 'script_kill_sent',
    isRebooting && 'master_reboot',
  ];
  return flags.filter(Boolean).join(',');
}

function masterFields({ configEpoch, replicas, peers, options }: Group): Fields {
  return {
    'config-epoch': configEpoch,
    'num-slaves': replicas.length,
    'num-other-sentinels': peers.length,
    quorum: options.quorum,
    'failover-timeout': options['failover-timeout'],
    'parallel-syncs': options['parallel-syncs'],
    'notification-script': options['notification-script'] || undefined,
    'client-reconfig-script': options['client-reconfig-script'] || undefined,
  };
}

function replicaFields({ report }: Server): Fields {
  return {
    'master-link-down-time': report?.linkDownMs ?? 0,
    'master-link-status': report?.isLinkUp ? 'ok' : 'err',
    'master-host': report?.master?.host ?? '?',
    'master-port': report?.master?.port ?? 0,
    'slave-priority': report?.priority ?? DEFAULT_PRIORITY,
    'slave-repl-offset': report?.offset ?? 0,
    'replica-announced': Number(report?.isAnnounced ?? true),
  };
}

function serverFields(group: Group, server: Server, age: Age): Fields {
  const isMaster = server === group.master;
  return {
    'info-refresh': server.report ? age(server.reportedMs) : 0,
    'role-reported': (server.report?.isMaster ?? isMaster) ? 'master' : 'slave',
    'role-reported-time': age(server.roleSinceMs),
    ...(isMaster ? masterFields(group) : replicaFields(server)),
  };
}

function peerFields({ heardMs, vote }: Peer, age: Age): Fields {
  return { 'last-hello-message': age(heardMs), 'voted-leader': vote.leader ?? '?', 'voted-leader-epoch': vote.epoch };
}

export function describe(group: Group, instance: Instance, nowMs: number): Map<string, string> {
  const { link, address } = instance;
  const isMaster = instance === group.master;
  const age: Age = (sinceMs) => (sinceMs === undefined ? undefined : Math.max(0, nowMs - sinceMs));
  const fields: Fields = {
    name: group.nameOf(instance),
    ip: group.context.names.announced(address),
    port: address.port,
    runid: instance instanceof Server ? (instance.report?.runId ?? '') : group.nameOf(instance),
    flags: flagsOf(group, instance),
    'link-pending-commands': link.commands.pendingCount,
    'link-refcount': link.groups.size,
    'failover-state': isMaster ? group.failover?.stage : undefined,
    'last-ping-sent': age(link.silentSinceMs) ?? 0,
    'last-ok-ping-reply': age(link.lastGoodReplyMs),
    'last-ping-reply': age(link.lastReplyMs),
    's-down-time': age(instance.downSinceMs),
    'o-down-time': isMaster ? age(group.agreedDownSinceMs) : undefined,
    'down-after-milliseconds': group.options['down-after-milliseconds'],
    ...(instance instanceof Server && serverFields(group, instance, age)),
    ...(instance instanceof Peer && peerFields(instance, age)),
  };
  return new Map(Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]])));
}
