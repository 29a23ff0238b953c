import { Cluster, clusterFeature, clusterFeatureFrom } from '@cinnabar/cluster';
import type { Parameter } from '@cinnabar/config';
import type { Feature, Kernel } from '@cinnabar/kernel';
import { persistenceFeature } from '@cinnabar/persistence';
import { saveData, startFrom } from './data.ts';
import { Instance } from './instance.ts';
import { MovableClock } from './movable-clock.ts';
import type { Settings, TopologyNode, TopologyOptions } from './types.ts';

/** What a process would have had on disk. */
interface Remains {
  readonly settings: ReadonlyMap<Parameter<unknown>, unknown>;
  readonly data: Buffer | undefined;
  readonly nodesText: string | undefined;
}

/** A node of a topology, which can crash and come back. */
export class Member extends Instance implements TopologyNode {
  private remains: Remains | undefined;
  private isClosed = false;

  constructor(
    private readonly features: readonly Feature[],
    private readonly settings: Settings,
    private readonly modules?: TopologyOptions['modules'],
  ) {
    super();
  }

  get role(): TopologyNode['role'] {
    if (!this.isRunning) return 'down';
    return this.kernel.mode === 'sentinel' ? 'sentinel' : this.kernel.role;
  }

  get address(): string {
    return `${this.host}:${this.port}`;
  }

  async open(): Promise<void> {
    const { settings, modules, remains } = this;
    const features = this.features.flatMap((feature) => {
      if (feature === persistenceFeature) return [feature, startFrom(remains?.data)];
      return feature === clusterFeature ? clusterFeatureFrom(remains?.nodesText) : feature;
    });
    const prepare = (kernel: Kernel): void => {
      // However it stops, SHUTDOWN included.
      kernel.lifecycle.stopping.add(() => this.keepRemains(kernel));
    };
    await this.start({ features, modules, settings, overrides: remains?.settings, clock: new MovableClock(), prepare });
    this.remains = undefined;
  }

  /** For good, so nothing is kept. */
  override async close(): Promise<void> {
    this.isClosed = true;
    this.remains = undefined;
    await this.kill();
    await super.close();
  }

  private keepRemains(kernel: Kernel): void {
    // A failed restart leaves the earlier remains for the next try.
    if (this.isClosed || this.remains !== undefined) return;
    const { config, mode, dispatcher } = kernel;
    const settings = new Map(config.parameters.map((parameter) => [parameter, config.get(parameter)]));
    const cluster = mode === 'cluster' ? kernel.get(Cluster) : undefined;
    // In a cluster, the view says whom a node follows.
    if (cluster) settings.set(config.find('cluster-port')!, cluster.busPort).delete(config.find('replicaof')!);
    this.remains = {
      settings,
      nodesText: cluster?.nodesText,
      // Half of a script's writes must not come back.
      data: mode === 'sentinel' || dispatcher.suspension !== undefined ? undefined : saveData(kernel),
    };
  }
}
