import { Slice } from '@cinnabar/bytes';
import { type Arena, memberOfRecord, Ranking } from '@cinnabar/structures';

/** As many as a double holds exactly. */
const BYTES_A_KEY = 6;
/** Members that start alike for longer than so many keys are compared whole. */
const DEEPEST = 16;
const LONGEST_COMPARED_RUN = 12;

/**
 * Sorts a long list of records by key and then by member. Comparing two members misses the cache twice, so a run of equal
 * keys is instead sorted again, with the members' next bytes for its keys.
 */
export class TieSort {
  private readonly arena: Arena;
  private readonly runs: Ranking[] = [];
  private readonly member = new Slice();
  private readonly other = new Slice();
  private readonly compare = (a: number, b: number): number =>
    memberOfRecord(this.arena, a, this.member).compare(memberOfRecord(this.arena, b, this.other));

  constructor(arena: Arena) {
    this.arena = arena;
  }

  sort(list: Ranking, depth = 0): void {
    list.sort();
    const { keys, items, count } = list;
    for (let start = 0, end = 1; start < count; start = end++) {
      while (end < count && keys[end] === keys[start]) end++;
      if (end - start > 1) this.sortRun(items, start, end, depth);
    }
  }

  private sortRun(records: Int32Array, start: number, end: number, depth: number): void {
    this.runs[depth] ??= new Ranking();
    const run = this.runs[depth];
    run.clear();
    run.reserve(end - start);
    for (let i = start; i < end; i++) run.add(this.keyOf(records[i]!, depth * BYTES_A_KEY), records[i]!);
    if (run.count <= LONGEST_COMPARED_RUN || depth === DEEPEST) run.sort(this.compare);
    else this.sort(run, depth + 1);
    for (let i = start; i < end; i++) records[i] = run.items[i - start]!;
  }

  private keyOf(record: number, from: number): number {
    const { view, start, length } = memberOfRecord(this.arena, record, this.member);
    let key = 0;
    for (let at = from; at < from + BYTES_A_KEY; at++) key = key * 256 + (at < length ? view.getUint8(start + at) : 0);
    return key;
  }
}
