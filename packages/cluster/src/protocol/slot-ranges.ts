import type { SlotRange } from '@cinnabar/bytes';

/** A set of slots, ascending and with no two ranges touching, so that equal sets are equal lists. */
export type SlotRanges = readonly SlotRange[];

export const NO_SLOTS: SlotRanges = [];

export function areSameSlots(a: SlotRanges, b: SlotRanges): boolean {
  return a.length === b.length && a.every(([first, last], i) => first === b[i]![0] && last === b[i]![1]);
}

export function hasSlot(ranges: SlotRanges, slot: number): boolean {
  let low = 0;
  for (let high = ranges.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (ranges[middle]![1] < slot) low = middle + 1;
    else high = middle;
  }
  return low < ranges.length && ranges[low]![0] <= slot;
}

export function subtractSlots(ranges: SlotRanges, taken: SlotRanges): SlotRanges {
  const rest: SlotRange[] = [];
  let next = 0;
  for (let [first, last] of ranges) {
    for (; next < taken.length && taken[next]![0] <= last; next++) {
      const [takenFirst, takenLast] = taken[next]!;
      if (takenFirst > first) rest.push([first, takenFirst - 1]);
      first = Math.max(first, takenLast + 1);
      // It may reach into the next range too.
      if (takenLast > last) break;
    }
    if (first <= last) rest.push([first, last]);
  }
  return rest;
}
