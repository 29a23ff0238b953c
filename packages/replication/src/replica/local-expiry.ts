import { ByteMap } from '@cinnabar/bytes';
import type { Job, Kernel } from '@cinnabar/kernel';
import { type Database, Keyspace } from '@cinnabar/keyspace';
import { replicaReadOnly } from '../parameters.ts';

/** A sweep looks at every key, so it is followed by a tick of rest for each so many that are still waiting. */
const KEYS_A_TICK = 1000;

/** On a writable replica, expires the keys that its own clients gave a deadline. No master will send a DEL for those. */
export class LocalExpiry {
  private readonly kernel: Kernel;
  private readonly keys = new Map<Database, ByteMap<true>>();
  private stopListening: (() => void) | undefined;
  private isSweeping = false;
  private restTicks = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.config.onChange([replicaReadOnly], () => this.followRole());
    kernel.everyTick.add(() => {
      if (this.isSweeping || this.keys.size === 0 || this.restTicks-- > 0) return;
      this.isSweeping = true;
      void kernel.background.start(this.sweep());
    });
  }

  get count(): number {
    return [...this.keys.values()].reduce((sum, { size }) => sum + size, 0);
  }

  followRole(): void {
    const { kernel, keys } = this;
    this.stopListening?.();
    this.stopListening = undefined;
    if (kernel.role === 'master') keys.clear();
    if (kernel.role === 'master' || kernel.config.get(replicaReadOnly)) return;
    this.stopListening = kernel.get(Keyspace).keyEvent.add((db, key, event) => {
      if (event !== 'expire' || db.keyspace.expiry.isReplaying) return;
      if (!keys.has(db)) keys.set(db, new ByteMap());
      keys.get(db)!.set(key, true);
    });
  }

  private *sweep(): Job {
    for (const [db, names] of this.keys) {
      for (const [key] of names) {
        const entry = db.keys.table.find(key);
        const isOverdue = db.isOverdue(entry);
        if (isOverdue) db.write(key);
        if (isOverdue || db.deadlineOf(entry) === undefined) names.delete(key);
        yield;
      }
      if (names.size === 0) this.keys.delete(db);
    }
    this.isSweeping = false;
    this.restTicks = Math.floor(this.count / KEYS_A_TICK);
  }
}
