import { copyBytes, fillBytes, INT64_MAX, type Int64, Slice, toInt64 } from '@cinnabar/bytes';
import { RANKS, raiseDense, tallyDense, uniteDense } from './dense.ts';
import { DENSE_BYTES, HEADER_BYTES, HIGHEST_RANK, isDense, REGISTER_COUNT } from './format.ts';
import { mergeSparse, tallySparse } from './sparse.ts';

const REGISTER_BYTES = DENSE_BYTES - HEADER_BYTES;

function denseScratch(): Slice {
  return new Slice().set(new DataView(new ArrayBuffer(DENSE_BYTES + 1)), 0, DENSE_BYTES);
}

function copyRegisters(from: Slice, to: Slice): void {
  copyBytes(from.view, from.start + HEADER_BYTES, to.view, to.start + HEADER_BYTES, REGISTER_BYTES);
}

/** The registers of a HyperLogLog, or of the union of several. */
export class Registers {
  /** Of the sparse strings, at a byte each. */
  readonly ranks = new Uint8Array(REGISTER_COUNT);
  /** Which of those are not 0, so that the rest need not be read. */
  private readonly raised = new Uint16Array(REGISTER_COUNT);
  private raisedCount = 0;

  /** Of the dense strings, still packed. Each merge writes to the spare, and the two change places. */
  private packed = denseScratch();
  private spare = denseScratch();
  private hasDense = false;

  private readonly histogram = new Int32Array(RANKS);
  private readonly pairs = new Int32Array(RANKS * RANKS);

  clear(): this {
    const { ranks, raised } = this;
    for (let i = 0; i < this.raisedCount; i++) ranks[raised[i]!] = 0;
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
    const { packed, spare } = this;
    if (this.hasDense) uniteDense(packed, bytes, spare.view);
    else copyRegisters(bytes, spare);
    this.packed = spare;
    this.spare = packed;
    this.hasDense = true;
    return true;
  }

  /** Overwrites the registers of a dense string. */
  packInto(bytes: Slice): void {
    if (this.hasDense) copyRegisters(this.packed, bytes);
    else fillBytes(bytes.view, bytes.start + HEADER_BYTES, REGISTER_BYTES, 0);
    this.raiseIn(bytes);
  }

  count(): Int64 {
    const { ranks, raised, packed } = this;
    const histogram = this.histogram.fill(0);
    if (this.hasDense) {
      this.raiseIn(packed);
      tallyDense(packed, this.pairs, histogram);
    } else {
      histogram[0] = REGISTER_COUNT - this.raisedCount;
      for (let i = 0; i < this.raisedCount; i++) histogram[ranks[raised[i]!]!]!++;
    }
    return estimate(histogram);
  }

  /** The count of one string, or undefined if it is corrupt. */
  countOf(bytes: Slice): Int64 | undefined {
    const histogram = this.histogram.fill(0);
    if (isDense(bytes)) tallyDense(bytes, this.pairs, histogram);
    else if (!tallySparse(bytes, histogram)) return undefined;
    return estimate(histogram);
  }

  private raiseIn(dense: Slice): void {
    const { ranks, raised } = this;
    for (let i = 0; i < this.raisedCount; i++) raiseDense(dense, raised[i]!, ranks[raised[i]!]!);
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
