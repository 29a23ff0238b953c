import type { Machine } from './machine.ts';
import type { ClusterNode } from './node.ts';

export type OpenState = 'migrating' | 'importing';

/**
 * Carries a slot's move through a failover of either end. A successor that did not know of the move would take the keys
 * that have left for missing, and let clients make second copies of them.
 */
export class Succession {
  private readonly machine: Machine;
  /** On a replica: the slots that its master has open. */
  private readonly inherited = new Map<number, { readonly state: OpenState; readonly peerId: string }>();
  /** On a master: where each imported slot came from, and when. */
  private readonly arrivals = new Map<number, { readonly source: ClusterNode; readonly atMs: number }>();

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** This replica's master has run a SETSLOT. */
  hearMaster(slot: number, state: OpenState | 'stable' | 'node', peerId = ''): void {
    // An import is over only once the bus has said so too.
    const endsImport = peerId === this.machine.view.myMaster.id && this.inherited.get(slot)?.state === 'importing';
    if (state === 'migrating' || state === 'importing') this.inherited.set(slot, { state, peerId });
    else if (!endsImport) this.inherited.delete(slot);
  }

  /** This node follows another master now, which will say what it has open. */
  forget(): void {
    this.inherited.clear();
  }

  /** This node has just taken its master's slots. */
  inherit(): void {
    const { view } = this.machine;
    for (const [slot, { state, peerId }] of this.inherited) {
      const named = view.find(peerId);
      const peer = named?.master ?? named;
      const isMine = view.owners[slot] === view.myself;
      if (peer !== undefined && peer !== view.myself && isMine === (state === 'migrating')) view[state].set(slot, peer);
    }
    this.forget();
  }

  /** The other end of this node's moves may be the master that has been replaced. */
  redirect(former: ClusterNode, successor: ClusterNode): void {
    const { migrating, importing } = this.machine.view;
    for (const open of [migrating, importing]) {
      for (const [slot, peer] of open) if (peer === former) open.set(slot, successor);
    }
  }

  noteArrival(slot: number, source: ClusterNode): void {
    this.arrivals.set(slot, { source, atMs: this.machine.nowMs });
  }

  /** Whether the claimant was elected to replace the slot's source just as the slot, with all its keys, came here. */
  isOvertaken(slot: number, claimant: ClusterNode): boolean {
    const { view, election, nowMs } = this.machine;
    const arrival = this.arrivals.get(slot);
    if (arrival === undefined || nowMs - arrival.atMs > election.timeoutMs || view.migrating.has(slot)) return false;
    return claimant !== arrival.source && claimant.shardId === arrival.source.shardId;
  }
}
