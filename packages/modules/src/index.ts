import { type Config, ConfigError } from '@cinnabar/config';
import type { Feature, Kernel } from '@cinnabar/kernel';
import type { Module } from './api/index.ts';
import { bloomModule } from './bloom/index.ts';
import { checkModule } from './host/check-module.ts';
import type { ModuleSource } from './host/loaded-module.ts';
import { describeModules, moduleCommands } from './host/module-commands.ts';
import { BUILT_IN_C_MODULE, importModule, loadmodule } from './host/module-files.ts';
import { commandNamesOf, declarationsOf, Modules } from './host/modules.ts';
import { jsonModule } from './json/index.ts';
import { searchModule } from './search/index.ts';
import { timeSeriesModule } from './time-series/index.ts';

const BUILT_IN: readonly Module<unknown>[] = [bloomModule, jsonModule, timeSeriesModule, searchModule];

function install(kernel: Kernel): void {
  const { config, info } = kernel;
  kernel.provide(new Modules(kernel));
  kernel.describeModules = () => describeModules(kernel);
  info.add('Modules', () => ({
    module: describeModules(kernel).map(
      ({ name, ver }) => `name=${name},ver=${ver},api=1,filters=0,usedby=[],using=[],options=[]`,
    ),
  }));
  // CONFIG REWRITE keeps what MODULE LOAD and UNLOAD have done.
  config.derive(loadmodule, () => describeModules(kernel).flatMap(({ path, args }) => (path ? [[path, ...args]] : [])));
}

function featureOf(source: ModuleSource): Feature {
  return { commands: declarationsOf(source.definition), install: (kernel) => kernel.get(Modules).add(source) };
}

const hostFeature: Feature = { commands: moduleCommands, parameters: [loadmodule], install };

/** Needs persistence to be installed first, to save modules' values. */
export const moduleFeatures: readonly Feature[] = [
  hostFeature,
  ...BUILT_IN.map((definition) => featureOf({ definition })),
];

/** Whether any module is still building what its catalogue describes, such as an index. */
export function areModulesBuilding(kernel: Kernel): boolean {
  return [...kernel.get(Modules).loaded.values()].some(({ isBuilding }) => isBuilding);
}

/**
 * Adds to `features` the modules that `loadmodule` names, and then `given`. They are part of the server from its start,
 * so ACL rules may name their commands, and snapshots may hold their values. Rejects with a ConfigError.
 */
export async function withModules(
  features: readonly Feature[],
  config: Config,
  given: readonly Module<unknown>[] = [],
): Promise<readonly Feature[]> {
  if (!features.includes(hostFeature)) return features;
  const sources: ModuleSource[] = [];
  for (const words of config.get(loadmodule)) {
    if (!BUILT_IN_C_MODULE.test(words[0] ?? '')) sources.push(await importModule(config, words));
    else if (words.length > 1) throw new ConfigError(`${words[0]} is built in, and takes no arguments`);
  }
  sources.push(...given.map((module) => ({ definition: checkModule(module) })));
  const names = features.flatMap(({ commands = [] }) => commands.map(({ name }) => name));
  for (const name of sources.flatMap(({ definition }) => commandNamesOf(definition))) {
    if (names.includes(name)) throw new ConfigError(`There is already a command named '${name}'`);
    names.push(name);
  }
  return [...features, ...sources.map(featureOf)];
}
