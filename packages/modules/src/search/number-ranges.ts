import { type DocumentTable, idOf, Postings } from './postings.ts';

const LARGEST_RANGE = 1024;

interface Range {
  /** It goes up to the next range's. */
  readonly lowest: number;
  postings: Postings | undefined;
  /** Raised for a range that cannot be split because its numbers are all the same. */
  limit: number;
}

/** The documents of one numeric field, in ranges of their numbers that split as they fill. */
export class NumberRanges {
  private readonly ranges: Range[] = [{ lowest: -Infinity, postings: undefined, limit: LARGEST_RANGE }];
  private readonly table: DocumentTable;
  private readonly fieldIndex: number;

  constructor(table: DocumentTable, fieldIndex: number) {
    this.table = table;
    this.fieldIndex = fieldIndex;
  }

  /** They hold every document with a number from `min` to `max`, and those at the ends hold others too. */
  covering(min: number, max: number): Postings[] {
    return this.ranges.slice(this.indexOf(min), this.indexOf(max) + 1).flatMap(({ postings }) => postings ?? []);
  }

  /** The document must be in the table. */
  add(id: number, numbers: readonly number[]): void {
    for (const number of numbers) this.post(this.ranges[this.indexOf(number)]!, id);
    for (const number of numbers) {
      const index = this.indexOf(number);
      const { postings, limit } = this.ranges[index]!;
      if (postings!.liveCount > limit) this.split(index);
    }
  }

  remove(numbers: readonly number[]): void {
    for (const range of new Set(numbers.map((number) => this.ranges[this.indexOf(number)]!))) {
      range.postings!.noteRemoval();
      if (range.postings!.liveCount > 0) continue;
      range.postings = undefined;
      if (range.lowest > -Infinity) this.ranges.splice(this.indexOf(range.lowest), 1);
    }
  }

  private post(range: Range, id: number): void {
    range.postings ??= new Postings(this.table);
    range.postings.add(id);
  }

  private indexOf(number: number): number {
    const { ranges } = this;
    let [low, high] = [0, ranges.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (ranges[middle]!.lowest <= number) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private split(index: number): void {
    const lower = this.ranges[index]!;
    const members = Array.from(lower.postings!.all, idOf).flatMap((id) => {
      const numbers = this.table.documents[id]?.numbers[this.fieldIndex] ?? [];
      return numbers.filter((number) => this.indexOf(number) === index).map((number) => ({ id, number }));
    });
    const sorted = Float64Array.from(members, ({ number }) => number).sort();
    const lowest = sorted.find((number, i) => i >= sorted.length / 2 && number > sorted[0]!);
    lower.limit *= 2;
    if (lowest === undefined) return;
    const upper: Range = { lowest, postings: undefined, limit: lower.limit };
    lower.postings!.discard();
    lower.postings = undefined;
    for (const { id, number } of members) this.post(number < lowest ? lower : upper, id);
    for (const range of [lower, upper]) range.limit = Math.max(LARGEST_RANGE, 1.5 * range.postings!.liveCount);
    this.ranges.splice(index + 1, 0, upper);
  }
}
