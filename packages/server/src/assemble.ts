import { Config, type ConfigSources, loadConfig } from '@cinnabar/config';
import { type Clock, type Feature, Kernel, type Log } from '@cinnabar/kernel';
import { HeapAccount } from '@cinnabar/keyspace';
import { serverFeatures } from './features.ts';
import { logfile, loglevel } from './logging/parameters.ts';
import { reportIgnoredSettings } from './parameters/index.ts';
import { inertParameters } from './parameters/inert.ts';
import { processParameters } from './process/parameters.ts';

/** Throws a ConfigError that says what is wrong, and where. */
export function readConfig(sources: ConfigSources, features = serverFeatures): Config {
  const declared = features.flatMap((feature) => feature.parameters ?? []);
  const config = new Config([...declared, loglevel, logfile, ...processParameters, ...inertParameters]);
  const defaults = Object.assign({}, ...features.map((feature) => feature.defaults));
  loadConfig(config, { ...sources, defaults });
  return config;
}

interface Parts {
  readonly features?: readonly Feature[];
  readonly clock?: Clock;
  readonly log?: Log;
}

/** A server that is ready for `lifecycle.start`. */
export function assemble(config: Config, { features = serverFeatures, clock, log }: Parts = {}): Kernel {
  const kernel = new Kernel({ config, features, clock, log });
  // A sentinel has no keyspace, but its clients can subscribe.
  kernel.heapGuard ??= new HeapAccount(kernel);
  reportIgnoredSettings(config, (message) => kernel.log.warning(message));
  return kernel;
}
