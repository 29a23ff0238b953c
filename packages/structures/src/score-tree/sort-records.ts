/**
 * Puts records in a score tree's order, working on a copy of their scores. Comparing mispredicts half its branches, so
 * the records are first dealt into buckets by score. A merge sort does the rest, whatever the scores are like.
 */
import { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';
import { memberOfRecord, scoreOfRecord } from './scored-record.ts';

const LONGEST_INSERTION_SORT = 12;
const FEWEST_WORTH_DEALING = 48;
/** More would scatter the writes beyond the cache. */
const MOST_BUCKETS = 4096;
/** Scores that are still bunched after so many rounds are left to the merge sort. */
const DEALING_ROUNDS = 3;

export function sortRecords(arena: Arena, records: Int32Array): void {
  new RecordSort(arena, records).deal(0, records.length, DEALING_ROUNDS);
}

function bucketOf(position: number, last: number): number {
  if (position >= last) return last;
  return position > 0 ? position | 0 : 0;
}

class RecordSort {
  private readonly arena: Arena;
  private readonly records: Int32Array;
  private readonly scores: Float64Array;
  /** What is being dealt, or the lower half of a merge. */
  private readonly spareRecords: Int32Array;
  private readonly spareScores: Float64Array;
  private readonly memberA = new Slice();
  private readonly memberB = new Slice();

  constructor(arena: Arena, records: Int32Array) {
    const { length } = records;
    this.arena = arena;
    this.records = records;
    this.scores = new Float64Array(length);
    this.spareRecords = new Int32Array(length);
    this.spareScores = new Float64Array(length);
    for (let i = 0; i < length; i++) this.scores[i] = scoreOfRecord(arena, records[i]!);
  }

  deal(start: number, end: number, rounds: number): void {
    if (end - start < FEWEST_WORTH_DEALING || rounds === 0) return this.sort(start, end);
    const { records, scores, spareRecords, spareScores } = this;
    const count = this.setAside(start, end);
    let lowest = Number.POSITIVE_INFINITY;
    let highest = Number.NEGATIVE_INFINITY;
    for (let i = 0; i < count; i++) {
      const score = spareScores[i]!;
      if (!Number.isFinite(score)) continue;
      if (score < lowest) lowest = score;
      if (score > highest) highest = score;
    }
    const last = Math.min(count >> 1, MOST_BUCKETS) - 1;
    const density = last / (highest - lowest);
    if (!(density > 0 && Number.isFinite(density))) return this.sort(start, end);

    // First each bucket's size, then where its next record goes, which in the end is where it stops.
    const ends = new Int32Array(last + 1);
    for (let i = 0; i < count; i++) ends[bucketOf((spareScores[i]! - lowest) * density, last)]!++;
    for (let bucket = 0, at = start; bucket <= last; bucket++) {
      const size = ends[bucket]!;
      ends[bucket] = at;
      at += size;
    }
    for (let i = 0; i < count; i++) {
      const at = ends[bucketOf((spareScores[i]! - lowest) * density, last)]!++;
      scores[at] = spareScores[i]!;
      records[at] = spareRecords[i]!;
    }
    for (let bucket = 0, at = start; bucket <= last; at = ends[bucket++]!) this.deal(at, ends[bucket]!, rounds - 1);
  }

  /** Returns how many. */
  private setAside(start: number, end: number): number {
    const { records, scores, spareRecords, spareScores } = this;
    for (let i = start; i < end; i++) {
      spareScores[i - start] = scores[i]!;
      spareRecords[i - start] = records[i]!;
    }
    return end - start;
  }

  private sort(start: number, end: number): void {
    if (end - start <= LONGEST_INSERTION_SORT) return this.sortByInsertion(start, end);
    const { records, scores } = this;
    const middle = start + ((end - start) >> 1);
    this.sort(start, middle);
    this.sort(middle, end);
    if (this.precedes(scores[middle]!, records[middle]!, scores[middle - 1]!, records[middle - 1]!)) {
      this.merge(start, middle, end);
    }
  }

  private sortByInsertion(start: number, end: number): void {
    const { records, scores } = this;
    for (let next = start + 1; next < end; next++) {
      const score = scores[next]!;
      const record = records[next]!;
      let at = next;
      for (; at > start && this.precedes(score, record, scores[at - 1]!, records[at - 1]!); at--) {
        scores[at] = scores[at - 1]!;
        records[at] = records[at - 1]!;
      }
      scores[at] = score;
      records[at] = record;
    }
  }

  private merge(start: number, middle: number, end: number): void {
    const { records, scores, spareRecords, spareScores } = this;
    const lowCount = this.setAside(start, middle);
    for (let low = 0, high = middle, to = start; low < lowCount; to++) {
      if (high < end && this.precedes(scores[high]!, records[high]!, spareScores[low]!, spareRecords[low]!)) {
        scores[to] = scores[high]!;
        records[to] = records[high++]!;
      } else {
        scores[to] = spareScores[low]!;
        records[to] = spareRecords[low++]!;
      }
    }
  }

  private precedes(scoreA: number, a: Pointer, scoreB: number, b: Pointer): boolean {
    return scoreA < scoreB || (scoreA === scoreB && this.hasLowerMember(a, b));
  }

  private hasLowerMember(a: Pointer, b: Pointer): boolean {
    return memberOfRecord(this.arena, a, this.memberA).compare(memberOfRecord(this.arena, b, this.memberB)) < 0;
  }
}
