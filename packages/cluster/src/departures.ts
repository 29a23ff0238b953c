import { slotOf } from '@cinnabar/bytes';
import { type Kernel, PubSub, type Topic } from '@cinnabar/kernel';
import type { Cluster } from './cluster.ts';
import type { Router } from './router.ts';

/** Sends away the clients that wait here for a slot that has gone: those blocked on keys, and shard subscribers. */
export class Departures {
  private readonly kernel: Kernel;
  private readonly cluster: Cluster;
  private readonly router: Router;
  private readonly channelsBySlot = new Map<number, Set<Topic>>();
  private version = 0;

  constructor(kernel: Kernel, cluster: Cluster, router: Router) {
    this.kernel = kernel;
    this.cluster = cluster;
    this.router = router;
    kernel.get(PubSub).shardChannels.changed.add((topic, isOpen) => this.index(topic, isOpen));
    // A reshard changes the view thousands of times a second, and this looks at every client.
    kernel.everyTick.add(() => this.check());
    cluster.data.demoting.add(() => this.check());
  }

  private check(): void {
    const { view } = this.cluster;
    if (this.version === view.version) return;
    this.version = view.version;
    for (const { blocked } of this.kernel.clients.connected.values()) {
      const error = blocked?.call.command.has('blocking') ? this.router.dismissalOf(blocked.call) : undefined;
      if (error === undefined) continue;
      blocked!.finish(() => {
        throw error;
      });
    }
    for (const [slot, topics] of this.channelsBySlot) {
      if (view.owners[slot] === view.myMaster || view.importing.has(slot)) continue;
      for (const topic of topics) this.kernel.get(PubSub).closeShardChannel(topic);
    }
  }

  private index(topic: Topic, isOpen: boolean): void {
    const slot = slotOf(topic.name);
    const topics = this.channelsBySlot.get(slot) ?? new Set();
    if (isOpen) topics.add(topic);
    else topics.delete(topic);
    if (topics.size > 0) this.channelsBySlot.set(slot, topics);
    else this.channelsBySlot.delete(slot);
  }
}
