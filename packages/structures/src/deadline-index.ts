/**
 * Finds the items whose deadline has come, in O(1) an item and without sampling: a hierarchy of timing wheels.
 *
 * An item waits in a bucket whose width grows with the distance to its deadline: 16 ms, 256 ms, 4 s and so on. A wide
 * bucket is opened one whole width before its earliest deadline, which leaves ample time to refile its items in
 * narrower ones, however many they are. A deadline is read only when its bucket is opened, so postponing one needs no
 * work here at all.
 *
 * A bucket is an unordered array of pointers, in chunks in the arena. Each item stores a ticket of TICKET_BYTES, its
 * position and bucket number, by which it is removed.
 */
import type { Arena } from './arena/arena.ts';
import { NULL, type Pointer } from './arena/pointer.ts';

export const TICKET_BYTES = 6;
const TICKET_BUCKET = 4;

const NARROWEST_MS = 16;
const WIDENING = 16;
const CHUNK_SHIFT = 7;
const CHUNK_MASK = 127;
const CHUNK_BYTES = 512;
const NO_NAME = -1;
/** Only an index that nobody advances, as in a long load, comes to so many. A ticket has 16 bits for the number. */
const MOST_BUCKETS = 1024;
/** Never, though unlike Infinity it says that there are items. */
const WHEN_ALLOWED = Number.MAX_VALUE;

export interface DeadlineOwner {
  deadlineOf(item: Pointer): number;
  /** Where the item's ticket is in `arena.viewOf(item)`. */
  ticketOf(item: Pointer): number;
}

class Bucket {
  readonly number: number;
  /** Its key in `accepting`. */
  readonly name: number;
  readonly widthMs: number;
  opensAtMs: number;
  readonly chunks: Pointer[] = [];
  size = 0;

  constructor(number: number, name: number, widthMs: number, opensAtMs: number) {
    this.number = number;
    this.name = name;
    this.widthMs = widthMs;
    this.opensAtMs = opensAtMs;
  }
}

export class DeadlineIndex {
  size = 0;
  private readonly arena: Arena;
  private readonly owner: DeadlineOwner;
  /** By number. There are at most a few dozen of each width. */
  private readonly buckets: (Bucket | undefined)[] = [];
  /** The buckets that have not been opened yet. */
  private readonly accepting = new Map<number, Bucket>();
  private lastFilled: Bucket | undefined;
  private bucketCount = 0;
  /** The overdue items that `advance` was not allowed to expire, and those for which there was no bucket. */
  private parked: Bucket | undefined;

  constructor(arena: Arena, owner: DeadlineOwner) {
    this.arena = arena;
    this.owner = owner;
  }

  /** To bring an item's deadline forward, remove it and add it again. */
  add(item: Pointer, deadlineMs: number, nowMs: number): void {
    this.append(item, this.bucketFor(deadlineMs, nowMs));
  }

  remove(item: Pointer): void {
    const { arena } = this;
    const view = arena.viewOf(item);
    const ticket = this.owner.ticketOf(item);
    const bucket = this.buckets[view.getUint16(ticket + TICKET_BUCKET, true)]!;
    const last = this.itemAt(bucket, --bucket.size);
    if (last !== item) this.place(last, bucket, view.getInt32(ticket, true));
    if ((bucket.size & CHUNK_MASK) === 0) arena.free(bucket.chunks.pop()!);
    if (bucket.size === 0) this.discard(bucket);
    this.size--;
  }

  /** Notes that an item, ticket and all, has been copied to `item`. */
  moved(item: Pointer): void {
    const view = this.arena.viewOf(item);
    const ticket = this.owner.ticketOf(item);
    this.place(item, this.buckets[view.getUint16(ticket + TICKET_BUCKET, true)]!, view.getInt32(ticket, true));
  }

  /**
   * Looks at up to `limit` items of the most urgent bucket, and passes those whose deadline is before `nowMs` to
   * `expire`, which must remove or re-add them. Returns false if no bucket was due.
   *
   * Without `expire`, they wait for the next call that has one. It must be called even while nothing may expire, or
   * postponed items would keep ever more old buckets alive.
   */
  advance(nowMs: number, limit: number, expire: ((item: Pointer) => void) | undefined): boolean {
    if (expire !== undefined && this.parked !== undefined) {
      this.parked.opensAtMs = nowMs;
      this.parked = undefined;
    }
    const bucket = this.mostUrgent(nowMs);
    if (bucket === undefined) return false;
    this.stopAccepting(bucket);
    for (let left = limit; left > 0 && bucket.size > 0; left--) {
      const item = this.itemAt(bucket, bucket.size - 1);
      const deadlineMs = this.owner.deadlineOf(item);
      const isOverdue = deadlineMs < nowMs;
      if (isOverdue && expire !== undefined) expire(item);
      else {
        this.remove(item);
        this.append(item, isOverdue ? this.parkingBucket() : this.bucketFor(deadlineMs, nowMs));
      }
    }
    return true;
  }

