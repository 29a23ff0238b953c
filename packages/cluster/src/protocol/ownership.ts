import { countSlots, slotsIn } from '@cinnabar/bytes';
import type { Machine } from './machine.ts';
import type { Header, Update } from './message.ts';
import type { ClusterNode, Link } from './node.ts';
import { areSameSlots, hasSlot, type SlotRanges, subtractSlots } from './slot-ranges.ts';
import { Urgency } from './view.ts';

/** Nodes that are given no epochs all collide at first, and an announcement of each bump would be a storm. */
const COLLISION_NEWS_MS = 50;

/** Who owns each slot, and who is whose replica. Of two claims to a slot, the one with the greater config epoch stands. */
export class Ownership {
  private readonly machine: Machine;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** Takes in what a heartbeat says of its sender's role and slots. */
  hear(sender: ClusterNode, link: Link, from: Header, isAnswer: boolean): void {
    const { view, gossip } = this.machine;
    if (sender.isReplica !== (from.masterId !== undefined) || sender.master?.id !== from.masterId) {
      // A node's two links can deliver out of order, so it is asked again, and a step back in epochs waits for that.
      const isInOrder = link === sender.roleLink || (isAnswer && sender.answeredSerial > sender.roleSerial);
      const isStepBack = from.configEpoch < (sender.master ?? sender).configEpoch;
      if (!isInOrder && (isStepBack || sender.roleLink !== undefined)) gossip.ping(sender);
      if (!isInOrder && isStepBack) return;
      this.noteRoleChange(sender, link);
    }
    if (from.masterId === undefined) this.claim(sender, from.configEpoch, from.slots);
    else this.hearReplica(sender, view.find(from.masterId), from);
    if (!areSameSlots(view.slotsOf(sender.master ?? sender), from.slots)) this.correct(link, from);
    if (from.masterId === undefined && from.configEpoch === view.myself.configEpoch) this.resolveCollision(sender);
  }

  hearUpdate({ ownerId, configEpoch, slots }: Update): void {
    const { view } = this.machine;
    const owner = view.find(ownerId);
    if (owner === undefined || owner === view.myself || owner.configEpoch >= configEpoch) return;
    if (owner.isReplica) this.noteRoleChange(owner, undefined);
    this.claim(owner, configEpoch, slots);
  }

  /** A master with a newer claim than `configEpoch` to one of these slots. */
  newerOwnerOf(slots: SlotRanges, configEpoch: number): ClusterNode | undefined {
    const { view } = this.machine;
    for (const [first, last] of slots) {
      for (let slot = first; slot <= last; slot++) {
        const owner = view.claimantOf(slot);
        if (owner !== undefined && owner.configEpoch > configEpoch) return owner;
      }
    }
    return undefined;
  }

  /** Takes the greatest config epoch without a vote, unless this node has it already. Returns whether it did. */
  bumpEpoch(): boolean {
    const { nodes, myself, currentEpoch } = this.machine.view;
    const greatest = nodes.reduce((epoch, node) => Math.max(epoch, node.configEpoch), currentEpoch);
    const isShared = nodes.some((node) => node !== myself && !node.isReplica && node.configEpoch === greatest);
    if (myself.configEpoch !== 0 && myself.configEpoch === greatest && !isShared) return false;
    this.setEpoch(greatest + 1);
    return true;
  }

  setEpoch(configEpoch: number, newsDelayMs = 0): void {
    const { view, gossip } = this.machine;
    view.myself.configEpoch = configEpoch;
    view.currentEpoch = Math.max(view.currentEpoch, configEpoch);
    view.touch(Urgency.Synced);
    gossip.announce(newsDelayMs);
    this.machine.log(`configEpoch set to ${configEpoch}`, newsDelayMs === 0 ? 'notice' : 'verbose');
  }

  /** ADDSLOTS, or with no owner DELSLOTS. */
  assignByHand(slots: Iterable<number>, owner: ClusterNode | undefined): void {
    const { view, gossip } = this.machine;
    for (const slot of slots) {
      view.importing.delete(slot);
      view.assign(slot, owner);
    }
    if (owner !== undefined) gossip.announce();
  }

  /** SETSLOT NODE, which ends a migration. */
  handOver(slot: number, owner: ClusterNode): void {
    const { view, gossip, role, succession, settings } = this.machine;
    const { myself } = view;
    const wasMine = view.owners[slot] === myself;
    view.assign(slot, owner);
    if (owner === myself) {
      const source = view.importing.get(slot);
      if (source !== undefined) {
        view.importing.delete(slot);
        succession.noteArrival(slot, source);
        this.bumpEpoch();
      }
      gossip.announce();
    } else if (wasMine && myself.slotCount === 0 && settings.allowsReplicaMigration) role.becomeReplicaOf(owner);
  }

