/**
 * A stable sort of indexes by numeric keys. One pass deals the keys into as many buckets, by where each lies between
 * the least and the greatest, which all but sorts keys that are spread evenly. A crowded bucket gets a merge sort.
 * Only a tie costs a call, where the built-in sort would make one for each comparison.
 */

export type BreakTie = (a: number, b: number) => number;

interface Items {
  readonly keys: Float64Array;
  readonly indexes: Int32Array;
}

const FIRST_RUN = 8;

/** The indexes of the `wanted` smallest keys, in order, in O(n log wanted) time at worst. It scrambles `keys`. */
export function smallestFirst(keys: Float64Array, wanted: number, breakTie: BreakTie): Int32Array {
  const { length } = keys;
  const items: Items = { keys: new Float64Array(length), indexes: new Int32Array(length) };
  const bucketEnds = deal(keys, items);
  const sorter = new Sorter(items, keys, breakTie);
  for (let bucket = 0, start = 0; start < wanted; start = bucketEnds[bucket++]!) {
    const end = bucketEnds[bucket]!;
    if (end - start > FIRST_RUN) sorter.mergeSort(start, end, wanted - start);
    else sorter.insertionSort(start, end);
  }
  return items.indexes.subarray(0, wanted);
}

/** Fills `items` bucket by bucket, and returns where each bucket ends. */
function deal(keys: Float64Array, items: Items): Int32Array {
  const { length } = keys;
  let least = Number.POSITIVE_INFINITY;
  let greatest = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < length; i++) {
    if (keys[i]! < least) least = keys[i]!;
    if (keys[i]! > greatest) greatest = keys[i]!;
  }
  // If the range is empty or infinite, each product below is 0 or not finite, and so all keys go to bucket 0.
  const scale = (length - 1) / (greatest - least);
  const places = new Int32Array(length + 1);
  for (let i = 0; i < length; i++) places[(((keys[i]! - least) * scale) | 0) + 1]!++;
  for (let bucket = 1; bucket < length; bucket++) places[bucket]! += places[bucket - 1]!;
  for (let i = 0; i < length; i++) {
    const place = places[((keys[i]! - least) * scale) | 0]!++;
    items.keys[place] = keys[i]!;
    items.indexes[place] = i;
  }
  return places;
}

class Sorter {
  private readonly items: Items;
  private readonly spareKeys: Float64Array;
  private spare: Items | undefined;
  private readonly breakTie: BreakTie;

  constructor(items: Items, spareKeys: Float64Array, breakTie: BreakTie) {
    this.items = items;
    this.spareKeys = spareKeys;
    this.breakTie = breakTie;
  }

  insertionSort(start: number, end: number): void {
    const { keys, indexes } = this.items;
    for (let next = start + 1; next < end; next++) {
      const key = keys[next]!;
      const index = indexes[next]!;
      let at = next;
      for (; at > start && keys[at - 1]! >= key; at--) {
        if (keys[at - 1] === key && this.breakTie(indexes[at - 1]!, index) <= 0) break;
        keys[at] = keys[at - 1]!;
        indexes[at] = indexes[at - 1]!;
      }
      keys[at] = key;
      indexes[at] = index;
    }
  }

  /** Puts the indexes of the `wanted` smallest of a range at its start. */
  mergeSort(start: number, end: number, wanted: number): void {
    for (let at = start; at < end; at += FIRST_RUN) this.insertionSort(at, Math.min(at + FIRST_RUN, end));
    this.spare ??= { keys: this.spareKeys, indexes: new Int32Array(this.spareKeys.length) };
    let [from, to] = [this.items, this.spare];
    for (let run = FIRST_RUN; run < end - start; run *= 2, [from, to] = [to, from]) {
      for (let at = start; at < end; at += 2 * run) {
        this.merge(from, to, at, Math.min(at + run, end), Math.min(at + 2 * run, end), wanted);
      }
    }
    if (from !== this.items) for (let at = start; at < end; at++) to.indexes[at] = from.indexes[at]!;
  }

  /** Merges two runs, as far as their first `wanted` items. */
  private merge({ keys, indexes }: Items, to: Items, start: number, middle: number, end: number, wanted: number): void {
    const stop = Math.min(end, start + wanted);
    let out = start;
    let left = start;
    let right = middle;
    for (; out < stop && left < middle && right < end; out++) {
      // Which side is next cannot be predicted, so it is computed rather than branched on.
      const isTie = keys[left] === keys[right];
      const isRight = isTie ? +(this.breakTie(indexes[left]!, indexes[right]!) > 0) : +(keys[left]! > keys[right]!);
      const next = left + ((right - left) & -isRight);
      to.keys[out] = keys[next]!;
      to.indexes[out] = indexes[next]!;
      right += isRight;
      left += 1 - isRight;
    }
    for (let next = left < middle ? left : right; out < stop; out++, next++) {
      to.keys[out] = keys[next]!;
      to.indexes[out] = indexes[next]!;
    }
  }
}
