import { SLOT_COUNT } from '@cinnabar/bytes';
import type { Machine } from './machine.ts';
import type { ClusterNode } from './node.ts';

/** A master that comes back may have been replaced, and gives the others this long to say so before it serves. */
const RESTART_WAIT_MS = 2000;
const SHORTEST_REJOIN_WAIT_MS = 500;
const LONGEST_REJOIN_WAIT_MS = 5000;

interface Census {
  readonly version: number;
  readonly voters: number;
  reachableVoters: number;
  /** By the health of their owners. */
  readonly slots: Record<ClusterNode['health'], number>;
}

/** Whether this node may serve: it must reach most of the voters, and by default every slot must have a live owner. */
export class Availability {
  isUp = false;
  private readonly machine: Machine;
  private cached: Census | undefined;
  private waitUntilMs = Infinity;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** The node has loaded its data, and can be reached. */
  start(): void {
    const { view, nowMs } = this.machine;
    this.waitUntilMs = view.myself.isVoter && view.nodes.length > 1 ? nowMs + RESTART_WAIT_MS : 0;
  }

  get census(): Census {
    const { version, unreachable, voterCount, assignedCount } = this.machine.view;
    if (this.cached?.version === version) return this.cached;
    const census: Census = {
      version,
      voters: voterCount,
      reachableVoters: voterCount,
      slots: { ok: assignedCount, suspected: 0, failed: 0 },
    };
    for (const node of unreachable) {
      if (node.isVoter) census.reachableVoters--;
      census.slots.ok -= node.slotCount;
      census.slots[node.health] += node.slotCount;
    }
    this.cached = census;
    return census;
  }

  get quorum(): number {
    return Math.floor(this.census.voters / 2) + 1;
  }

  update(): void {
    const { machine } = this;
    const { view, settings, nowMs } = machine;
    const { reachableVoters, slots } = this.census;
    const hasMajority = reachableVoters >= this.quorum;
    if (!view.myself.isVoter) this.waitUntilMs = 0;
    else if (!hasMajority) {
      this.waitUntilMs =
        nowMs + Math.min(Math.max(settings.nodeTimeoutMs, SHORTEST_REJOIN_WAIT_MS), LONGEST_REJOIN_WAIT_MS);
    }
    const isCovered = !settings.requiresFullCoverage || slots.ok + slots.suspected === SLOT_COUNT;
    const isUp = hasMajority && isCovered && machine.hasReached(this.waitUntilMs);
    if (isUp === this.isUp) return;
    this.isUp = isUp;
    view.version++;
    machine.log(`Cluster state changed: ${isUp ? 'ok' : 'fail'}`, isUp ? 'notice' : 'warning');
  }
}
