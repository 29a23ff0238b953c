/** Union, intersection and difference, over sorted sets and plain sets. */
import type { Slice } from '@cinnabar/bytes';
import { type Keyspace, NO_PLACE, type SetValue, SortedSetBuilder } from '@cinnabar/keyspace';
import type { Pointer } from '@cinnabar/structures';

/** What an operation reads. A sorted set is one. */
export interface Scored {
  readonly size: number;
  /** NaN for a member that is not there. */
  scoreOf(member: Slice): number;
  /** Visits members until `visit` returns true. It may leave out those that `sieve` lacks. */
  walk(visit: (member: Slice, score: number) => boolean | void, sieve?: Scored): boolean;
}

export interface Operand {
  /** Tells a key that is named twice. */
  readonly entry: Pointer;
  readonly source: Scored;
  weight: number;
}

export type Aggregate = (total: number, score: number) => number;

export const MISSING_KEY: Scored = { size: 0, scoreOf: () => Number.NaN, walk: () => false };

/** Each member of a plain set scores 1. */
export function scoredSet(set: SetValue): Scored {
  return {
    size: set.size,
    scoreOf: (member) => (set.has(member) ? 1 : Number.NaN),
    walk: (visit) => set.some((member) => visit(member, 1)),
  };
}

/** Infinity times zero, and the sum of opposite infinities, count as 0. */
function orZero(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}

/** Unlike Math.min and Math.max, these pass over a NaN, and keep the first of two zeros. */
export const AGGREGATES = {
  sum: (total, score) => orZero(total + score),
  min: (total, score) => (score - total < 0 ? score : total),
  max: (total, score) => (score - total > 0 ? score : total),
} as const satisfies Record<string, Aggregate>;

/** Sums are rounded in this order, as in Redis. */
function smallestFirst(operands: readonly Operand[]): readonly Operand[] {
  // The built-in sort takes longer to start than a small operation takes in all.
  if (operands.length !== 2) return operands.toSorted((a, b) => a.source.size - b.source.size);
  return operands[0]!.source.size <= operands[1]!.source.size ? operands : [operands[1]!, operands[0]!];
}

export function unite(keyspace: Keyspace, operands: readonly Operand[], aggregate: Aggregate): SortedSetBuilder {
  const result = new SortedSetBuilder(keyspace);
  const ordered = smallestFirst(operands);
  result.expect(ordered[ordered.length - 1]!.source.size);
  for (const { source, weight } of ordered) {
    source.walk((member, score) => {
      const weighted = orZero(score * weight);
      const place = result.find(member);
      if (place === NO_PLACE) result.add(member, weighted);
      else result.setScoreAt(place, aggregate(result.scoreAt(place), weighted));
    });
  }
  return result;
}

/** Visits the common members until `visit` returns true. */
export function visitIntersection(
  operands: readonly Operand[],
  aggregate: Aggregate,
  visit: (member: Slice, score: number) => boolean | void,
): void {
  const ordered = smallestFirst(operands);
  const smallest = ordered[0]!;
  smallest.source.walk((member, firstScore) => {
    let total = orZero(firstScore * smallest.weight);
    for (let i = 1; i < ordered.length; i++) {
      const { source, weight } = ordered[i]!;
      const score = source.scoreOf(member);
      if (Number.isNaN(score)) return false;
      total = aggregate(total, score * weight);
    }
    return visit(member, total);
  }, ordered[1]?.source);
}

export function intersect(keyspace: Keyspace, operands: readonly Operand[], aggregate: Aggregate): SortedSetBuilder {
  const result = new SortedSetBuilder(keyspace);
  visitIntersection(operands, aggregate, (member, score) => result.add(member, score));
  return result;
}

export function subtract(keyspace: Keyspace, operands: readonly Operand[]): SortedSetBuilder {
  const { source: first, entry } = operands[0]!;
  const rest = operands.slice(1);
  if (rest.some((other) => other.entry === entry)) return new SortedSetBuilder(keyspace);
  // Asking each of many small operands about every member costs more than uniting them first.
  const unitingCost = rest.reduce((sum, { source }) => sum + source.size, first.size);
  const united = first.size * rest.length > 2 * unitingCost ? unite(keyspace, rest, AGGREGATES.min) : undefined;
  const result = new SortedSetBuilder(keyspace);
  first.walk((member, score) => {
    if (united === undefined ? !isInAny(rest, member) : united.find(member) === NO_PLACE) result.add(member, score);
  });
  united?.discard();
  return result;
}

function isInAny(operands: readonly Operand[], member: Slice): boolean {
  for (let i = 0; i < operands.length; i++) if (!Number.isNaN(operands[i]!.source.scoreOf(member))) return true;
  return false;
}
