import type { Job } from '@cinnabar/kernel';
import { type Arena, NULL, type Pointer } from '@cinnabar/structures';
import { encodingOfKind, INLINE_STRING, kindOf, payloadOf, type Type, typeOfKind } from './entry.ts';
import type { KeyTable } from './key-table.ts';
import type { Keyspace } from './keyspace.ts';
import type { Value, ValueRef } from './value.ts';

/** What takes no more steps than this is freed before the command returns. */
const IMMEDIATE_STEPS = 4;
/** With so many waiting, and memory grown by this factor since the first, commands make garbage faster than it goes. */
const LONG_BACKLOG = 4;
const MOST_GROWTH_IN_A_BACKLOG = 1.25;

interface HeldBySnapshot {
  /** Has the snapshot write some more of it now. */
  step(): unknown;
  release: (() => void) | undefined;
}

/** Frees values and whole databases. A large one is out of reach at once, and is then freed in the background. */
export class Reclaimer {
  /** How many values and keys are waiting to be freed in the background, and how many have been. */
  pendingCount = 0;
  freedCount = 0;
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  /** By type, a cursor that no job is using. */
  private spareRefs: (ValueRef | undefined)[] = [];
  private readonly jobs = new Map<Job, Promise<void>>();
  private usedBytesBeforeBacklog = 0;
  /** Deleted values and flushed tables that a snapshot has still to write. */
  private readonly heldBySnapshot = new Set<HeldBySnapshot>();

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
  }

  get isIdle(): boolean {
    return this.jobs.size === 0 && this.heldBySnapshot.size === 0;
  }

  /** Resolves once what is waiting now has been freed, with the large values that were in it. */
  async caughtUp(): Promise<void> {
    await Promise.all(this.jobs.values());
    await Promise.all(this.jobs.values());
  }

  /** Does a step of the waiting work now. Returns false if there was none. */
  hurry(): boolean {
    if (this.isIdle) return false;
    for (const job of this.jobs.keys()) if (!job.next().done) return true;
    const [held] = this.heldBySnapshot;
    held?.step();
    return held !== undefined;
  }

  /** Frees what the entry's payload points to. */
  releaseValueOf(entry: Pointer): void {
    const kind = kindOf(this.arena, entry);
    if (kind !== INLINE_STRING) this.release(typeOfKind(kind), encodingOfKind(kind), payloadOf(this.arena, entry));
  }

  /** Frees a value that no key holds. */
  discard({ ref }: Value): void {
    this.release(ref.type, ref.encoding, ref.payload);
  }

  /** Frees a table that no database has any more. */
  releaseKeys(keys: KeyTable): void {
    const { table, deadlines, walk } = keys;
    if (walk !== undefined) return this.releaseOnceWritten(walk, () => this.releaseKeys(keys));
    deadlines.clear();
    keys.slots?.clear();
    const job = table.destroy((entry) => {
      this.releaseValueOf(entry);
      this.arena.free(entry);
    });
    this.finishSoon(job, table.size);
  }

  forgetCursors(): void {
    this.spareRefs = [];
  }

  private release(type: Type, encoding: number, payload: number): void {
    const ref = this.spareRefs[type] ?? this.keyspace.values.createRef(type);
    ref.entry = NULL;
    ref.update(encoding, payload);
    const unfinished = this.keyspace.unfinishedValues.of(ref);
    if (unfinished !== undefined)
      return this.releaseOnceWritten(unfinished, () => this.release(type, encoding, payload));
    const job = ref.cursor.release();
    this.spareRefs[type] = job === undefined || this.finishSoon(job, 1) ? ref : undefined;
  }

  private releaseOnceWritten(held: HeldBySnapshot, release: () => void): void {
    this.heldBySnapshot.add(held);
    held.release = () => {
      this.heldBySnapshot.delete(held);
      release();
    };
  }

  /** Returns whether the job has finished already. */
  private finishSoon(job: Job, count: number): boolean {
    const { usedBytes } = this.arena;
    const isFallingBehind =
      this.jobs.size >= LONG_BACKLOG && usedBytes > this.usedBytesBeforeBacklog * MOST_GROWTH_IN_A_BACKLOG;
    for (let step = 0; step < IMMEDIATE_STEPS || isFallingBehind; step++) if (job.next().done) return true;
    if (this.jobs.size === 0) this.usedBytesBeforeBacklog = usedBytes;
    this.pendingCount += count;
    const finished = this.keyspace.kernel.background.start(job).then(() => {
      this.jobs.delete(job);
      this.pendingCount -= count;
      this.freedCount += count;
    });
    this.jobs.set(job, finished);
    return false;
  }
}
