import { type HeapGuard, type Kernel, ReplyError } from '@cinnabar/kernel';
import { collectGarbage, heapLimitBytes, usedHeapBytes } from '@cinnabar/structures';

export const HEAP_FULL = new ReplyError("OOM data has filled Node's heap; raise --max-old-space-size in NODE_OPTIONS");

const MOST_BYTES_BETWEEN_CHECKS = 4 * 2 ** 20;
/** Shares of the heap: what lasting data may fill, what a command may while it works, and what a load may. */
const STORED_SHARE = 0.7;
const WORKING_SHARE = 0.75;
const LOADED_SHARE = 0.77;
/** V8 gives up after a few collections that leave more than this. */
const COLLECTED_SHARE = 0.8;
/** A collection takes seconds, so the size of the data is measured again only once this share has come or gone. */
const STALE_SHARE = 1 / 32;

/**
 * Counts the data on the V8 heap: modules' values, streams with their groups, subscriptions and watched keys. Passing
 * its limit would end the process.
 */
export class HeapAccount implements HeapGuard {
  private readonly kernel: Kernel;
  private readonly bytesBetweenChecks = Math.min(MOST_BYTES_BETWEEN_CHECKS, heapLimitBytes() / 128) | 0;
  private chargedBytes = 0;
  /** What has been charged, and what reserved, since the heap was last seen to have room. */
  private grownBytes = 0;
  private reservedBytes = 0;
  /** What the last collection left, less `chargedBytes` then; and how much has come or gone since. */
  private otherBytes = 0;
  private turnoverBytes = Infinity;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  /** Whether so much more lasting data would be too much. */
  isFull(comingBytes = 0, share = STORED_SHARE): boolean {
    if (this.grownBytes + comingBytes < this.bytesBetweenChecks) return false;
    const mostBytes = heapLimitBytes() * share - comingBytes;
    if (usedHeapBytes() > mostBytes && this.liveBytes() > mostBytes) return true;
    this.grownBytes = 0;
    return false;
  }

  /** A load may go further than commands, so that a server which stopped growing can read its own snapshot. */
  get hasRoomToLoad(): boolean {
    return !this.isFull(0, LOADED_SHARE);
  }

  /** Refuses a command that would add data to a full heap. A log or a master's stream must end there, not skip it. */
  expectRoom(): void {
    const client = this.kernel.dispatcher.currentClient;
    if (client !== undefined && (client.isReplaying ? !this.hasRoomToLoad : this.isFull())) throw HEAP_FULL;
  }

  expectRoomFor(comingBytes: number): void {
    if (this.isFull(comingBytes)) throw HEAP_FULL;
  }

  reserve(bytes: number): void {
    this.reservedBytes += bytes;
    if (this.reservedBytes >= this.bytesBetweenChecks) this.checkReserved(bytes);
  }

  count(bytes: number): void {
    this.chargedBytes += bytes;
    this.grownBytes += Math.max(bytes, 0);
    this.turnoverBytes += Math.abs(bytes);
  }

  /** What a master or an earlier run could work out is tried in any case. */
  private get mayRefuse(): boolean {
    return this.kernel.dispatcher.currentClient?.isReplaying === false;
  }

  private checkReserved(comingBytes: number): void {
    const limitBytes = heapLimitBytes();
    this.reservedBytes = 0;
    if (usedHeapBytes() + comingBytes <= limitBytes * COLLECTED_SHARE || !this.mayRefuse) return;
    collectGarbage();
    if (usedHeapBytes() + comingBytes > limitBytes * WORKING_SHARE) throw HEAP_FULL;
  }

  private liveBytes(): number {
    if (this.turnoverBytes > heapLimitBytes() * STALE_SHARE) {
      collectGarbage();
      this.otherBytes = usedHeapBytes() - this.chargedBytes;
      this.turnoverBytes = 0;
    }
    return this.otherBytes + this.chargedBytes;
  }
}
