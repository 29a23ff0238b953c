/** A failover as its leader performs it: one function for each stage, which goes on as soon as it can. */
import { castVote, countVotes, holdBack, turnMs } from './election.ts';
import type { Failover, Group } from './group.ts';
import type { Server } from './instances.ts';
import { order } from './orders.ts';
import { reportSince } from './polling.ts';
import { canFailOver, chooseReplica } from './selection.ts';

/** Between one attempt that failed and the next, and before an order that had no effect is repeated. */
const RETRY_MS = 100;
const REPEAT_ORDER_MS = 1000;

export function startFailover(group: Group, isForced: boolean): void {
  const { context } = group;
  const { nowMs } = context;
  const epoch = Math.max(context.currentEpoch, group.vote.epoch) + 1;
  group.raiseEpoch(epoch);
  group.announce('warning', '+try-failover');
  group.failover = {
    epoch,
    isForced,
    startedMs: nowMs,
    stage: 'wait_start',
    stageSinceMs: nowMs,
    promoted: undefined,
    progress: new Map(),
  };
  castVote(group, context.id, epoch);
  // Their answers come while the votes do.
  for (const replica of group.replicas) reportSince(group, replica, nowMs);
}

export function advanceFailover(group: Group): void {
  const { failover } = group;
  if (failover !== undefined) STAGES[failover.stage](group, failover);
  else if (isTimeToStand(group)) startFailover(group, false);
}

function isTimeToStand(group: Group): boolean {
  const { agreedDownSinceMs, hold, context } = group;
  if (agreedDownSinceMs === undefined) return false;
  const mayRetry = hold.isOwnFailure && canFailOver(group, false);
  const freeMs = mayRetry ? hold.sinceMs + RETRY_MS * 2 ** Math.min(group.setbackCount, 6) : hold.untilMs;
  return context.isDue(turnMs(group, Math.max(agreedDownSinceMs, freeMs)));
}

function enter(group: Group, failover: Failover, stage: Failover['stage']): void {
  failover.stage = stage;
  failover.stageSinceMs = group.context.nowMs;
  group.wake();
}

function abort(group: Group, failover: Failover, cause: string, mayRetry = true): void {
  group.announce('warning', `-failover-abort-${cause}`);
  group.failover = undefined;
  group.setbackCount++;
  holdBack(group, mayRetry && group.vote.epoch === failover.epoch);
}

function awaitElection(group: Group, failover: Failover): void {
  const outcome = failover.isForced ? 'won' : countVotes(group, failover);
  if (outcome === undefined) return;
  if (outcome !== 'won') return abort(group, failover, 'not-elected', outcome === 'split');
  group.announce('warning', '+elected-leader');
  group.context.failIfAsked('crash-after-election');
  group.announce('warning', '+failover-state-select-slave');
  enter(group, failover, 'select_slave');
}

function selectReplica(group: Group, failover: Failover): void {
  if (group.vote.epoch > failover.epoch) return abort(group, failover, 'not-elected');
  const choice = chooseReplica(group, failover);
  if (choice === undefined) return;
  if (choice === 'none') return abort(group, failover, 'no-good-slave');
  failover.promoted = choice;
  group.announce('warning', '+selected-slave', choice);
  group.announce('notice', '+failover-state-send-slaveof-noone', choice);
  order(group, choice, undefined);
  group.announce('notice', '+failover-state-wait-promotion', choice);
  enter(group, failover, 'wait_promotion');
}

function awaitPromotion(group: Group, failover: Failover): void {
  const { context, master } = group;
  const promoted = failover.promoted!;
  const report = promoted.currentReport;
  const isOverdue = context.isDue(failover.stageSinceMs + group.options['failover-timeout']);
  if (isOverdue || promoted.isDown || (report?.latestEpoch ?? 0) > failover.epoch) {
    return abort(group, failover, 'slave-timeout');
  }
  if (report === undefined) return;
  if (!report.isMaster) {
    const wasUnparked = failover.progress.has(promoted) && report.parkedEpoch !== failover.epoch;
    if (wasUnparked) abort(group, failover, 'slave-timeout');
    else if (context.isDue(promoted.orderedMs + REPEAT_ORDER_MS)) order(group, promoted, undefined);
    return;
  }
  group.configEpoch = failover.epoch;
  context.persist();
  group.announce('warning', '+promoted-slave', promoted);
  context.failIfAsked('crash-after-promotion');
  group.announce('warning', '+failover-state-reconf-slaves');
  group.reconfigureClients('leader', master.address, promoted.address);
  enter(group, failover, 'reconf_slaves');
  group.spreadNews();
}

function moveReplicas(group: Group, failover: Failover): void {
  const { context, options } = group;
  const { progress, epoch } = failover;
  const promoted = failover.promoted!;
  for (const replica of group.replicas) noteProgress(group, failover, replica);
  const remaining = group.replicas.filter((replica) => {
    const isTakenOver = (replica.report?.latestEpoch ?? 0) > epoch;
    return replica !== promoted && !replica.isDown && !isTakenOver && progress.get(replica) !== 'reconf_done';
  });
  const unsent = remaining.filter((replica) => (progress.get(replica) ?? 'parked') === 'parked');
  const isOverdue = context.isDue(failover.stageSinceMs + options['failover-timeout']);
  if (isOverdue) group.announce('warning', '+failover-end-for-timeout');

  const room = isOverdue ? Infinity : options['parallel-syncs'] - (remaining.length - unsent.length);
  const ready = promoted.isDown ? [] : unsent.filter(({ currentReport }) => currentReport !== undefined);
  for (const replica of ready.slice(0, Math.max(room, 0))) {
    progress.set(replica, 'reconf_sent');
    // To repeat the order would make a replica accept a sync that it has refused.
    if (!group.follows(replica, promoted)) order(group, replica, promoted.address);
    group.announce('notice', isOverdue ? '+slave-reconf-sent-be' : '+slave-reconf-sent', replica);
    group.wake();
  }
  // A new master that has failed in its turn needs a failover of its own.
  const hasFailed = promoted.isDown || promoted.link.lastAnswer === 'READONLY';
  if (remaining.length > 0 && !isOverdue && !hasFailed) return;
  group.announce('warning', '+failover-end');
  group.switchTo(promoted.address);
}

function noteProgress(group: Group, { progress, promoted }: Failover, replica: Server): void {
  const { context } = group;
  const report = replica.currentReport;
  if (progress.get(replica) === 'reconf_sent') {
    if (report !== undefined && group.follows(replica, promoted)) {
      progress.set(replica, 'reconf_inprog');
      group.announce('notice', '+slave-reconf-inprog', replica);
    } else if (context.isDue(replica.orderedMs + context.timing['slave-reconf-timeout'])) {
      progress.set(replica, 'reconf_done');
      group.announce('notice', '-slave-reconf-sent-timeout', replica);
    }
  }
  if (progress.get(replica) === 'reconf_inprog' && report?.isLinkUp) {
    progress.set(replica, 'reconf_done');
    group.announce('notice', '+slave-reconf-done', replica);
  }
}

const STAGES = {
  wait_start: awaitElection,
  select_slave: selectReplica,
  wait_promotion: awaitPromotion,
  reconf_slaves: moveReplicas,
};