  /** A master has loaded keys of these slots. Those that are not its own it takes, or marks for a tool to move. */
  accountForKeys(slots: readonly number[]): void {
    const { view } = this.machine;
    const strays = slots.filter((slot) => view.owners[slot] !== view.myself && !view.importing.has(slot));
    if (strays.length === 0) return;
    for (const slot of strays) {
      const owner = view.owners[slot];
      if (owner === undefined) view.assign(slot, view.myself);
      else view.importing.set(slot, owner);
    }
    view.touch(Urgency.Synced);
    this.machine.log(
      `I have keys in ${strays.length} slots that were not mine. The free ones are now; others are importing.`,
    );
  }

  private noteRoleChange(node: ClusterNode, link: Link | undefined): void {
    node.roleLink = link;
    node.roleSerial = ++this.machine.serial;
  }

  private hearReplica(sender: ClusterNode, master: ClusterNode | undefined, from: Header): void {
    const { view } = this.machine;
    if (master === sender) return;
    // The loser of a failover may be heard before the winner, and its slots must not be left with no owner.
    if (sender.isVoter && master !== undefined && master !== view.myself && from.configEpoch > master.configEpoch) {
      this.noteRoleChange(master, undefined);
      this.claim(master, from.configEpoch, from.slots);
    }
    view.makeReplica(sender, master);
  }

  private claim(claimant: ClusterNode, configEpoch: number, slots: SlotRanges): void {
    const { view, role, succession, settings } = this.machine;
    const { myself, myMaster } = view;
    const isOfMyShard = claimant.master === myMaster || claimant.shardId === myself.shardId;
    if (claimant.master !== undefined && slots.length > 0) succession.redirect(claimant.master, claimant);
    view.makeMaster(claimant);
    if (configEpoch < claimant.configEpoch && claimant.isVoter) return;
    if (configEpoch !== claimant.configEpoch) view.touch();
    claimant.configEpoch = configEpoch;
    const held = view.slotsOf(claimant);
    for (const slot of view.disowned)
      if (view.owners[slot] === claimant && hasSlot(slots, slot)) view.disowned.delete(slot);
    if (areSameSlots(held, slots)) return;

    for (const slot of slotsIn(subtractSlots(held, slots))) view.disowned.add(slot);
    const lost: number[] = [];
    let mustOutbid = false;
    for (const [first, last] of subtractSlots(slots, held)) {
      for (let slot = first; slot <= last; slot++) {
        if ((view.claimantOf(slot)?.configEpoch ?? -1) >= configEpoch) continue;
        // A tool is moving an importing slot, and will say when it is done. Until then it is the source's, or its heir's.
        if ((view.importing.get(slot) ?? claimant) !== claimant) continue;
        if (view.owners[slot] === myself && succession.isOvertaken(slot, claimant)) {
          mustOutbid = true;
          continue;
        }
        if (view.owners[slot] === myMaster) lost.push(slot);
        view.assign(slot, claimant);
      }
    }
    if (mustOutbid) this.bumpEpoch();
    if (lost.length === 0) return;
    const isSuccessor = isOfMyShard || lost.length === countSlots(slots);
    if (myMaster.slotCount === 0 && (isSuccessor || settings.allowsReplicaMigration))
      role.becomeReplicaOf(claimant, isOfMyShard);
    else if (myMaster === myself) {
      for (const slot of lost) view.migrating.delete(slot);
      view.touch(Urgency.Written);
      this.machine.act({ kind: 'dropKeys', slots: lost });
    }
  }

  private correct(link: Link, from: Header): void {
    const { machine } = this;
    const owner = this.newerOwnerOf(from.slots, from.configEpoch);
    if (owner === undefined || owner.id === from.id) return;
    const { id: ownerId, configEpoch } = owner;
    machine.links.send(link, {
      type: 'update',
      from: machine.header(),
      ownerId,
      configEpoch,
      slots: machine.view.slotsOf(owner),
    });
  }

  /** Two masters must not share an epoch, or neither's claim would stand. The one with the lesser id moves on. */
  private resolveCollision(other: ClusterNode): void {
    const { myself, currentEpoch } = this.machine.view;
    if (!myself.isReplica && myself.id < other.id) this.setEpoch(currentEpoch + 1, COLLISION_NEWS_MS);
  }
}
