/** Whether an instance is down: to this sentinel alone (SDOWN), and for the master to a quorum (ODOWN). */
import type { Group } from './group.ts';
import type { Instance, Server } from './instances.ts';

const FASTEST_PING_MS = 100;

/** Silence is timed from the first PING without a reply, so a master is asked often enough to add only a tenth. */
export function pingPeriodMs(group: Group, instance: Instance): number {
  const downAfterMs = group.options['down-after-milliseconds'];
  const wantedMs = instance === group.master ? Math.max(downAfterMs / 10, FASTEST_PING_MS) : downAfterMs;
  return Math.min(wantedMs, downAfterMs, group.context.timing['ping-period']);
}

export function judge(group: Group, instance: Instance): void {
  const { context } = group;
  const { silentSinceMs } = instance.link;
  const isSilent =
    silentSinceMs !== undefined && context.isDue(silentSinceMs + group.options['down-after-milliseconds']);
  const isDown = isSilent || (instance === group.master && isUnfit(group));
  if (isDown === instance.isDown) return;
  instance.downSinceMs = isDown ? context.nowMs : undefined;
  group.announce('warning', isDown ? '+sdown' : '-sdown', instance);
}

/** A script that has run for so long that the server counts as down is stopped, if it has written nothing. */
export function interruptScript(server: Server): void {
  if (!server.isDown) server.wasSentScriptKill = false;
  else if (server.link.lastAnswer === 'BUSY' && !server.wasSentScriptKill) {
    server.wasSentScriptKill = true;
    server.link.send(['SCRIPT', 'KILL']);
  }
}

/** The master may be answering, but it cannot go on as the master. */
function isUnfit(group: Group): boolean {
  const { master, options, context } = group;
  if (master.link.lastAnswer === 'READONLY' || master.currentReport?.hasStoodDown) return true;
  if (group.replicas.some((replica) => replica.currentReport?.refusesSync && group.follows(replica))) return true;

  const demotedLimitMs = options['down-after-milliseconds'] + 2 * context.timing['info-period'];
  if (master.report?.isMaster === false && context.isDue(master.roleSinceMs + demotedLimitMs)) return true;

  const rebootLimitMs = options['master-reboot-down-after-period'];
  if (master.link.lastAnswer === 'PONG') master.rebootedMs = undefined;
  if (rebootLimitMs > 0 && master.rebootedMs !== undefined && context.isDue(master.rebootedMs + rebootLimitMs))
    return true;

  return hasAbandonedFailover(group);
}

/** Once replicas have been parked there is no way back, since one may have been promoted: another failover must follow. */
function hasAbandonedFailover(group: Group): boolean {
  const { context, masterEpoch } = group;
  return group.servers.some((server) => {
    const report = server.currentReport;
    if (report === undefined || report.latestEpoch <= masterEpoch) return false;
    const isInPlace = server === group.master ? report.isMaster : group.follows(server);
    return !isInPlace && context.isDue(server.steadySinceMs + electionTimeoutMs(group));
  });
}

export function electionTimeoutMs({ context, options }: Group): number {
  return Math.min(context.timing['election-timeout'], options['failover-timeout']);
}

export function judgeByQuorum(group: Group): void {
  const { context, master, options } = group;
  for (const peer of group.peers) {
    const { saidDownMs } = peer;
    if (saidDownMs === undefined) continue;
    if (!master.isDown || context.isDue(saidDownMs + 5 * context.timing['ask-period'])) peer.saidDownMs = undefined;
  }
  const count = master.isDown ? 1 + group.peers.filter((peer) => peer.saidDownMs !== undefined).length : 0;
  const isAgreed = count >= options.quorum;
  if (isAgreed === (group.agreedDownSinceMs !== undefined)) return;
  group.agreedDownSinceMs = isAgreed ? context.nowMs : undefined;
  if (isAgreed) group.announce('warning', '+odown', master, `#quorum ${count}/${options.quorum}`);
  else group.announce('warning', '-odown');
}
