/** Inclusive. */
export type SlotRange = readonly [first: number, last: number];

/** A set of slots, ascending and with no two ranges touching, so that equal sets are equal lists. */
export type SlotRanges = readonly SlotRange[];

export const NO_SLOTS: SlotRanges = [];

export function areSameSlots(a: SlotRanges, b: SlotRanges): boolean {
  return a.length === b.length && a.every(([first, last], i) => first === b[i]![0] && last === b[i]![1]);
}

export function slotsIn(ranges: SlotRanges): number[] {
  const slots: number[] = [];
  for (const [first, last] of ranges) for (let slot = first; slot <= last; slot++) slots.push(slot);
  return slots;
}
