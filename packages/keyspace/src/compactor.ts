import type { Slice } from '@cinnabar/bytes';
import { Hook, type Job, stopwatchMs } from '@cinnabar/kernel';
import { type Arena, Evacuation, NULL, type Pointer } from '@cinnabar/structures';
import { INLINE_STRING, type Kind, kindOf, typeOfKind } from './entry.ts';
import { moveEntriesOutOf } from './entry-mover.ts';
import type { KeyTable } from './key-table.ts';
import type { Keyspace } from './keyspace.ts';
import type { ValueRef } from './value.ts';

/** A round visits every key, so it starts only when this much more is wasted than the last one left. */
const LEAST_WASTED_BYTES = 8 * 2 ** 20;
const LEAST_WASTED_SHARE = 0.1;
/** Under `maxmemory`: the share of it in half-empty spans at which a round starts, and at which commands must help. */
const STARTING_SHARE = 0.03;
const URGENT_SHARE = 0.04;
const URGENT_SLICE_MS = 0.25;
/** Such rounds follow each other closely, so one visits every key only if more than this is left after moving entries. */
const SHARE_LEFT_FOR_LATER = 0.25;

/** Gives memory back to the OS: moves data out of sparse spans and segments, and lets go of the empty ones. */
export class Compactor {
  /** Segments of so many bytes have become garbage. Only a full collection frees them, which is for the owner of the process to force. */
  readonly released = new Hook<number>();
  /** `maxmemory`, or 0. */
  limitBytes = 0;
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  /** What the last round could not reclaim. */
  private stubbornBytes = 0;
  private stubbornSpanBytes = 0;
  private running: { readonly job: Job; readonly finished: Promise<void> } | undefined;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    keyspace.kernel.everySecond.add(() => this.check());
  }

  private get wastedBytes(): number {
    return this.arena.residentBytes - this.arena.usedBytes;
  }

  private get worthwhileBytes(): number {
    return Math.max(LEAST_WASTED_BYTES, this.arena.usedBytes * LEAST_WASTED_SHARE);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** Starts a round, unless one is running, and resolves when it ends. */
  start(isUrgent = false): Promise<void> {
    if (this.running === undefined) {
      const job = this.round(isUrgent);
      this.running = { job, finished: this.keyspace.kernel.background.start(job) };
    }
    return this.running.finished;
  }

  /**
   * Called before each command while memory is limited. When values change their size, eviction frees scattered cells
   * that the new ones cannot use, as fast as clients write; only making those clients wait bounds the waste.
   */
  keepUp(): void {
    const { limitBytes } = this;
    const { spanBytes, usedBytes } = this.arena;
    if (spanBytes < limitBytes * (1 - STARTING_SHARE)) return;
    this.stubbornSpanBytes = Math.min(this.stubbornSpanBytes, spanBytes - usedBytes);
    const reclaimable = spanBytes - usedBytes - this.stubbornSpanBytes;
    if (reclaimable < Math.max(LEAST_WASTED_BYTES / 4, limitBytes * STARTING_SHARE)) return;
    void this.start(true);
    if (reclaimable < limitBytes * URGENT_SHARE) return;
    const endMs = stopwatchMs() + URGENT_SLICE_MS;
    while (this.running?.job.next().done === false && stopwatchMs() < endMs);
  }

  /** Lets go of empty segments. */
  trim(): void {
    const bytes = this.arena.trim();
    if (bytes === 0) return;
    this.keyspace.forgetViews();
    this.released.emit(bytes);
  }

  private check(): void {
    if (!this.keyspace.reclaimer.isIdle) return;
    this.trim();
    const { wastedBytes } = this;
    this.stubbornBytes = Math.min(this.stubbornBytes, wastedBytes);
    if (wastedBytes - this.stubbornBytes > this.worthwhileBytes) void this.start();
  }

  private *round(isUrgent: boolean): Job {
    const { arena } = this;
    const spans = new Evacuation(arena, 'spans');
    // Counted from now, since waste that arises during the pass is not stubborn.
    const unreclaimableBytes = arena.spanBytes - arena.usedBytes - spans.remainingBytes;
    yield* this.evacuate(spans, isUrgent);
    this.stubbornSpanBytes = unreclaimableBytes + spans.remainingBytes;
    this.trim();
    // Moving whole spans may touch fresh pages, so it is only for a server that has shrunk.
    const willRefill =
      this.limitBytes > 0 && arena.usedBytes > this.limitBytes / 2 && arena.residentBytes < this.limitBytes * 1.15;
    if (!willRefill && arena.residentBytes - arena.spanBytes > this.worthwhileBytes)
      yield* this.evacuate(new Evacuation(arena, 'segments'));
    this.trim();
    this.stubbornBytes = this.wastedBytes;
    this.running = undefined;
  }

  private *evacuate(evacuation: Evacuation, isUrgent = false): Generator<void> {
    const { databases } = this.keyspace;
    const chosenBytes = evacuation.remainingBytes;
    const cellCount = evacuation.spans.reduce((sum, span) => sum + span.capacity, 0);
    const sizes = databases.map(({ size }) => size).filter((size) => size > 0);
    const isWalkLonger = cellCount * sizes.length < sizes.reduce((sum, size) => sum + size, 0);
    if (isUrgent && isWalkLonger) yield* moveEntriesOutOf(this.keyspace, evacuation.spans);
    if (evacuation.remainingBytes > (isUrgent ? chosenBytes * SHARE_LEFT_FOR_LATER : 0)) {
      for (const db of databases) yield* this.compactKeys(db.keys, () => db.keys);
    }
    evacuation.finish();
  }

  /** Stops if the table is flushed or swapped meanwhile, which `current` tells. */
  private *compactKeys(keys: KeyTable, current: () => KeyTable): Generator<void> {
    const refs: ValueRef[] = [];
    const unfinished: { key: Slice; kind: Kind; progress: number }[] = [];
    const compactEntry = (entry: Pointer): Pointer => {
      const moved = keys.relocate(entry);
      const progress = this.compactValue(moved, 0, refs);
      if (progress !== 0) {
        unfinished.push({ key: this.keyspace.copyKeyOf(moved).clone(), kind: kindOf(this.arena, moved), progress });
      }
      return moved;
    };
    for (let cursor = -1; cursor !== 0 || unfinished.length > 0; yield) {
      if (current() !== keys) return;
      const large = unfinished.pop();
      if (large === undefined) cursor = keys.table.compact(Math.max(cursor, 0), compactEntry);
      else {
        const entry = keys.table.find(large.key);
        // The key may hold another value by now, and progress means something else to each kind.
        const isAlike = entry !== NULL && kindOf(this.arena, entry) === large.kind;
        large.progress = isAlike ? this.compactValue(entry, large.progress, refs) : 0;
        if (large.progress !== 0) unfinished.push(large);
      }
    }
    yield* keys.deadlines.compact();
    yield* keys.slots?.compact() ?? [];
    yield* this.keyspace.expiry.fields.timers.indexOf(keys)?.compact() ?? [];
  }

  private compactValue(entry: Pointer, progress: number, refs: ValueRef[]): number {
    const { values } = this.keyspace;
    const kind = kindOf(this.arena, entry);
    if (kind === INLINE_STRING) return 0;
    const type = typeOfKind(kind);
    refs[type] ??= values.createRef(type);
    const ref = values.point(refs[type], entry);
    return this.keyspace.unfinishedValues.of(ref) === undefined ? ref.cursor.compact(progress) : 0;
  }
}
