import { Cluster, clusterFeature, clusterFeatureFrom } from '@cinnabar/cluster';
import type { Parameter } from '@cinnabar/config';
import type { Feature, Kernel } from '@cinnabar/kernel';
import { moduleFeatures } from '@cinnabar/modules';
import { persistenceFeature } from '@cinnabar/persistence';
import { saveData, startFrom } from './data.ts';
import { Instance } from './instance.ts';
import { MovableClock } from './movable-clock.ts';
import type { Settings, TopologyNode, TopologyOptions } from './types.ts';

/** What a process would have had on disk. */
interface Remains {
  readonly settings: ReadonlyMap<Parameter<unknown>, unknown>;
  readonly data: Buffer | Error | undefined;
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
    const data = remains?.data;
    if (data instanceof Error) throw new Error(`The node's data was lost when it stopped: ${data.message}`);
    const features = this.features.flatMap((feature) => {
      if (feature === persistenceFeature) return [feature, startFrom(data)];
      return feature === clusterFeature ? clusterFeatureFrom(remains?.nodesText) : feature;
    });
    // However it stops, SHUTDOWN included, and while its modules still have their state.
    const modulesAt = features.indexOf(moduleFeatures[0]!);
    features.splice(modulesAt < 0 ? features.length : modulesAt, 0, {
      install: (kernel) => void kernel.lifecycle.stopping.add(() => this.keepRemains(kernel)),
    });
    await this.start({ features, modules, settings, overrides: remains?.settings, clock: new MovableClock() });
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
