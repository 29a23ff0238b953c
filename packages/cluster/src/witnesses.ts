/** How a master that was stalled asks its peers whether it still is one. */
import type { Kernel } from '@cinnabar/kernel';
import { Replication, type Testimony } from '@cinnabar/replication';
import type { Cluster } from './cluster.ts';
import type { ClusterNode } from './protocol/node.ts';

const ANSWER_TIMEOUT_MS = 500;

export function installWitnesses(kernel: Kernel, cluster: Cluster): void {
  const { view } = cluster;

  // An answer that tells of a successor makes this node a replica at once, which ends the inquiry.
  const ask = (peer: ClusterNode): Promise<Testimony> =>
    new Promise((resolve, reject) => {
      let serial = 0;
      cluster.run(({ gossip }) => (serial = gossip.ping(peer)));
      const stopListening = cluster.stepped.add(() => {
        if (peer.answeredSerial < serial) return;
        stopListening();
        cancelTimer();
        resolve(peer.doubtsMe || view.myself.isReplica ? 'undecided' : 'master');
      });
      const cancelTimer = kernel.after(ANSWER_TIMEOUT_MS, () => {
        stopListening();
        reject(new Error(`${peer} did not answer`));
      });
    });

  kernel.get(Replication).standing.clusterWitnesses = () =>
    view.nodes
      .filter(
        (node) => node !== view.myself && node.health !== 'failed' && (node.isVoter || node.master === view.myself),
      )
      .map((peer) => () => ask(peer));
}
