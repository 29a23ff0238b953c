/** Clients that wait for keys, and are served in the order in which they came. */
import { ByteMap, type Slice } from '@cinnabar/bytes';
import { Blocked, checkTimeout, type Feature, type Kernel, ReplyError, type Wait, type Waiter } from '@cinnabar/kernel';
import { type Database, Keyspace, type Type } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { DataCall } from './call.ts';

const BAD_TIMEOUT = new ReplyError('ERR timeout is not a float or out of range');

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
  isReady: boolean;
}

class KeyWaiters {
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

  allQueues(): Queue[] {
    return [...this.queues.values()].flatMap((byKey) => Array.from(byKey, ([, queue]) => queue));
  }

  /** Has the key's waiters look again, after a change that does not count as one of the key. */
  signal(db: Database, key: Slice): void {
    const queue = this.queues.get(db)?.get(key);
    if (queue !== undefined) this.markReady(queue);
  }

  enlist(db: Database, waiter: Waiter, wait: KeyWait): () => void {
    const joined = new Set<Queue>();
    for (let i = wait.firstKey; i < wait.keysEnd; i++) joined.add(this.queueFor(db, waiter.call.args.at(i)));
    for (const queue of joined) {
      queue.waiters.set(waiter, wait);
      if (wait.needsKey) queue.needingKey++;
    }
    // Listening only while someone waits keeps every write free of this.
    this.stopListening ??= this.keyspace.keyModified.add((changedDb, key) => this.signal(changedDb, key));
    return () => {
      for (const queue of joined) this.leave(queue, waiter, wait);
    };
  }

  private queueFor(db: Database, key: Slice): Queue {
    const byKey = this.queues.get(db) ?? new ByteMap<Queue>();
    const queue = byKey.get(key) ?? { db, key: key.clone(), waiters: new Map(), needingKey: 0, isReady: false };
    byKey.set(key, queue);
    this.queues.set(db, byKey);
    return queue;
  }

  private leave(queue: Queue, waiter: Waiter, wait: KeyWait): void {
    queue.waiters.delete(waiter);
    if (wait.needsKey) queue.needingKey--;
    if (queue.waiters.size > 0) return;
    const byKey = this.queues.get(queue.db)!;
    byKey.delete(queue.key);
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
      if (entry === NULL && queue.needingKey === 0) return;
      if (needsKey || (entry !== NULL && db.holds(entry, type))) waiter.retry();
    }
  }
}

/** What a handler returns when none of its keys has anything for it. */
export function blockOnKeys({ kernel, db }: DataCall, wait: KeyWait): Blocked {
  return new Blocked({ ...wait, enlist: (waiter) => kernel.get(KeyWaiters).enlist(db, waiter, wait) });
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
    kernel.info.add('Clients', () => {
      const queues = waiters.allQueues();
      return {
        total_blocking_keys: queues.length,
        total_blocking_keys_on_nokey: queues.filter((queue) => queue.needingKey > 0).length,
      };
    });
  },
};
