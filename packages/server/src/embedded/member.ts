import type { Parameter } from '@cinnabar/config';
import type { Feature, Kernel } from '@cinnabar/kernel';
import { persistenceFeature } from '@cinnabar/persistence';
import { saveData, startFrom } from './data.ts';
import { Instance } from './instance.ts';
import { MovableClock } from './movable-clock.ts';
import type { Settings, TopologyNode } from './types.ts';

/** What a process would have had on disk. */
interface Remains {
  readonly settings: ReadonlyMap<Parameter<unknown>, unknown>;
  readonly data: Buffer | undefined;
}

/** A node of a topology, which can crash and come back. */
export class Member extends Instance implements TopologyNode {
  private remains: Remains | undefined;
  private isClosed = false;

  constructor(
    private readonly features: readonly Feature[],
    private readonly settings: Settings,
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
    const { settings, remains } = this;
    const features = this.features.flatMap((each) =>
      each === persistenceFeature ? [each, startFrom(remains?.data)] : each,
    );
    const prepare = (kernel: Kernel): void => {
      // However it stops, SHUTDOWN included.
      kernel.lifecycle.stopping.add(() => this.keepRemains(kernel));
    };
    await this.start({ features, settings, overrides: remains?.settings, clock: new MovableClock(), prepare });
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
    this.remains = {
      settings: new Map(config.parameters.map((parameter) => [parameter, config.get(parameter)])),
      // Half of a script's writes must not come back.
      data: mode === 'sentinel' || dispatcher.suspension !== undefined ? undefined : saveData(kernel),
    };
  }
}
