import { ANY_DATABASE, Audience, type Client, type Kernel } from '@cinnabar/kernel';
import { Replication } from '@cinnabar/replication';
import type { View } from './protocol/view.ts';

/** Repeats a master's SETSLOTs to its replicas, as Valkey does. In the stream, each comes before the keys that it moves. */
export class SlotRelay {
  private readonly kernel: Kernel;
  private readonly view: View;
  private readonly briefed = new WeakSet<Client>();
  /** The slots whose last move was called off. A replica that missed that would take the move up again. */
  private readonly abandoned = new Set<number>();
  /** All replicas share one stream, and a Redis replica would log each SETSLOT as a critical error. */
  private isUnderstood = true;
  private hasHadListener = false;
  /** The slots that some replica holds for open. It must hear how those end, even if Redis has joined since. */
  private readonly announced = new Set<number>();

  constructor(kernel: Kernel, view: View) {
    this.kernel = kernel;
    this.view = view;
    kernel.get(Replication).replicas.changed.add(() => {
      const all = this.survey();
      for (const { client, isOnline } of all) {
        if (!this.isUnderstood) this.briefed.delete(client);
        else if (isOnline && !this.briefed.has(client)) this.brief(client);
      }
    });
  }

  send(slot: number, ...state: string[]): void {
    if (state[0] === 'stable') this.abandoned.add(slot);
    else this.abandoned.delete(slot);
    // A replica in its first sync is already being kept the stream.
    this.survey();
    if (!this.isUnderstood && !this.announced.has(slot)) return;
    if (state[0] === 'stable' || state[0] === 'node') this.announced.delete(slot);
    else if (this.hasHadListener) this.announced.add(slot);
    this.kernel.effects.add(ANY_DATABASE, ['CLUSTER', 'SETSLOT', slot, ...state], Audience.Replicas);
  }

  /** Notes what the replicas that take the stream understand, and returns them. */
  private survey() {
    const { replicas } = this.kernel.get(Replication);
    const all = [...replicas.all.values()].filter(({ introduction }) => !introduction.isSnapshotOnly);
    const listenerCount = all.filter(({ introduction }) => introduction.takesSetSlot).length;
    if (all.length > 0) this.isUnderstood = listenerCount === all.length;
    this.hasHadListener ||= listenerCount > 0;
    return all;
  }

  /** Neither a snapshot nor a replica's own files hold the open slots. */
  private brief(replica: Client): void {
    const { dispatcher, effects } = this.kernel;
    this.briefed.add(replica);
    dispatcher.afterCommand(() => {
      if (this.kernel.role !== 'master') return;
      for (const slot of this.abandoned) this.send(slot, 'stable');
      for (const state of ['migrating', 'importing'] as const) {
        for (const [slot, { id }] of this.view[state]) this.send(slot, state, id);
      }
      effects.endUnit();
    });
  }
}
