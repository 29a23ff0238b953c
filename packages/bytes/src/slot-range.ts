/** Both ends are included. */
export type SlotRange = readonly [first: number, last: number];

export function slotsIn(ranges: readonly SlotRange[]): number[] {
  const slots: number[] = [];
  for (const [first, last] of ranges) for (let slot = first; slot <= last; slot++) slots.push(slot);
  return slots;
}

export function countSlots(ranges: readonly SlotRange[]): number {
  return ranges.reduce((count, [first, last]) => count + last - first + 1, 0);
}