  /** Has `advance` look now at the narrow buckets that `nowMs` falls in, instead of once they have passed. */
  openEarly(nowMs: number): void {
    for (const bucket of this.buckets) {
      if (bucket?.widthMs !== NARROWEST_MS || bucket.opensAtMs > nowMs + NARROWEST_MS) continue;
      this.stopAccepting(bucket);
      bucket.opensAtMs = nowMs;
    }
  }

  /** When `advance` will next have work; Infinity if there are no items. */
  nextWorkMs(mayExpire: boolean): number {
    if (mayExpire && this.parked !== undefined) return 0;
    let soonest = Number.POSITIVE_INFINITY;
    for (const bucket of this.buckets) if (bucket !== undefined) soonest = Math.min(soonest, bucket.opensAtMs);
    return soonest;
  }

  /** An item chosen uniformly, or NULL if there is none. */
  sample(): Pointer {
    let position = Math.floor(Math.random() * this.size);
    for (const bucket of this.buckets) {
      if (bucket === undefined) continue;
      if (position < bucket.size) return this.itemAt(bucket, position);
      position -= bucket.size;
    }
    return NULL;
  }

  /** Moves the chunks out of places that are being compacted, pausing now and then. */
  *compact(): Generator<void> {
    for (const bucket of this.buckets) {
      if (bucket === undefined) continue;
      for (let i = 0; i < bucket.chunks.length; i++) {
        bucket.chunks[i] = this.arena.relocate(bucket.chunks[i]!);
        if ((i & CHUNK_MASK) === CHUNK_MASK) yield;
      }
    }
  }

  /** Forgets every item without touching it. */
  clear(): void {
    for (const bucket of this.buckets) {
      if (bucket === undefined) continue;
      // Emptied, since `compact` may be part-way through it.
      for (const chunk of bucket.chunks.splice(0)) this.arena.free(chunk);
      this.discard(bucket);
    }
    this.size = 0;
  }

  private bucketFor(deadlineMs: number, nowMs: number): Bucket {
    let level = 0;
    let widthMs = NARROWEST_MS;
    for (; deadlineMs - nowMs >= 2 * WIDENING * widthMs; level++) widthMs *= WIDENING;
    const period = Math.floor(Math.max(deadlineMs, nowMs) / widthMs);
    // Small enough for V8 to keep unboxed. Periods that share a name are days apart, and at worst open one early.
    const name = ((period & 0xffffff) << 4) | level;
    if (this.lastFilled?.name === name) return this.lastFilled;

    let bucket = this.accepting.get(name);
    if (bucket === undefined) {
      if (this.bucketCount >= MOST_BUCKETS) return this.parkingBucket();
      bucket = this.createBucket(name, widthMs, (level === 0 ? period + 1 : period - 1) * widthMs);
      this.accepting.set(name, bucket);
    }
    this.lastFilled = bucket;
    return bucket;
  }

  /** It counts as the widest, so that it is opened last, when there is room for other buckets again. */
  private parkingBucket(): Bucket {
    this.parked ??= this.createBucket(NO_NAME, Number.POSITIVE_INFINITY, WHEN_ALLOWED);
    return this.parked;
  }

  private createBucket(name: number, widthMs: number, opensAtMs: number): Bucket {
    const vacant = this.buckets.indexOf(undefined);
    const bucket = new Bucket(vacant === -1 ? this.buckets.length : vacant, name, widthMs, opensAtMs);
    this.buckets[bucket.number] = bucket;
    this.bucketCount++;
    return bucket;
  }

  private append(item: Pointer, bucket: Bucket): void {
    if ((bucket.size & CHUNK_MASK) === 0) bucket.chunks.push(this.arena.allocate(CHUNK_BYTES));
    this.place(item, bucket, bucket.size++);
    this.size++;
  }

  private mostUrgent(nowMs: number): Bucket | undefined {
    let urgent: Bucket | undefined;
    for (const bucket of this.buckets) {
      if (bucket === undefined || bucket.opensAtMs > nowMs) continue;
      if (urgent === undefined || bucket.widthMs < urgent.widthMs) urgent = bucket;
    }
    return urgent;
  }

  private itemAt(bucket: Bucket, position: number): Pointer {
    return this.arena.getWord(bucket.chunks[position >> CHUNK_SHIFT]!, position & CHUNK_MASK);
  }

  private place(item: Pointer, bucket: Bucket, position: number): void {
    const view = this.arena.viewOf(item);
    const ticket = this.owner.ticketOf(item);
    view.setInt32(ticket, position, true);
    view.setUint16(ticket + TICKET_BUCKET, bucket.number, true);
    this.arena.setWord(bucket.chunks[position >> CHUNK_SHIFT]!, position & CHUNK_MASK, item);
  }

  private stopAccepting(bucket: Bucket): void {
    if (this.accepting.get(bucket.name) === bucket) this.accepting.delete(bucket.name);
    if (this.lastFilled === bucket) this.lastFilled = undefined;
  }

  private discard(bucket: Bucket): void {
    this.stopAccepting(bucket);
    if (this.parked === bucket) this.parked = undefined;
    this.buckets[bucket.number] = undefined;
    this.bucketCount--;
  }
}
