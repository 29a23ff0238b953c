import { slotsIn } from '@cinnabar/bytes';
import type { Connections } from '../nodes/connections.ts';
import { onEach, TopologyError } from '../operation.ts';
import { straySlots, takeCensus } from './census.ts';
import { agreesOnSlots, type Cluster, isMaster, type Member, mastersOf, replicasOf } from './cluster.ts';
import { allSlots, formatRanges, rangesOf } from './slots.ts';

export interface Problem {
  readonly kind: 'unreachable' | 'disagreement' | 'open-slots' | 'uncovered-slots' | 'multiple-owners';
  readonly message: string;
}

function describeSlots(slots: readonly number[]): string {
  return `${slots.length === 1 ? 'slot' : 'slots'} ${formatRanges(rangesOf(slots))}`;
}

/** For each slot, the masters that say that it is theirs. */
export function claimantsBySlot(cluster: Cluster): Member[][] {
  const claimants = allSlots().map((): Member[] => []);
  for (const master of mastersOf(cluster)) for (const slot of slotsIn(master.slots)) claimants[slot]!.push(master);
  return claimants;
}

export function findProblems(cluster: Cluster): Problem[] {
  const problems: Problem[] = cluster.absentees.map(({ problem }) => ({ kind: 'unreachable', message: problem }));
  const add = (kind: Problem['kind'], slots: number[], subject: string): void => {
    if (slots.length > 0) problems.push({ kind, message: `${subject} ${describeSlots(slots)}` });
  };
  if (!agreesOnSlots(cluster)) {
    problems.push({ kind: 'disagreement', message: 'The nodes do not agree on who has which slots' });
  }
  for (const { address, migrating, importing } of cluster.members) {
    add('open-slots', [...migrating.keys()], `${address} is migrating`);
    add('open-slots', [...importing.keys()], `${address} is importing`);
  }
  const claimants = claimantsBySlot(cluster);
  const unclaimed = allSlots().filter((slot) => claimants[slot]!.length === 0);
  const contested = allSlots().filter((slot) => claimants[slot]!.length > 1);
  add('uncovered-slots', unclaimed, 'No reachable master has');
  add('multiple-owners', contested, 'More than one master claims');
  return problems;
}

/** Slower than `findProblems`: it asks every master about every slot. */
export async function findStrayKeys(connections: Connections, cluster: Cluster): Promise<Problem[]> {
  const found = await onEach(mastersOf(cluster), async (master): Promise<Problem[]> => {
    const slots = straySlots(master, await takeCensus(connections, master));
    const message = `${master.address} holds keys of ${describeSlots(slots)}, which it does not own`;
    return slots.length > 0 ? [{ kind: 'multiple-owners', message }] : [];
  });
  return found.flat();
}

/** What works now, but would not survive the loss of one node. */
export function findRisks(cluster: Cluster): string[] {
  const serving = mastersOf(cluster).filter(({ slots }) => slots.length > 0);
  if (cluster.members.every(isMaster)) return [];
  return serving.flatMap((master) =>
    replicasOf(cluster, master).length > 0 ? [] : `${master.address} has no replica`,
  );
}

/** Refuses a cluster that is not fit to be changed. A dead node that has no slots is no obstacle. */
export function requireSound(cluster: Cluster): void {
  const problems = findProblems(cluster).filter(({ kind }) => kind !== 'unreachable');
  if (problems.length === 0) return;
  const causes = [...cluster.absentees.map(({ problem }) => problem), ...problems.map(({ message }) => message)];
  throw new TopologyError([...causes, 'Nothing was changed: fix the cluster first'].join('\n'));
}
