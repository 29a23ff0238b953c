import { ByteMap } from '@cinnabar/bytes';
import type { Job, Kernel } from '@cinnabar/kernel';
import { type Database, Keyspace } from '@cinnabar/keyspace';
import { replicaReadOnly } from '../parameters.ts';

/** On a writable replica, expires the keys that its own clients gave a deadline. No master will send a DEL for those. */
export class LocalExpiry {
  private readonly kernel: Kernel;
  private readonly keys = new Map<Database, ByteMap<true>>();
  private stopListening: (() => void) | undefined;
  private isSweeping = false;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.config.onChange([replicaReadOnly], () => this.followRole());
    kernel.everyTick.add(() => {
      if (this.isSweeping || this.keys.size === 0) return;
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
        if (db.isOverdue(entry)) db.write(key);
        else if (db.deadlineOf(entry) === undefined) names.delete(key);
        yield;
      }
      if (names.size === 0) this.keys.delete(db);
    }
    this.isSweeping = false;
  }
}
