/** Clients that wait for keys, and are served in the order in which they came. */
import { ByteMap, type Slice } from '@cinnabar/bytes';
import { Blocked, checkTimeout, type Feature, type Kernel, ReplyError, type Wait, type Waiter } from '@cinnabar/kernel';
import { type Database, type KeyEvent, Keyspace, type Type, typeOfEntry } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from './call.ts';

const BAD_TIMEOUT = new ReplyError('ERR timeout is not a float or out of range');
/** These give no waiter anything, and trying each again would take time for each of its keys. */
const FRUITLESS_EVENTS = new Set<KeyEvent | void>(['expire', 'persist', 'xdel', 'xtrim']);

export interface KeyWait extends Pick<Wait, 'timeoutMs' | 'timeOut' | 'retry'> {
  /** Where the keys are in the arguments: from `firstKey` up to, but not including, `keysEnd`. */
  readonly firstKey: number;
  readonly keysEnd: number;
  /** The command is run again when one of the keys changes and holds this type. */
  readonly type: Type;
  /** And also when one goes or changes its type, which the command will report as an error. */
  readonly needsKey?: boolean;
}

interface Queue {
  readonly db: Database;
  readonly key: Slice;
  readonly waiters: Map<Waiter, KeyWait>;
  needingKey: number;
  /** A bit for each type that has been waited for since the queue was made. */
  types: number;
  isReady: boolean;
}

class KeyWaiters {
  keyCount = 0;
  /** How many of the keys have a waiter with `needsKey`. */
  neededKeyCount = 0;
  private readonly kernel: Kernel;
  private readonly keyspace: Keyspace;
  private readonly queues = new Map<Database, ByteMap<Queue>>();
  private stopListening: (() => void) | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.keyspace = kernel.get(Keyspace);
    this.keyspace.keysReplaced.add((db) => {
      for (const [, queue] of this.queues.get(db) ?? []) this.markReady(queue);
    });
  }

  /** Has the key's waiters look again. A change that does not count as one of the key has no event. */
  signal(db: Database, key: Slice, event?: KeyEvent | void): void {
    const queue = this.queues.get(db)?.get(key);
    if (queue !== undefined && !FRUITLESS_EVENTS.has(event)) this.markReady(queue);
  }

  enlist(db: Database, waiter: Waiter, wait: KeyWait): () => void {
    const joined = new Set<Queue>();
    for (let i = wait.firstKey; i < wait.keysEnd; i++) joined.add(this.queueFor(db, waiter.call.args.at(i)));
    for (const queue of joined) {
      queue.waiters.set(waiter, wait);
      queue.types |= 1 << wait.type;
      if (wait.needsKey && queue.needingKey++ === 0) this.neededKeyCount++;
    }
    // Listening only while someone waits keeps every write free of this.
    this.stopListening ??= this.keyspace.keyModified.add((changedDb, key, event) => this.signal(changedDb, key, event));
    return () => {
      for (const queue of joined) this.leave(queue, waiter, wait);
    };
  }

  private queueFor(db: Database, key: Slice): Queue {
    const byKey = this.queues.get(db) ?? new ByteMap<Queue>();
    const existing = byKey.get(key);
    if (existing !== undefined) return existing;
    const queue: Queue = { db, key: key.clone(), waiters: new Map(), needingKey: 0, types: 0, isReady: false };
    byKey.insert(queue.key, queue);
    this.queues.set(db, byKey);
    this.keyCount++;
    return queue;
  }

  private leave(queue: Queue, waiter: Waiter, wait: KeyWait): void {
    queue.waiters.delete(waiter);
    if (wait.needsKey && --queue.needingKey === 0) this.neededKeyCount--;
    if (queue.waiters.size > 0) return;
    const byKey = this.queues.get(queue.db)!;
    byKey.delete(queue.key);
    this.keyCount--;
    if (byKey.size === 0) this.queues.delete(queue.db);
    if (this.queues.size > 0) return;
    this.stopListening?.();
    this.stopListening = undefined;
  }

  private markReady(queue: Queue): void {
    if (queue.isReady) return;
    queue.isReady = true;
    this.kernel.dispatcher.afterCommand(() => this.serve(queue));
  }

  private serve(queue: Queue): void {
    const { db, key } = queue;
    queue.isReady = false;
    for (const [waiter, { type, needsKey }] of queue.waiters) {
      // An overdue key counts as missing, and is left for a command to remove.
      const found = db.keys.table.find(key);
      const entry = db.isOverdue(found) ? NULL : found;
      const heldType = entry === NULL ? 0 : 1 << typeOfEntry(this.keyspace.arena, entry);
      if ((queue.types & heldType) === 0 && queue.needingKey === 0) return;
      if (needsKey || heldType === 1 << type) waiter.retry();
    }
  }
}

/** What a handler returns when none of its keys has anything for it. */
export function blockOnKeys({ kernel, db }: DataCall, wait: KeyWait): Blocked {
  const { timeoutMs, timeOut, retry } = wait;
  return new Blocked({
    timeoutMs,
    timeOut,
    retry,
    enlist: (waiter) => kernel.get(KeyWaiters).enlist(db, waiter, wait),
  });
}

export function signalWaiters({ kernel, db }: DataCall, key: Slice): void {
  kernel.get(KeyWaiters).signal(db, key);
}

/** A timeout in seconds, which may have a fraction, as milliseconds. */
export function timeoutSecondsAt(call: DataCall, index: number): number {
  return checkTimeout(call, Math.ceil(call.args.double(index, BAD_TIMEOUT) * 1000));
}

export const blockingFeature: Feature = {
  install(kernel) {
    const waiters = kernel.provide(new KeyWaiters(kernel));
    kernel.info.add('Clients', () => ({
      total_blocking_keys: waiters.keyCount,
      total_blocking_keys_on_nokey: waiters.neededKeyCount,
    }));
  },
};
