import type { Feature } from '@cinnabar/kernel';
import { databases } from '@cinnabar/keyspace';
import { Cluster } from './cluster.ts';
import { connectionCommands } from './commands/connection.ts';
import { debugCommands } from './commands/debug.ts';
import { keyCommands } from './commands/keys.ts';
import { nodeCommands } from './commands/nodes.ts';
import { reportCommands } from './commands/reports.ts';
import { slotCommands } from './commands/slots.ts';
import { Departures } from './departures.ts';
import { clusterEnabled, clusterParameters } from './parameters.ts';
import { Router } from './router.ts';
import { SlotRelay } from './slot-relay.ts';
import { installWitnesses } from './witnesses.ts';

export { Cluster };

/** It comes before the keyspace, which is made differently in a cluster, and before the data is loaded. */
export const clusterModeFeature: Feature = {
  parameters: clusterParameters,
  install(kernel) {
    if (!kernel.config.get(clusterEnabled)) return;
    kernel.mode = 'cluster';
    void kernel.config.set(databases, 1);
    kernel.lifecycle.starting.add(() => kernel.get(Cluster).open());
  },
};

/** With `nodesText`, an embedded node that has no file starts from what it knew before. */
export function clusterFeatureFrom(nodesText: string | undefined): Feature {
  return {
    commands: [
      ...connectionCommands,
      ...reportCommands,
      ...nodeCommands,
      ...slotCommands,
      ...keyCommands,
      ...debugCommands,
    ],
    install(kernel) {
      const cluster = kernel.mode === 'cluster' ? kernel.provide(new Cluster(kernel, nodesText)) : undefined;
      kernel.info.add('Clients', () => ({ cluster_connections: cluster?.bus.linkCount ?? 0 }));
      kernel.info.add('Memory', () => ({ mem_cluster_links: cluster?.bus.bufferBytes ?? 0 }));
      if (cluster === undefined) return;
      kernel.provide(new Departures(kernel, cluster, kernel.provide(new Router(kernel, cluster))));
      kernel.provide(new SlotRelay(kernel, cluster.view));
      installWitnesses(kernel, cluster);
    },
  };
}

/** It comes after replication. */
export const clusterFeature = clusterFeatureFrom(undefined);
