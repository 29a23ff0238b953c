/**
 * Bringing back a server that does not follow the master: the old master when it returns, or a replica that missed a
 * failover. The danger is that this sentinel is the one who is out of date. Redis guards against that by waiting. Where it
 * matters that the server rejoins soon, this asks the other sentinels instead.
 */
import type { Group } from './group.ts';
import type { Server } from './instances.ts';
import { parseAddress } from './names.ts';
import { order } from './orders.ts';
import { reportSince } from './polling.ts';
import type { Report } from './report.ts';
import { replicasToAck } from './selection.ts';

const ASK_AGAIN_MS = 250;
const REPEAT_ORDER_MS = 1000;
/** How old the word of the master and of the other sentinels may be. */
const EVIDENCE_LIFE_MS = 2000;

export function recallStrays(group: Group): void {
  if (group.failover !== undefined || group.master.isDown) return;
  for (const replica of group.replicas) {
    const report = replica.currentReport;
    if (report === undefined || replica.isDown || group.follows(replica)) continue;
    if (report.latestEpoch > group.masterEpoch || !isTimeToRecall(group, replica, report)) continue;
    order(group, replica, group.master.address);
    group.announce('notice', report.isMaster ? '+convert-to-slave' : '+fix-slave-config', replica);
  }
}

function isTimeToRecall(group: Group, stray: Server, report: Report): boolean {
  const { context, master } = group;
  const { timing } = context;
  const sinceMs = Math.max(stray.steadySinceMs, stray.link.commands.dialledMs);
  const usualWaitMs = report.isMaster ? 4 * timing['publish-period'] : group.options['failover-timeout'];
  const hasWaited = context.isDue(sinceMs + usualWaitMs);
  if (!hasWaited && !isPlainlyStray(group, stray, report)) return false;
  if (!context.isDue(stray.orderedMs + REPEAT_ORDER_MS)) return false;

  const evidenceSinceMs = Math.max(sinceMs, context.nowMs - EVIDENCE_LIFE_MS);
  const isConfirmed = (hasWaited && replicasToAck(group) === 0) || isConfirmedSince(group, evidenceSinceMs);
  return reportSince(group, master, evidenceSinceMs)?.isMaster === true && isConfirmed;
}

/** Nothing suggests that it is part of a later failover, whose news has yet to arrive. */
function isPlainlyStray(group: Group, stray: Server, report: Report): boolean {
  const { context } = group;
  // The leader gets a moment to move it in its turn.
  if (report.parkedEpoch !== undefined) return context.isDue(stray.steadySinceMs + context.timing['ask-period']);
  const mayBeSuccessor = report.previousHistoryId === group.master.report?.historyId;
  return report.isMaster && !mayBeSuccessor && context.isDue(group.hold.untilMs);
}

/** Whether a majority of the sentinels have named this master since then. */
function isConfirmedSince(group: Group, sinceMs: number): boolean {
  const { context, master } = group;
  const unsure = group.peers.filter((peer) => peer.agreedMs < sinceMs);
  if (group.peers.length + 1 - unsure.length >= group.majority) return true;
  for (const peer of unsure) {
    if (!peer.link.hasRoom || (peer.polledMs >= sinceMs && !context.isDue(peer.polledMs + ASK_AGAIN_MS))) continue;
    const askedMs = context.nowMs;
    peer.polledMs = askedMs;
    peer.link.send(['SENTINEL', 'get-master-addr-by-name', group.name], (reply) => {
      const named = Array.isArray(reply) ? parseAddress(String(reply[0]), String(reply[1])) : undefined;
      if (named && group.master === master && context.names.same(named, master.address)) peer.agreedMs = askedMs;
    });
  }
  return false;
}
