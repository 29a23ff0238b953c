/**
 * Choosing the replica to promote.
 *
 * Under `min-replicas-to-ack N`, an acknowledged write is on the master and N replicas. So all but N - 1 of the replicas
 * are first parked: told to follow an address where nothing listens. Those left are too few to acknowledge anything more,
 * and at least one that is parked has every acknowledged write. It is the one whose data comes from the latest master, and
 * goes furthest.
 */
import { parkingAddress } from '@cinnabar/replication';
import type { Failover, Group } from './group.ts';
import type { Server } from './instances.ts';
import { order } from './orders.ts';
import { reportSince } from './polling.ts';
import type { Report } from './report.ts';

/** How long a replica that is not known to be down is waited for. */
const PATIENCE_MS = 1000;

/** Undefined while there is more to wait for. */
type Choice = Server | 'none' | undefined;

/** As the master last told it. Failing that, the least that a replica tells, which asks for the most comparing. */
export function replicasToAck({ master, replicas }: Group): number {
  if (master.report !== undefined) return master.report.replicasToAck;
  const counts = replicas.flatMap(({ report }) => report?.replicasToAck || []);
  return counts.length === 0 ? 0 : Math.min(...counts);
}

function countToCompare(group: Group, isForced: boolean): number {
  // To force the failover of a dead master is how an operator accepts the risk.
  return isForced && group.master.isDown ? 1 : Math.max(1, group.replicas.length - replicasToAck(group) + 1);
}

function isAvailable(replica: Server): boolean {
  return replica.isResponsive && replica.currentReport?.isLoading === false;
}

function isPromotable(group: Group, replica: Server): boolean {
  const { master, context, options } = group;
  if (!isAvailable(replica) || replica.report!.priority === 0) return false;
  const masterDownMs = context.nowMs - (master.downSinceMs ?? context.nowMs);
  const { linkDownMs, refusesSync } = replica.report!;
  const isRecent = linkDownMs <= masterDownMs + 10 * options['down-after-milliseconds'];
  return isRecent || refusesSync || replicasToAck(group) > 0;
}

/** Whether a failover could succeed, by what is known now. */
export function canFailOver(group: Group, isForced: boolean): boolean {
  if (!group.replicas.some((replica) => isPromotable(group, replica))) return false;
  return replicasToAck(group) === 0 || group.replicas.filter(isAvailable).length >= countToCompare(group, isForced);
}

/** The one for which the first key that differs is least, and then the least run id. */
function best(replicas: Server[], keysOf: (report: Report) => number[]): Server {
  const compare = ({ report: a }: Server, { report: b }: Server): number => {
    const others = keysOf(b!);
    const difference = keysOf(a!).map((key, i) => key - others[i]!);
    return difference.find((each) => each !== 0) ?? (a!.runId < b!.runId ? -1 : 1);
  };
  return replicas.toSorted(compare)[0]!;
}

export function chooseReplica(group: Group, failover: Failover): Choice {
  const heard = group.replicas.filter((replica) => reportSince(group, replica, failover.startedMs) !== undefined);
  if (heard.some(({ report }) => report!.latestEpoch > failover.epoch)) return 'none';
  const isPatient = !group.context.isDue(failover.stageSinceMs + PATIENCE_MS);
  if (replicasToAck(group) > 0) return chooseAmongParked(group, failover, heard, isPatient);

  const awaited = isPatient ? group.replicas.filter((replica) => !replica.isDown && !heard.includes(replica)) : [];
  if (awaited.some(({ isResponsive }) => isResponsive)) return undefined;
  const candidates = heard.filter((replica) => isPromotable(group, replica));
  if (candidates.length === 0) return awaited.length > 0 ? undefined : 'none';
  // A replica that did not refuse may have taken the master's emptiness.
  return best(candidates, (report) => [-Number(report.refusesSync), report.priority, -report.offset]);
}

function chooseAmongParked(group: Group, failover: Failover, heard: Server[], isPatient: boolean): Choice {
  const { epoch, progress } = failover;
  const needed = countToCompare(group, failover.isForced);
  const available = heard.filter(isAvailable);
  if (progress.size === 0) {
    // Parking too few would only cut the master off, should it return.
    const isEnough = available.length >= needed && available.some((replica) => isPromotable(group, replica));
    if (!isEnough) return isPatient ? undefined : 'none';
  }
  for (const replica of available.filter((each) => !progress.has(each))) {
    progress.set(replica, 'parked');
    order(group, replica, parkingAddress(epoch));
  }
  const parked = group.replicas.filter((replica) => isAvailable(replica) && replica.report!.parkedEpoch === epoch);
  if (parked.length < needed) {
    const isHopeless = [...progress.keys()].some(({ isDown }) => isDown);
    return isHopeless || group.context.isDue(failover.stageSinceMs + group.options['failover-timeout'])
      ? 'none'
      : undefined;
  }
  // One more may be as far ahead and have a better priority.
  if (isPatient && group.replicas.some((replica) => replica.isResponsive && !parked.includes(replica)))
    return undefined;
  return best(parked, (report) => [
    -report.historyEpoch,
    -report.offset,
    Number(report.priority === 0),
    report.priority,
  ]);
}
