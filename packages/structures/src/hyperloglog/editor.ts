import { fillBytes, Slice } from '@cinnabar/bytes';
import { raiseDense } from './dense.ts';
import {
  DENSE_BYTES,
  ENCODING_AT,
  Encoding,
  HEADER_BYTES,
  INDEX_BITS,
  isDense,
  MAGIC,
  Outcome,
  REGISTER_COUNT,
} from './format.ts';
import { murmur64 } from './murmur.ts';
import { Registers } from './registers.ts';
import { raiseSparse, writeRun } from './sparse.ts';

/** No run is shorter than one register, or longer than two bytes. */
const LONGEST_SPARSE = HEADER_BYTES + 2 * REGISTER_COUNT;
/** Bounds the zeros that are counted in a hash. */
const SENTINEL_BIT = 1 << (32 - INDEX_BITS);

function trailingZeros(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/**
 * Changes one HyperLogLog at a time. A dense one is changed in place. A sparse one is changed in a draft, since its
 * length varies and it may turn out to be corrupt; the caller stores `bytes` once all has gone well.
 */
export class HyperLogLogEditor {
  readonly bytes = new Slice();
  private readonly draft = new DataView(new ArrayBuffer(2 * LONGEST_SPARSE));
  private readonly registers = new Registers();
  private readonly hash = new Int32Array(2);
  private mostSparseBytes = 0;

  get isDraft(): boolean {
    return this.bytes.view === this.draft;
  }

  /** Starts on `stored`, which `isHyperLogLog`, or on an empty one. Returns false if it is plainly corrupt. */
  open(stored: Slice | undefined, mostSparseBytes: number): boolean {
    const { bytes, draft } = this;
    this.mostSparseBytes = mostSparseBytes;
    if (stored === undefined) {
      fillBytes(draft, 0, HEADER_BYTES, 0);
      draft.setInt32(0, MAGIC);
      draft.setUint8(ENCODING_AT, Encoding.Sparse);
      bytes.set(draft, 0, writeRun(draft, HEADER_BYTES, 0, REGISTER_COUNT));
    } else if (isDense(stored)) bytes.set(stored.view, stored.start, stored.length);
    else if (stored.length > LONGEST_SPARSE) return false;
    else {
      stored.copyTo(draft, 0);
      bytes.set(draft, 0, stored.length);
    }
    return true;
  }

  /** Lets go of the memory that the string is in. */
  close(): void {
    this.bytes.view = this.draft;
  }

  add(element: Slice): Outcome {
    const { hash } = this;
    murmur64(element, hash);
    const low = hash[0]!;
    const high = hash[1]!;
    const rest = (low >>> INDEX_BITS) | (high << (32 - INDEX_BITS));
    const zeros = rest !== 0 ? trailingZeros(rest) : 32 + trailingZeros((high >>> INDEX_BITS) | SENTINEL_BIT);
    return this.raise(low & (REGISTER_COUNT - 1), zeros + 1);
  }

  /** Takes on the registers of a union that includes this HyperLogLog. If any part of it is dense, this must be. */
  assign(union: Registers): void {
    const raised = isDense(this.bytes) ? [] : union.raisedInOrder();
    for (let i = 0; i < raised.length && !isDense(this.bytes); i++) this.raise(raised[i]!, union.ranks[raised[i]!]!);
    if (isDense(this.bytes)) union.packInto(this.bytes);
  }

  makeDense(): Outcome {
    const { bytes, registers } = this;
    if (isDense(bytes)) return Outcome.Unchanged;
    if (!registers.clear().merge(bytes)) return Outcome.Corrupt;
    bytes.length = DENSE_BYTES;
    this.draft.setUint8(ENCODING_AT, Encoding.Dense);
    registers.packInto(bytes);
    return Outcome.Changed;
  }

  private raise(index: number, rank: number): Outcome {
    const { bytes } = this;
    if (!isDense(bytes)) {
      const outcome = raiseSparse(bytes, index, rank, this.mostSparseBytes);
      if (outcome !== Outcome.Outgrown) return outcome;
      if (this.makeDense() === Outcome.Corrupt) return Outcome.Corrupt;
    }
    return raiseDense(bytes, index, rank);
  }
}
