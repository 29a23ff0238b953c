import { stat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { decodeUtf8 } from '@cinnabar/bytes';
import { type Config, ConfigError, parameter } from '@cinnabar/config';
import { checkModule } from './check-module.ts';
import { describeFault } from './data.ts';
import type { ModuleSource } from './loaded-module.ts';

const C_MODULE = /\.(so|dylib|dll)$/i;
/** Redis's own modules, which a redis.conf may load, and whose commands are built in here. */
export const BUILT_IN_C_MODULE = /(^|[\\/])(redisbloom|rejson|redistimeseries|redisearch)\.(so|dylib)$/i;

/** Each line's words: the module's path, then its arguments. */
export const loadmodule = parameter.custom<readonly string[][]>({
  name: 'loadmodule',
  default: [],
  fileOnly: true,
  summary: 'Loads a JavaScript module at start: its path, then its arguments.',
  parse: (words) => [words],
  combine: (earlier, later) => [...earlier, ...later],
  format: () => '',
  rewrite: (lines) => [...lines],
});

/** `words` are a path and arguments, of one byte a character. Rejects with a ConfigError. */
export async function importModule(config: Config, words: readonly string[]): Promise<ModuleSource> {
  const [given = '', ...args] = words.map(decodeUtf8);
  const path = config.resolvePath(given);
  try {
    if (C_MODULE.test(path)) throw new Error('only modules in JavaScript can be loaded, not those in C');
    // Node imports a URL only once, and the file may have been edited since it was unloaded.
    const exported: { default?: unknown } = await import(`${pathToFileURL(path)}?${(await stat(path)).mtimeMs}`);
    if (exported.default === undefined) throw new Error('it has no default export');
    return { definition: checkModule(exported.default), path, args };
  } catch (fault) {
    throw new ConfigError(`Cannot load the module ${path}: ${describeFault(fault)}`);
  }
}
