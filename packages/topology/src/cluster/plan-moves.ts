/** Which slots should go where. Nothing here touches a node. */
import { countSlots, SLOT_COUNT, slotsIn } from '@cinnabar/bytes';
import { TopologyError } from '../operation.ts';
import { requireSound } from './check.ts';
import { type Cluster, findMaster, type Member, mastersOf } from './cluster.ts';

export interface Move {
  readonly source: Member;
  readonly target: Member;
  readonly slots: readonly number[];
}

/** Nodes are named by address, id, or the start of an id. */
export interface ReshardRequest {
  readonly from: readonly string[] | 'all';
  readonly to: string;
  readonly slotCount: number;
}

export interface RebalanceRequest {
  /** A master's share of the slots, by name. The default is 1, and 0 empties it. */
  readonly weights?: Readonly<Record<string, number>> | undefined;
  readonly useEmptyMasters?: boolean | undefined;
  /** Nothing moves unless some master is further than this from its share. */
  readonly thresholdPercent?: number | undefined;
}

const DEFAULT_THRESHOLD_PERCENT = 2;

function sum(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

/** Splits `total` into whole shares by largest remainder. Among equal remainders, the earlier share is rounded up. */
function apportion(total: number, weights: readonly number[]): number[] {
  const totalWeight = sum(weights);
  const exact = weights.map((weight) => (total * weight) / totalWeight);
  const shares = exact.map(Math.floor);
  const byRemainder = [...shares.keys()].sort((a, b) => (exact[b]! % 1) - (exact[a]! % 1));
  for (const at of byRemainder.slice(0, total - sum(shares))) shares[at]!++;
  return shares;
}

/** Each source gives in proportion to what it has. */
export function planReshard(cluster: Cluster, { from, to, slotCount }: ReshardRequest): Move[] {
  requireSound(cluster);
  const target = findMaster(cluster, to);
  const named = from === 'all' ? mastersOf(cluster) : from.map((name) => findMaster(cluster, name));
  if (from !== 'all' && named.includes(target)) throw new TopologyError(`${target.address} is both source and target`);
  const sources = [...new Set(named)].filter((source) => source !== target);
  const held = sources.map(({ slots }) => countSlots(slots));
  if (!Number.isInteger(slotCount) || slotCount < 1 || slotCount > sum(held)) {
    throw new TopologyError(`Cannot move ${slotCount} slots: the sources have ${sum(held)}`);
  }
  const shares = apportion(slotCount, held);
  return sources
    .map((source, at) => ({ source, target, slots: slotsIn(source.slots).slice(0, shares[at]) }))
    .filter(({ slots }) => slots.length > 0);
}

/** Moves as few slots as give each master its share. */
export function planRebalance(cluster: Cluster, request: RebalanceRequest = {}): Move[] {
  requireSound(cluster);
  const { weights = {}, useEmptyMasters = false, thresholdPercent = DEFAULT_THRESHOLD_PERCENT } = request;
  const weightOf = new Map(Object.entries(weights).map(([name, weight]) => [findMaster(cluster, name), weight]));
  const masters = mastersOf(cluster)
    .filter((master) => useEmptyMasters || master.slots.length > 0 || weightOf.has(master))
    .sort((a, b) => countSlots(b.slots) - countSlots(a.slots));
  const allWeights = masters.map((master) => weightOf.get(master) ?? 1);
  if (!allWeights.every((weight) => weight >= 0 && Number.isFinite(weight * SLOT_COUNT)) || sum(allWeights) === 0) {
    throw new TopologyError('Weights must be numbers from 0 up, and at least one must be above 0');
  }
  const shares = apportion(SLOT_COUNT, allWeights);
  const surplus = masters.map(({ slots }, at) => countSlots(slots) - shares[at]!);
  if (surplus.every((extra, at) => Math.abs(extra) * 100 <= shares[at]! * thresholdPercent)) return [];

  const moves: Move[] = [];
  for (const [from, source] of masters.entries()) {
    const spare = slotsIn(source.slots).slice(0, Math.max(0, surplus[from]!));
    for (const [to, target] of masters.entries()) {
      const slots = spare.splice(0, -surplus[to]!);
      surplus[to]! += slots.length;
      if (slots.length > 0) moves.push({ source, target, slots });
    }
  }
  return moves;
}
