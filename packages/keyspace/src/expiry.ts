import type { Int64, Slice } from '@cinnabar/bytes';
import { type Job, type Kernel, LatencyMonitor } from '@cinnabar/kernel';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from './database.ts';
import type { Keyspace } from './keyspace.ts';
import { FieldExpiry } from './types/hash/field-expiry.ts';

/** With the index's 16 ms buckets, an unread key is gone about 40 ms after its deadline. */
const POLL_MS = 25;
const ENTRIES_A_STEP = 128;

/** Removes keys whose deadline has passed: when they are looked up, and on time if they are not. */
export class Expiry {
  expiredCount = 0;
  /** DEBUG SET-ACTIVE-EXPIRE. */
  isActive = true;
  /** While above zero, as when writes are paused, overdue keys are hidden but stay. */
  holds = 0;
  readonly fields: FieldExpiry;
  private readonly keyspace: Keyspace;
  private readonly kernel: Kernel;
  private isWatching = false;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.kernel = keyspace.kernel;
    this.fields = new FieldExpiry(keyspace);
  }

  /** A replica waits for its master's DEL, so that the two never disagree. */
  get mayRemove(): boolean {
    return !this.mustKeep && !this.isReplaying;
  }

  private get mustKeep(): boolean {
    return this.kernel.role !== 'master' || this.holds > 0;
  }

  private get removesUnread(): boolean {
    return this.isActive && !this.mustKeep;
  }

  /** Replayed commands ran when their keys were alive, whatever the time is now. */
  get isReplaying(): boolean {
    return this.kernel.dispatcher.currentClient?.isReplaying ?? false;
  }

  /** Whether a key that is being given this deadline should be deleted instead. */
  isImmediate(deadline: Int64): boolean {
    return deadline <= this.kernel.nowMs && this.mayRemove;
  }

  /** What a lookup gives for an overdue entry. */
  onLookup(db: Database, key: Slice, entry: Pointer, isForWrite: boolean): Pointer {
    if (this.isReplaying) return entry;
    if (isForWrite || this.mayRemove) this.expire(db, key, entry);
    return NULL;
  }

  /** Starts the timer, which runs only while some key or field has a deadline. */
  watch(): void {
    if (this.isWatching) return;
    this.isWatching = true;
    this.kernel.after(POLL_MS, () => this.poll());
  }

  /** Removes all that is overdue, to the millisecond, for a clock that has been moved by hand. */
  *catchUp(): Job {
    yield* this.sweep();
    for (const { keys } of this.keyspace.databases) {
      keys.deadlines.openEarly(this.kernel.nowMs);
      this.fields.timers.indexOf(keys)?.openEarly(this.kernel.nowMs);
    }
    yield* this.sweep();
  }

  private expire(db: Database, key: Slice, entry: Pointer): void {
    this.expiredCount++;
    db.purge(key, entry, 'expired');
  }

  private poll(): void {
    const { databases } = this.keyspace;
    const { removesUnread } = this;
    const nextWorkMs = databases.reduce(
      (soonest, db) =>
        Math.min(soonest, db.keys.deadlines.nextWorkMs(removesUnread), this.fields.nextWorkMs(db, removesUnread)),
      Infinity,
    );
    const watchAgain = (): void => {
      this.isWatching = false;
      if (nextWorkMs !== Infinity) this.watch();
    };
    if (nextWorkMs > this.kernel.nowMs) watchAgain();
    else void this.kernel.background.start(this.sweep()).then(watchAgain);
  }

  private *sweep(): Generator<void, void> {
    for (let isBusy = true; isBusy; ) {
      isBusy = false;
      for (const db of this.keyspace.databases) {
        if (!this.kernel.get(LatencyMonitor).time('expire-cycle', () => this.advance(db))) continue;
        isBusy = true;
        yield;
      }
    }
  }

  /** Does a step of the work that is due in the database. Returns false if there was none. */
  private advance(db: Database): boolean {
    const { removesUnread } = this;
    const onDue = removesUnread ? (entry: Pointer): void => this.expireUnread(db, entry) : undefined;
    const hadKeysDue = db.keys.deadlines.advance(this.kernel.nowMs, ENTRIES_A_STEP, onDue);
    return this.fields.advance(db, removesUnread) || hadKeysDue;
  }

  private expireUnread(db: Database, entry: Pointer): void {
    this.expire(db, this.keyspace.copyKeyOf(entry), entry);
    this.kernel.effects.endUnit();
  }
}
