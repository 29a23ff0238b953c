import { SLOT_COUNT, type SlotRange } from '@cinnabar/bytes';
import { byId, type ClusterNode } from './node.ts';
import { NO_SLOTS, type SlotRanges } from './slot-ranges.ts';

/** How soon a change must be in nodes.conf. */
export const enum Urgency {
  None,
  /** Other nodes would tell it again. */
  Soon,
  /** Before anything is sent or replied, so that it outlives the process. */
  Written,
  /** The same, and it must outlive the machine: a vote, or an epoch of this node's own. */
  Synced,
}

interface Run {
  readonly first: number;
  readonly last: number;
  readonly owner: ClusterNode;
}

/** One node's picture of the cluster, which is what nodes.conf holds. It keeps itself consistent, and decides nothing. */
export class View {
  readonly myself: ClusterNode;
  /** Every node, this one included. */
  readonly nodes: ClusterNode[] = [];
  readonly owners = new Array<ClusterNode | undefined>(SLOT_COUNT);
  /** Slots whose owner has stopped claiming them. Clients are still sent to it, but any claim takes them. */
  readonly disowned = new Set<number>();
  readonly migrating = new Map<number, ClusterNode>();
  readonly importing = new Map<number, ClusterNode>();
  /** The nodes that are suspected or have failed. */
  unreachable: readonly ClusterNode[] = [];
  voterCount = 0;
  assignedCount = 0;
  currentEpoch = 0;
  lastVoteEpoch = 0;
  /** How far the time of day has been set ahead of the protocol's time, which is steady. */
  clockSkewMs = 0;
  /** Rises with every change. */
  version = 0;
  unsaved = Urgency.None;
  private readonly byId = new Map<string, ClusterNode>();
  /** Of the replicas whose master is known. */
  private replicaCount = 0;
  private cachedRuns: Run[] | undefined;

  constructor(myself: ClusterNode) {
    this.myself = myself;
    this.add(myself);
  }

  /** The master whose slots this node holds the keys of. */
  get myMaster(): ClusterNode {
    return this.myself.master ?? this.myself;
  }

  /** Each stretch of slots that has one owner, in order. */
  get runs(): readonly Run[] {
    this.cachedRuns ??= this.findRuns();
    return this.cachedRuns;
  }

  touch(urgency = Urgency.Soon): void {
    this.version++;
    this.unsaved = Math.max(this.unsaved, urgency);
  }

  /** One of the protocol's times, as others are told it. 0 stands for never. */
  timeOfDay(steadyMs: number): number {
    return steadyMs && steadyMs + this.clockSkewMs;
  }

  find(id: string): ClusterNode | undefined {
    return this.byId.get(id);
  }

  add(node: ClusterNode): ClusterNode {
    this.nodes.push(node);
    this.byId.set(node.id, node);
    this.setHealth(node, node.health);
    // A node that restarted knowing no other could never rejoin, since strangers are not believed.
    this.touch(node.isHandshake ? Urgency.Soon : Urgency.Written);
    return node;
  }

  rename(node: ClusterNode, id: string): void {
    this.byId.delete(node.id);
    node.id = id;
    this.byId.set(id, node);
    this.touch(Urgency.Written);
  }

  remove(node: ClusterNode): void {
    this.releaseSlotsOf(node);
    this.makeMaster(node);
    for (const replica of node.replicas) this.leaveMaster(replica);
    this.setHealth(node, 'ok');
    for (const open of [this.migrating, this.importing]) {
      for (const [slot, peer] of open) if (peer === node) open.delete(slot);
    }
    this.nodes.splice(this.nodes.indexOf(node), 1);
    this.byId.delete(node.id);
    for (const other of this.nodes) other.reports?.delete(node);
    this.touch();
  }

  setHealth(node: ClusterNode, health: ClusterNode['health']): void {
    const others = this.unreachable.filter((other) => other !== node);
    this.unreachable = health === 'ok' ? others : [...others, node];
    node.health = health;
    this.touch();
  }

  makeMaster(node: ClusterNode): void {
    if (!node.isReplica) return;
    node.wantsReplicas = node.master !== undefined;
    this.leaveMaster(node);
    node.isReplica = false;
    this.touch();
  }

  makeReplica(node: ClusterNode, master: ClusterNode | undefined): void {
    if (node.isReplica && node.master === master) return;
    this.releaseSlotsOf(node);
    this.leaveMaster(node);
    node.isReplica = true;
    node.wantsReplicas = false;
    node.master = master;
    this.touch();
    if (master === undefined) return;
    // In one order on every node, since tools compare what CLUSTER SLOTS says on each.
    master.replicas = [...master.replicas, node].sort(byId);
    master.wantsReplicas = true;
    this.replicaCount++;
    node.shardId = master.shardId;
  }

  assign(slot: number, owner: ClusterNode | undefined): void {
    const former = this.owners[slot];
    if (this.disowned.size > 0) this.disowned.delete(slot);
    if (former === owner) return;
    if (former !== undefined) this.addToCount(former, -1);
    if (owner !== undefined) {
      if (!owner.isVoter) owner.wantsReplicas ||= this.replicaCount > 0;
      owner.lowestSlot = owner.isVoter ? Math.min(owner.lowestSlot, slot) : slot;
      this.addToCount(owner, 1);
    }
    this.owners[slot] = owner;
    this.cachedRuns = undefined;
    this.touch();
  }

  /** The owner of a slot, if it still claims it. */
  claimantOf(slot: number): ClusterNode | undefined {
    return this.disowned.size > 0 && this.disowned.has(slot) ? undefined : this.owners[slot];
  }

  releaseSlotsOf(node: ClusterNode, heir?: ClusterNode): void {
    for (const [first, last] of this.slotsOf(node))
      for (let slot = first; slot <= last; slot++) this.assign(slot, heir);
  }

  slotsOf(node: ClusterNode): SlotRanges {
    node.cachedSlots ??= node.slotCount === 0 ? NO_SLOTS : this.findSlots(node);
    return node.cachedSlots;
  }

  private addToCount(node: ClusterNode, change: 1 | -1): void {
    if (node.slotCount === 0 || node.slotCount + change === 0) this.voterCount += change;
    node.slotCount += change;
    node.cachedSlots = undefined;
    this.assignedCount += change;
  }

  private findSlots(node: ClusterNode): SlotRanges {
    const ranges: SlotRange[] = [];
    for (let left = node.slotCount, last = node.lowestSlot - 1; left > 0; ) {
      const first = this.owners.indexOf(node, last + 1);
      last = this.endOfRun(first);
      ranges.push([first, last]);
      left -= last - first + 1;
    }
    return ranges;
  }

  private endOfRun(first: number): number {
    const { owners } = this;
    let last = first;
    while (last + 1 < SLOT_COUNT && owners[last + 1] === owners[first]) last++;
    return last;
  }

  private leaveMaster(node: ClusterNode): void {
    const { master } = node;
    if (master === undefined) return;
    master.replicas = master.replicas.filter((replica) => replica !== node);
    // Its last replica was taken away on purpose, since one that fails stays on the list.
    if (master.replicas.length === 0) master.wantsReplicas = false;
    node.master = undefined;
    this.replicaCount--;
  }

  private findRuns(): Run[] {
    const runs: Run[] = [];
    for (let first = 0, last = 0; first < SLOT_COUNT; first = last + 1) {
      const owner = this.owners[first];
      last = this.endOfRun(first);
      if (owner !== undefined) runs.push({ first, last, owner });
    }
    return runs;
  }
}
