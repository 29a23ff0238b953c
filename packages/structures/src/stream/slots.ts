/** Gives objects on the V8 heap small numbers, by which the arena can refer to them. */
export class Slots<Item> {
  private items: (Item | undefined)[] = [];
  private vacant: number[] = [];

  at(slot: number): Item {
    return this.items[slot]!;
  }

  add(item: Item): number {
    const slot = this.vacant.pop() ?? this.items.length;
    this.items[slot] = item;
    return slot;
  }

  remove(slot: number): void {
    this.items[slot] = undefined;
    if (this.vacant.push(slot) < this.items.length) return;
    this.items = [];
    this.vacant = [];
  }
}
