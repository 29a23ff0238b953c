import { Slice, slotOf } from '@cinnabar/bytes';
import { parseInfo } from '@cinnabar/resp';
import { createCluster, FEWEST_MASTERS, planCluster, readView } from '@cinnabar/topology';
import type { Member } from './member.ts';
import { addressesOf, checkCount, EmbeddedTopology } from './topology.ts';
import type { ClusterOptions, ClusterTopology } from './types.ts';

class EmbeddedCluster extends EmbeddedTopology implements ClusterTopology {
  constructor(private readonly options: ClusterOptions) {
    super(options);
  }

  get addresses(): ClusterTopology['addresses'] {
    return addressesOf(this.nodes);
  }

  async masterOf(key: string | Uint8Array): Promise<Member> {
    const slot = slotOf(Slice.of(typeof key === 'string' ? Buffer.from(key) : key));
    const { nodes } = await readView(this.connections, this.entry().address);
    const owner = nodes.find(({ slots }) => slots.some(([first, last]) => first <= slot && slot <= last));
    if (owner === undefined) throw new Error(`No node serves slot ${slot}`);
    return this.nodeAt(owner.address);
  }

  protected entry(): Member {
    return this.firstRunning(this.nodes);
  }

  protected async form(): Promise<void> {
    const { masters = FEWEST_MASTERS, replicas = 1 } = this.options;
    const count = checkCount('masters', masters, FEWEST_MASTERS) * (1 + checkCount('replicas', replicas, 0));
    const settings = {
      'cluster-enabled': true,
      'cluster-config-file': '',
      'cluster-node-timeout': this.failureTimeoutMs,
    };
    for (let i = 0; i < count; i++) await this.startServer(settings);
    const addresses = this.nodes.map(({ address }) => address);
    await createCluster(this.connections, planCluster(addresses, replicas));
  }

  protected async isSettled(): Promise<boolean> {
    this.entry();
    const verdicts = this.nodes.filter(({ isRunning }) => isRunning).map((node) => this.isInStep(node));
    return (await Promise.all(verdicts)).every(Boolean);
  }

  /** Whether the node serves, follows a running master if it is a replica, and sees the others as they are. */
  private async isInStep(node: Member): Promise<boolean> {
    const { connections } = this;
    const { myself, nodes } = await readView(connections, node.address);
    const seesTruly = nodes.every(({ address, flags, slots }) => {
      const { role } = this.nodeAt(address);
      if (role === 'down') return slots.length === 0;
      return flags.includes(role === 'master' ? 'master' : 'slave') && !flags.some((flag) => flag.startsWith('fail'));
    });
    const { cluster_state: state } = parseInfo(String(await connections.call(node.address, 'CLUSTER', 'INFO')));
    const master = nodes.find(({ id }) => id === myself.masterId);
    return seesTruly && state === 'ok' && (master === undefined || (await this.followedBy(node)) === master.address);
  }
}

/** Starts the nodes of a cluster in this process, and resolves once they could survive a failure. */
export async function startCluster(options: ClusterOptions = {}): Promise<ClusterTopology> {
  return new EmbeddedCluster(options).open();
}
