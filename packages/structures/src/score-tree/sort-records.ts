/** Puts records in a score tree's order: a merge sort over a copy of their scores, linear if they are in order. */
import { Slice } from '@cinnabar/bytes';
import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';
import { memberOfRecord, scoreOfRecord } from './scored-record.ts';

const LONGEST_INSERTION_SORT = 12;

export function sortRecords(arena: Arena, records: Int32Array): void {
  new RecordSort(arena, records).sort(0, records.length);
}

class RecordSort {
  private readonly arena: Arena;
  private readonly records: Int32Array;
  private readonly scores: Float64Array;
  /** The lower half of a merge. */
  private readonly spareRecords: Int32Array;
  private readonly spareScores: Float64Array;
  private readonly memberA = new Slice();
  private readonly memberB = new Slice();

  constructor(arena: Arena, records: Int32Array) {
    const { length } = records;
    this.arena = arena;
    this.records = records;
    this.scores = new Float64Array(length);
    this.spareRecords = new Int32Array(length >> 1);
    this.spareScores = new Float64Array(length >> 1);
    for (let i = 0; i < length; i++) this.scores[i] = scoreOfRecord(arena, records[i]!);
  }

  sort(start: number, end: number): void {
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
    const lowCount = middle - start;
    for (let i = 0; i < lowCount; i++) {
      spareScores[i] = scores[start + i]!;
      spareRecords[i] = records[start + i]!;
    }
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
