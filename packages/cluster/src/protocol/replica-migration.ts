import type { Machine } from './machine.ts';
import type { ClusterNode } from './node.ts';

/** After a failover, the new master's replicas need time to show up as its own. */
const ORPHANED_FOR_MS = 5000;

function workingReplicasOf({ replicas }: ClusterNode): ClusterNode[] {
  return replicas.filter(({ health }) => health === 'ok');
}

/** Moves a spare replica to a master that has lost all of its own. Every replica picks the same one, with no vote. */
export class ReplicaMigration {
  private readonly machine: Machine;
  private orphanedMs = new Map<ClusterNode, number>();

  constructor(machine: Machine) {
    this.machine = machine;
  }

  tick(): void {
    const { view, settings, availability, role, nowMs } = this.machine;
    const { myself, myMaster } = view;
    const mine = workingReplicasOf(myMaster).length;
    const isSpare = myself.isReplica && mine > Math.max(1, settings.migrationBarrier);
    if (!isSpare || !settings.allowsReplicaMigration || !availability.isUp) return this.orphanedMs.clear();

    const masters = view.nodes.filter(({ isReplica, health }) => !isReplica && health !== 'failed');
    const orphans = masters.filter(
      (node) => node.isVoter && node.wantsReplicas && node.replicas.every(({ health }) => health === 'failed'),
    );
    this.orphanedMs = new Map(orphans.map((node) => [node, this.orphanedMs.get(node) ?? nowMs]));
    const target = orphans.find((node) => nowMs - this.orphanedMs.get(node)! > ORPHANED_FOR_MS);
    if (target === undefined) return;
    // The one to move has the least id among the replicas of the masters that have most.
    const goesBeforeMe = (replicas: ClusterNode[]): boolean =>
      replicas.length > mine || (replicas.length === mine && replicas.some(({ id }) => id < myself.id));
    if (masters.map(workingReplicasOf).some(goesBeforeMe)) return;
    this.machine.log(`Migrating to orphaned master ${target}`);
    role.becomeReplicaOf(target);
  }
}
