/**
 * The sparse encoding: runs of equal registers.
 *
 *   00llllll            1 to 64 zeros
 *   01llllll llllllll   1 to 16384 zeros
 *   1rrrrrll            1 to 4 registers of rank 1 to 32
 *
 * The same registers can be written in many ways. Runs are split and joined here just where Redis does it, so that a
 * replica's string has the same bytes as its master's.
 */
import { moveBytes, type Slice } from '@cinnabar/bytes';
import { HEADER_BYTES, Outcome, REGISTER_COUNT } from './format.ts';

const LONG_ZEROS = 0x40;
const RANKED = 0x80;
const MOST_SHORT_ZEROS = 64;
const MOST_RANKED = 4;
const HIGHEST_SPARSE_RANK = 32;
/** How many steps are spent on joining runs after a change. */
const JOINING_STEPS = 5;

function codeBytes(code: number): number {
  return code >> 6 === 1 ? 2 : 1;
}

function rankOf(code: number): number {
  return code < RANKED ? 0 : ((code >> 2) & 0x1f) + 1;
}

/** The byte after the string must be readable, as a long run may have been cut in two. */
function runLengthAt(view: DataView, at: number, code: number): number {
  if (code >= RANKED) return (code & 3) + 1;
  return code < LONG_ZEROS ? code + 1 : (((code & 0x3f) << 8) | view.getUint8(at + 1)) + 1;
}

function runBytes(rank: number, length: number): number {
  if (length === 0) return 0;
  return rank === 0 && length > MOST_SHORT_ZEROS ? 2 : 1;
}

/** Returns the offset after the run. */
export function writeRun(view: DataView, at: number, rank: number, length: number): number {
  const bytes = runBytes(rank, length);
  if (bytes === 2) view.setUint16(at, (LONG_ZEROS << 8) | (length - 1));
  else if (bytes === 1) view.setUint8(at, (rank === 0 ? 0 : RANKED | ((rank - 1) << 2)) | (length - 1));
  return at + bytes;
}

/** Changes `bytes` and its length in place. It must have room to grow by three. */
export function raiseSparse(bytes: Slice, index: number, rank: number, mostBytes: number): Outcome {
  if (rank > HIGHEST_SPARSE_RANK) return Outcome.Outgrown;
  const { view, start } = bytes;
  const end = start + bytes.length;
  let at = start + HEADER_BYTES;
  let previous = at;
  let before = index;
  for (; at < end; ) {
    const code = view.getUint8(at);
    const length = runLengthAt(view, at, code);
    if (before < length) break;
    before -= length;
    previous = at;
    at += codeBytes(code);
  }
  if (at >= end) return Outcome.Corrupt;
  const code = view.getUint8(at);
  const oldRank = rankOf(code);
  if (oldRank >= rank) return Outcome.Unchanged;
  const next = at + codeBytes(code);
  const after = runLengthAt(view, at, code) - before - 1;
  const growth = runBytes(oldRank, before) + 1 + runBytes(oldRank, after) - codeBytes(code);
  if (growth > 0 && bytes.length + growth > mostBytes) return Outcome.Outgrown;
  if (growth !== 0) moveBytes(view, next, next + growth, end - next);
  writeRun(view, writeRun(view, writeRun(view, at, oldRank, before), rank, 1), oldRank, after);
  bytes.length = joinRuns(view, previous, end + growth) - start;
  return Outcome.Changed;
}

/** Returns the string's new end. */
function joinRuns(view: DataView, from: number, oldEnd: number): number {
  let end = oldEnd;
  for (let step = 0, at = from; step < JOINING_STEPS && at + 1 < end; step++) {
    const code = view.getUint8(at);
    const next = view.getUint8(at + 1);
    const length = (code & 3) + (next & 3) + 2;
    if (code >= RANKED && rankOf(code) === rankOf(next) && length <= MOST_RANKED) {
      writeRun(view, at, rankOf(code), length);
      moveBytes(view, at + 2, at + 1, --end - at - 1);
    } else at += codeBytes(code);
  }
  return end;
}

/** Raises `union` to the string's. Returns whether its runs cover the registers exactly. */
export function mergeSparse(
  { view, start, length }: Slice,
  union: { raise(index: number, rank: number): void },
): boolean {
  let index = 0;
  for (let at = start + HEADER_BYTES; at < start + length; ) {
    const code = view.getUint8(at);
    const runEnd = index + runLengthAt(view, at, code);
    if (runEnd > REGISTER_COUNT) return false;
    if (code >= RANKED) for (; index < runEnd; index++) union.raise(index, rankOf(code));
    index = runEnd;
    at += codeBytes(code);
  }
  return index === REGISTER_COUNT;
}

/** Counts the registers of each rank. Returns whether the runs cover the registers exactly. */
export function tallySparse({ view, start, length }: Slice, histogram: Int32Array): boolean {
  let total = 0;
  for (let at = start + HEADER_BYTES; at < start + length; ) {
    const code = view.getUint8(at);
    const runLength = runLengthAt(view, at, code);
    histogram[rankOf(code)]! += runLength;
    total += runLength;
    at += codeBytes(code);
  }
  return total === REGISTER_COUNT;
}

/** The runs as PFDEBUG DECODE shows them. */
export function describeRuns({ view, start, length }: Slice): string {
  const runs: string[] = [];
  for (let at = start + HEADER_BYTES; at < start + length && runs.length <= REGISTER_COUNT; ) {
    const code = view.getUint8(at);
    const kind = code < LONG_ZEROS ? 'z:' : 'Z:';
    runs.push((code < RANKED ? kind : `v:${rankOf(code)},`) + runLengthAt(view, at, code));
    at += codeBytes(code);
  }
  return runs.join(' ');
}
