import { INT64_MAX, type Int64, type Slice, toInt64 } from '@cinnabar/bytes';
import { mergeDense, packDense } from './dense.ts';
import { HIGHEST_RANK, isDense, REGISTER_COUNT } from './format.ts';
import { mergeSparse, tallySparse } from './sparse.ts';

const RANKS = 64;
/** Neighbouring registers are tallied apart, so that one increment need not wait for the one before. */
const LANES = 4;

/** The registers of a HyperLogLog, or of the union of several, at a byte each. */
export class Registers {
  readonly ranks = new Uint8Array(REGISTER_COUNT);
  private readonly quads = new Int32Array(this.ranks.buffer);
  private readonly histogram = new Int32Array(RANKS * LANES);

  /** While only sparse strings have been merged: the registers that are not 0, so that the rest need not be read. */
  private readonly raised = new Uint16Array(REGISTER_COUNT);
  private raisedCount = 0;
  private hasDense = false;

  clear(): this {
    const { ranks, raised } = this;
    if (this.hasDense) ranks.fill(0);
    else for (let i = 0; i < this.raisedCount; i++) ranks[raised[i]!] = 0;
    this.raisedCount = 0;
    this.hasDense = false;
    return this;
  }

  raise(index: number, rank: number): void {
    const old = this.ranks[index]!;
    if (old === 0) this.raised[this.raisedCount++] = index;
    if (rank > old) this.ranks[index] = rank;
  }

  /** The registers that are not 0, in order. Only for a union of sparse strings. */
  raisedInOrder(): Uint16Array {
    return this.raised.subarray(0, this.raisedCount).sort();
  }

  /** Returns false if the string is corrupt. */
  merge(bytes: Slice): boolean {
    if (!isDense(bytes)) return mergeSparse(bytes, this);
    this.hasDense = true;
    mergeDense(bytes, this.quads);
    return true;
  }

  /** Overwrites the registers of a dense string. */
  packInto(bytes: Slice): void {
    packDense(this.quads, bytes);
  }

  count(): Int64 {
    const { quads, ranks, raised } = this;
    const histogram = this.histogram.fill(0);
    if (!this.hasDense) {
      histogram[0] = REGISTER_COUNT - this.raisedCount;
      for (let i = 0; i < this.raisedCount; i++) histogram[ranks[raised[i]!]!]!++;
      return estimate(histogram);
    }
    for (let i = 0; i < quads.length; i++) {
      const quad = quads[i]!;
      histogram[quad & 0xff]!++;
      histogram[RANKS | ((quad >>> 8) & 0xff)]!++;
      histogram[(2 * RANKS) | ((quad >>> 16) & 0xff)]!++;
      histogram[(3 * RANKS) | (quad >>> 24)]!++;
    }
    for (let i = RANKS; i < histogram.length; i++) histogram[i % RANKS]! += histogram[i]!;
    return estimate(histogram);
  }

  /** The count of one string, or undefined if it is corrupt. It overwrites these registers. */
  countOf(bytes: Slice): Int64 | undefined {
    if (!isDense(bytes)) return tallySparse(bytes, this.histogram.fill(0)) ? estimate(this.histogram) : undefined;
    this.clear().merge(bytes);
    return this.count();
  }
}

/** The improved estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches" (2017). */
function estimate(histogram: Int32Array): Int64 {
  const m = REGISTER_COUNT;
  let sum = m * tau((m - histogram[HIGHEST_RANK]!) / m);
  for (let rank = HIGHEST_RANK - 1; rank > 0; rank--) sum = (sum + histogram[rank]!) / 2;
  sum += m * sigma(histogram[0]! / m);
  const count = Math.round(((Math.LOG2E / 2) * m * m) / sum);
  return Number.isSafeInteger(count) ? count : (toInt64(BigInt(Math.min(count, 2 ** 63))) ?? INT64_MAX);
}

/** The correction for empty registers. */
function sigma(share: number): number {
  if (share === 1) return Infinity;
  let sum = share;
  for (let power = share * share, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) {
    sum += power * weight;
  }
  return sum;
}

/** The correction for full registers. */
function tau(share: number): number {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let root = Math.sqrt(share), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
    const next = sum - (1 - root) ** 2 * weight;
    if (next === sum) return sum / 3;
    sum = next;
  }
}
