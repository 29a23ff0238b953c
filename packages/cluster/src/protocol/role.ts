import type { Machine } from './machine.ts';
import type { ClusterNode } from './node.ts';
import { Urgency } from './view.ts';

/** This node's own changes between master and replica, and what its data is worth in an election. */
export class Role {
  /** When its link to its shard's master was last seen up, or 0. */
  linkUpMs = 0;
  private readonly machine: Machine;
  /** Its data is not yet that of the shard which it has joined. */
  private isForeign = false;
  private wasLinkUp = false;
  private detachedUntilMs = 0;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** As others are told it. Redis takes 0 for a replica with no data, so one that has synced says at least 1. */
  get offset(): number {
    const { view, replication } = this.machine;
    if (!view.myself.isReplica) return replication.offset;
    // If the master fails in the middle of a sync, the old data is still there to be counted.
    const isLoading = replication.isSyncing && view.myMaster.health === 'ok';
    return this.isForeign || isLoading ? 0 : Math.max(replication.offset, Number(this.linkUpMs !== 0));
  }

  /** `isSuccessor`: the master has taken over the shard that this node is in. */
  becomeReplicaOf(master: ClusterNode, isSuccessor = false): void {
    const { view, gossip, manualFailover } = this.machine;
    const { myself } = view;
    // A deposed master may have writes that its successor never saw.
    if (!myself.isReplica || !(isSuccessor || master === myself.master)) {
      this.isForeign = true;
      this.linkUpMs = 0;
    }
    this.machine.log(`Reconfiguring myself as a replica of ${master}`);
    view.migrating.clear();
    view.importing.clear();
    this.machine.succession.forget();
    view.makeReplica(myself, master);
    view.touch(Urgency.Synced);
    this.detachedUntilMs = 0;
    this.wasLinkUp = false;
    this.machine.act({ kind: 'follow', address: master.address, isSameMaster: false });
    manualFailover.end();
    gossip.announce();
  }

  becomeMaster(): void {
    const { view } = this.machine;
    view.makeMaster(view.myself);
    view.touch(Urgency.Synced);
    this.detachedUntilMs = 0;
    this.machine.act({ kind: 'promote' });
  }

  /** Replaces its master. It must have the config epoch for that already. */
  takeOver(): void {
    const { view, gossip, manualFailover, succession } = this.machine;
    const { myself, myMaster } = view;
    this.becomeMaster();
    view.releaseSlotsOf(myMaster, myself);
    succession.inherit();
    manualFailover.end();
    gossip.tell(view.nodes);
  }

  /** Takes up the same master again, at the address that it has now. */
  reconnect(): void {
    const { master } = this.machine.view.myself;
    if (this.detachedUntilMs === 0 && master !== undefined && !master.hasLostAddress) {
      this.machine.act({ kind: 'follow', address: master.address, isSameMaster: true });
    }
  }

  update(): void {
    const { view, replication, gossip, nowMs } = this.machine;
    const { myself } = view;
    const { master } = myself;
    if (master === undefined) return;
    // Until the host has acted on a `follow`, the link that is up is the old one.
    const isLinkUp = !this.machine.isAbout('follow') && replication.isLinkUp;
    if (isLinkUp) this.linkUpMs = nowMs;
    if (isLinkUp && !this.wasLinkUp) {
      this.isForeign = false;
      gossip.announce();
    }
    this.wasLinkUp = isLinkUp;
    const next = master.master;
    if (next !== undefined && next !== myself && !next.isReplica) this.becomeReplicaOf(next);
    else this.fence(master);
  }

  /**
   * Under `min-replicas-to-ack`, replicas compare offsets to find the one with every acknowledged write. That holds
   * only if they acknowledge no more, so each leaves a failed master for as long as an election could rely on it.
   */
  private fence(master: ClusterNode): void {
    const { machine } = this;
    const { election, nowMs } = machine;
    if (master.health === 'failed' && election.siblingsNeeded > 0) {
      if (this.detachedUntilMs === 0) machine.act({ kind: 'detach' });
      this.detachedUntilMs = nowMs + election.timeoutMs;
    } else if (this.detachedUntilMs !== 0 && machine.hasReached(this.detachedUntilMs)) {
      this.detachedUntilMs = 0;
      this.reconnect();
    }
  }
}
