/** The latest items of a log, up to a limit. Adding one takes constant time on average. */
export class RecentList<Item> {
  /** Oldest first. Those before `start` have been dropped, and are cut off once they are half of the array. */
  private items: Item[] = [];
  private start = 0;
  private limit = 0;

  get length(): number {
    return this.items.length - this.start;
  }

  limitTo(limit: number): void {
    this.limit = limit;
    this.trim();
  }

  add(item: Item): void {
    this.items.push(item);
    this.trim();
  }

  /** Newest first. */
  newest(count: number): Item[] {
    return this.items.slice(Math.max(this.start, this.items.length - count)).reverse();
  }

  /** Removes and returns the newest item that `matches`, looking at no more than `depth`. */
  take(depth: number, matches: (item: Item) => boolean): Item | undefined {
    const age = this.newest(depth).findIndex(matches);
    return age < 0 ? undefined : this.items.splice(-1 - age, 1)[0];
  }

  clear(): void {
    this.items = [];
    this.start = 0;
  }

  private trim(): void {
    this.start = Math.max(this.start, this.items.length - this.limit);
    if (this.start < this.length) return;
    this.items = this.items.slice(this.start);
    this.start = 0;
  }
}
