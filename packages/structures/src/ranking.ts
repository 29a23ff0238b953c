/**
 * A reusable list of 32-bit items with numeric keys, and a stable sort by those keys.
 *
 * Comparing mispredicts half its branches, so the items are first dealt into buckets by where each key lies between the
 * least and the greatest, which all but sorts keys that are spread evenly. A merge sort does the rest, whatever the keys
 * are like. Only a tie costs a call, where the built-in sort would make one for each comparison.
 */

/** Negative if item `a` comes first. */
export type BreakTie = (a: number, b: number) => number;

const LONGEST_INSERTION_SORT = 12;
const FEWEST_WORTH_DEALING = 32;
/** More would scatter the writes beyond the cache. */
const MOST_BUCKETS = 4096;
/** Keys that are still bunched after so many rounds are left to the merge sort. */
const DEALING_ROUNDS = 3;
const LEAST_CAPACITY = 8;
const MOST_KEPT_CAPACITY = 4096;
const NO_KEYS = new Float64Array(0);
const NO_ITEMS = new Int32Array(0);

const keepOrder: BreakTie = () => 0;

function bucketOf(position: number, last: number): number {
  if (position >= last) return last;
  return position > 0 ? position | 0 : 0;
}

export class Ranking {
  count = 0;
  /** Both are replaced as the list grows. No key may be NaN. */
  keys = NO_KEYS;
  items = NO_ITEMS;
  /** What is being dealt, or the lower half of a merge. */
  private spareKeys = NO_KEYS;
  private spareItems = NO_ITEMS;
  /** A part for each round of dealing. */
  private buckets = NO_ITEMS;
  /** Holds a long list's memory until V8's next full collection. Each 64 MB of fresh arrays would cause one. */
  private shelf: WeakRef<Ranking> | undefined;

  add(key: number, item: number): void {
    if (this.count === this.items.length) this.reserve(Math.max(2 * this.count, LEAST_CAPACITY));
    this.keys[this.count] = key;
    this.items[this.count++] = item;
  }

  reserve(capacity: number): void {
    const { keys, items } = this;
    if (capacity <= items.length) return;
    const shelf = capacity > MOST_KEPT_CAPACITY ? this.shelf?.deref() : undefined;
    if (shelf !== undefined && capacity <= shelf.items.length) this.takeMemoryOf(shelf);
    else {
      this.keys = new Float64Array(capacity);
      this.items = new Int32Array(capacity);
    }
    this.keys.set(keys);
    this.items.set(items);
  }

  /** Also lets go of the memory of a long list. */
  clear(): void {
    this.count = 0;
    if (this.items.length <= MOST_KEPT_CAPACITY) return;
    const shelf = this.shelf?.deref() ?? new Ranking();
    shelf.takeMemoryOf(this);
    this.shelf = new WeakRef(shelf);
  }

  /** Puts the `wanted` smallest first, in O(n log wanted) time at worst. What follows them is garbage. */
  sort(breakTie = keepOrder, wanted = this.count): void {
    const { count } = this;
    if (count <= LONGEST_INSERTION_SORT) return this.sortByInsertion(0, count, breakTie);
    if (wanted === 0 || this.isInOrder(breakTie)) return;
    if (this.spareItems.length < count) {
      const capacity = Math.max(count, Math.min(this.items.length, MOST_KEPT_CAPACITY));
      this.spareKeys = new Float64Array(capacity);
      this.spareItems = new Int32Array(capacity);
      this.buckets = new Int32Array(Math.min(capacity, MOST_BUCKETS) * DEALING_ROUNDS);
    }
    this.deal(0, count, wanted, 0, breakTie);
  }

  private takeMemoryOf(other: Ranking): void {
    this.keys = other.keys;
    this.items = other.items;
    this.spareKeys = other.spareKeys;
    this.spareItems = other.spareItems;
    this.buckets = other.buckets;
    other.keys = other.spareKeys = NO_KEYS;
    other.items = other.spareItems = other.buckets = NO_ITEMS;
  }

  private isInOrder(breakTie: BreakTie): boolean {
    for (let i = 1; i < this.count; i++) if (this.precedes(i, i - 1, breakTie)) return false;
    return true;
  }

