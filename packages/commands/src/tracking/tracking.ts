/** Client-side caching: remembers what clients have read, and tells them when it changes. */
import type { Slice } from '@cinnabar/bytes';
import { parameter } from '@cinnabar/config';
import { type Call, type Client, GatePlace, type Job, type Kernel } from '@cinnabar/kernel';
import { type KeyEvent, Keyspace } from '@cinnabar/keyspace';
import { heapLimitBytes } from '@cinnabar/structures';
import { Broadcasts } from './broadcasts.ts';
import { ReadTable } from './read-table.ts';
import { Tracker } from './tracker.ts';

export const trackingTableMaxKeys = parameter.integer({
  name: 'tracking-table-max-keys',
  default: 1_000_000,
  summary: "How many keys are tracked for clients' caches; 0 is no limit.",
});

const EVICTIONS_A_STEP = 128;
/** The readers of a key that has several are on V8's heap, at some tens of bytes each, and stay there when they close. */
const HEAP_BYTES_FOR_EACH_SHARED_READ = 1024;

export class Tracking {
  /** By client id. */
  readonly trackers = new Map<number, Tracker>();
  readonly broadcasts: Broadcasts;
  reads: ReadTable | undefined;
  private readonly kernel: Kernel;
  private readonly keyspace: Keyspace;
  private stopListening: (() => void) | undefined;
  private mostKeys = Infinity;
  private readonly mostSharedReads = heapLimitBytes() / HEAP_BYTES_FOR_EACH_SHARED_READ;
  private isTrimming = false;
  private lastFlushSerial: number | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.keyspace = kernel.get(Keyspace);
    this.broadcasts = new Broadcasts(kernel);
    this.keyspace.keysReplaced.add(() => this.invalidateAll());
    kernel.gates.install(GatePlace.Tracking, {
      after: (call) => this.afterCall(call),
      rejected: (call) => void this.endException(call),
    });
    kernel.clients.released.add((client) => this.disable(client));
    kernel.config.watch(trackingTableMaxKeys, (count) => {
      this.mostKeys = count || Infinity;
      this.trim();
    });
  }

  enable(client: Client): Tracker {
    const tracker = this.trackers.get(client.id) ?? new Tracker(client);
    this.trackers.set(client.id, tracker);
    client.gates.set(GatePlace.Tracking, true);
    // Listening only while someone tracks keeps every write free of this.
    this.stopListening ??= this.keyspace.keyModified.add((_, key, event) => this.onModified(key, event));
    return tracker;
  }

  /** The client's reads stay in the table until their keys change, as finding them would take a walk of it all. */
  disable(client: Client): void {
    const tracker = this.trackers.get(client.id);
    if (tracker === undefined) return;
    this.broadcasts.leaveAll(tracker);
    this.trackers.delete(client.id);
    client.gates.set(GatePlace.Tracking, false);
    if (this.trackers.size > 0) return;
    this.stopListening!();
    this.stopListening = this.reads = undefined;
  }

  private afterCall(call: Call): void {
    const { client, command } = call;
    const tracker = this.trackers.get(client.id)!;
    // A script is tracked by the commands that it runs.
    if (tracker.remembersReads && command.has('readonly') && command.declaration.group !== 'scripting') {
      this.remember(call);
    }
    if (tracker.isExcepting && command.parent?.name !== 'client') this.endException(call);
  }

  /** CLIENT CACHING holds for one command or transaction, even one that is refused. */
  private endException({ client, parent }: Call): void {
    if (parent === undefined && client.transaction === undefined) this.trackers.get(client.id)!.isExcepting = false;
  }

  private remember({ client, command, args }: Call): void {
    this.reads ??= new ReadTable();
    for (const { index } of command.findKeys(args) ?? []) this.reads.add(args.at(index), client.id);
    this.trim();
  }

  private onModified(key: Slice, event: KeyEvent | void): void {
    // A client that happens upon an overdue key does not know that it has removed it.
    const isUnasked = event === 'expired' || event === 'hexpired' || event === 'evicted';
    const author = isUnasked ? null : (this.kernel.dispatcher.currentClient ?? null);
    if (this.broadcasts.prefixes.size > 0) this.broadcasts.note(key, author);
    this.invalidate(key, author);
  }

  private invalidate(key: Slice, author: Client | null): void {
    const readers = this.reads?.take(key);
    if (readers === undefined) return;
    for (const id of readers) {
      const tracker = this.trackers.get(id);
      if (tracker === undefined || tracker.mode === 'bcast') continue;
      if (!tracker.isNoLoop || tracker.client !== author) tracker.beginInvalidation()?.command([key]);
    }
  }

  private invalidateAll(): void {
    // One command may replace many databases, and nothing is read in between.
    const { callSerial } = this.kernel.dispatcher.executor;
    if (callSerial === this.lastFlushSerial) return;
    this.lastFlushSerial = callSerial;
    this.reads = undefined;
    for (const tracker of this.trackers.values()) tracker.beginInvalidation()?.null();
  }

  /** Keeps the table to its limit by invalidating keys that have not changed. */
  private trim(): void {
    if (!this.evictSome() || this.isTrimming) return;
    this.isTrimming = true;
    void this.kernel.background.start(this.evictRest());
  }

  private *evictRest(): Job {
    while (this.evictSome()) yield;
    this.isTrimming = false;
  }

  private isOverLimit({ keyCount, readCount }: ReadTable): boolean {
    return keyCount > this.mostKeys || readCount - keyCount > this.mostSharedReads;
  }

  /** Returns whether there is more to do. */
  private evictSome(): boolean {
    const { reads } = this;
    for (let i = 0; reads !== undefined && this.isOverLimit(reads); i++) {
      if (i === EVICTIONS_A_STEP) return true;
      this.invalidate(reads.randomKey(), null);
    }
    return false;
  }
}
