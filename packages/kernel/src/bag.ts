export interface BagItem {
  /** The bag's own, for finding the item. */
  place: number;
}

/**
 * A set in no order, for items that come and go quickly. A `Set` would be rebuilt every few changes, and once it is old,
 * its discarded tables would keep every item that passed through it alive until a full collection.
 */
export class Bag<Item extends BagItem> {
  /** To remove some in a loop, go from the end. */
  readonly items: Item[] = [];

  add(item: Item): void {
    item.place = this.items.push(item) - 1;
  }

  /** Does nothing if it is not there. */
  delete(item: Item): void {
    const { items } = this;
    if (items[item.place] !== item) return;
    const last = items.pop()!;
    last.place = item.place;
    if (last !== item) items[item.place] = last;
  }
}
