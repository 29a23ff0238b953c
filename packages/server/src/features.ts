import { clusterFeature, clusterModeFeature } from '@cinnabar/cluster';
import { dataFeatures } from '@cinnabar/commands';
import { Config } from '@cinnabar/config';
import { type Feature, introspectionFeature, Kernel, kernelFeature, pubSubFeature, tlsFeature } from '@cinnabar/kernel';
import { clientEvictionFeature, evictionFeature, keyspaceFeature } from '@cinnabar/keyspace';
import { moduleFeatures } from '@cinnabar/modules';
import { persistenceFeature } from '@cinnabar/persistence';
import { replicationFeature } from '@cinnabar/replication';
import { scriptingFeature } from '@cinnabar/scripting';

/** What redis-server is made of. A feature comes after those whose services it uses. */
export const serverFeatures: readonly Feature[] = [
  kernelFeature,
  tlsFeature,
  introspectionFeature,
  pubSubFeature,
  clusterModeFeature,
  keyspaceFeature,
  evictionFeature,
  clientEvictionFeature,
  ...dataFeatures,
  persistenceFeature,
  replicationFeature,
  clusterFeature,
  scriptingFeature(createScratchServer),
  ...moduleFeatures,
];

/** An empty server with default settings, on which the Lua debugger tries a script out. */
function createScratchServer({ config: model, clock }: Kernel): Kernel {
  const config = new Config(model.parameters);
  const databases = model.find('databases')!;
  void config.set(databases, model.get(databases));
  return new Kernel({ config, features: serverFeatures, clock });
}
