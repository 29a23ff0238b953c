import { SLOT_COUNT, type SlotRange, slotsIn } from '@cinnabar/bytes';

export function allSlots(): number[] {
  return slotsIn([[0, SLOT_COUNT - 1]]);
}

export function rangesOf(slots: readonly number[]): SlotRange[] {
  const ranges: [number, number][] = [];
  for (const slot of slots.toSorted((a, b) => a - b)) {
    const latest = ranges.at(-1);
    if (latest?.[1] === slot - 1) latest[1] = slot;
    else ranges.push([slot, slot]);
  }
  return ranges;
}

/** Such as `0-5460,9000`. */
export function formatRanges(ranges: readonly SlotRange[]): string {
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}
