import type { Kernel } from './kernel.ts';

/** So many of each kind cost a client about as much as its connection. They are never counted, and never refused. */
const FREE_COUNT = 32;

/** Whatever watches V8's heap, whose limit would end the process. */
export interface HeapGuard {
  /** Throws a `ReplyError` if so much more would be too much. */
  expectRoomFor(comingBytes: number): void;
  /** Negative for what has been let go. */
  count(bytes: number): void;
}

/** Accounts for one kind of thing that a client may keep any number of on V8's heap, such as subscriptions. */
export class HeapCharge {
  private readonly kernel: Kernel;
  private readonly bytesEach: number;

  constructor(kernel: Kernel, bytesEach: number) {
    this.kernel = kernel;
    this.bytesEach = bytesEach;
  }

  /** Throws a `ReplyError` if a client that holds so many cannot have so many more. */
  expectRoom(heldCount: number, comingCount: number): void {
    if (heldCount + comingCount > FREE_COUNT) this.kernel.heapGuard?.expectRoomFor(comingCount * this.bytesEach);
  }

  /** The number that one client holds has changed. */
  recount(before: number, after: number): void {
    const growth = Math.max(after, FREE_COUNT) - Math.max(before, FREE_COUNT);
    if (growth !== 0) this.kernel.heapGuard?.count(growth * this.bytesEach);
  }
}