  private precedes(a: number, b: number, breakTie: BreakTie): boolean {
    const { keys, items } = this;
    return keys[a]! < keys[b]! || (keys[a] === keys[b] && breakTie(items[a]!, items[b]!) < 0);
  }

  private deal(start: number, end: number, wanted: number, round: number, breakTie: BreakTie): void {
    const count = end - start;
    if (count < FEWEST_WORTH_DEALING || round === DEALING_ROUNDS) return this.mergeSort(start, end, wanted, breakTie);
    const { keys, items, spareKeys, spareItems, buckets } = this;
    let least = Number.POSITIVE_INFINITY;
    let greatest = Number.NEGATIVE_INFINITY;
    for (let i = start; i < end; i++) {
      const key = keys[i]!;
      if (key < least && key > Number.NEGATIVE_INFINITY) least = key;
      if (key > greatest && key < Number.POSITIVE_INFINITY) greatest = key;
    }
    const last = Math.min(count, MOST_BUCKETS) - 1;
    const density = last / (greatest - least);
    if (!(density > 0 && Number.isFinite(density))) return this.mergeSort(start, end, wanted, breakTie);

    // First each bucket's size, then where its next item goes, which in the end is where it stops.
    const first = ((buckets.length / DEALING_ROUNDS) | 0) * round;
    this.setAside(start, count);
    buckets.fill(0, first, first + last + 1);
    for (let i = 0; i < count; i++) buckets[first + bucketOf((spareKeys[i]! - least) * density, last)]!++;
    for (let bucket = first, at = start; bucket <= first + last; bucket++) {
      const size = buckets[bucket]!;
      buckets[bucket] = at;
      at += size;
    }
    for (let i = 0; i < count; i++) {
      const at = buckets[first + bucketOf((spareKeys[i]! - least) * density, last)]!++;
      keys[at] = spareKeys[i]!;
      items[at] = spareItems[i]!;
    }

    // Neighbouring buckets of a few items share one insertion sort, which has no reason to cross between them.
    const stop = Math.min(end, start + wanted);
    let unsorted = start;
    let at = start;
    for (let bucket = first; at < stop; at = buckets[bucket++]!) {
      if (buckets[bucket]! - at <= LONGEST_INSERTION_SORT) continue;
      this.sortByInsertion(unsorted, at, breakTie);
      unsorted = buckets[bucket]!;
      this.deal(at, unsorted, stop - at, round + 1, breakTie);
    }
    this.sortByInsertion(unsorted, at, breakTie);
  }

  private setAside(start: number, count: number): void {
    const { keys, items, spareKeys, spareItems } = this;
    for (let i = 0; i < count; i++) {
      spareKeys[i] = keys[start + i]!;
      spareItems[i] = items[start + i]!;
    }
  }

  private sortByInsertion(start: number, end: number, breakTie: BreakTie): void {
    const { keys, items } = this;
    for (let next = start + 1; next < end; next++) {
      const key = keys[next]!;
      const item = items[next]!;
      let at = next;
      for (; at > start && keys[at - 1]! >= key; at--) {
        if (keys[at - 1] === key && breakTie(item, items[at - 1]!) >= 0) break;
        keys[at] = keys[at - 1]!;
        items[at] = items[at - 1]!;
      }
      keys[at] = key;
      items[at] = item;
    }
  }

  private mergeSort(start: number, end: number, wanted: number, breakTie: BreakTie): void {
    if (end - start <= LONGEST_INSERTION_SORT) return this.sortByInsertion(start, end, breakTie);
    const middle = start + ((end - start) >> 1);
    this.mergeSort(start, middle, wanted, breakTie);
    this.mergeSort(middle, end, wanted, breakTie);
    const lowCount = Math.min(middle - start, wanted);
    if (!this.precedes(middle, start + lowCount - 1, breakTie)) return;

    const { keys, items, spareKeys, spareItems } = this;
    this.setAside(start, lowCount);
    for (let low = 0, high = middle, to = start; low < lowCount && to - start < wanted; to++) {
      const key = spareKeys[low]!;
      if (high < end && (keys[high]! < key || (keys[high] === key && breakTie(items[high]!, spareItems[low]!) < 0))) {
        keys[to] = keys[high]!;
        items[to] = items[high++]!;
      } else {
        keys[to] = key;
        items[to] = spareItems[low++]!;
      }
    }
  }
}
