import { isDeepStrictEqual } from 'node:util';
import type { Config } from '@cinnabar/config';
import { inertParameters } from './inert.ts';

/** Calls `warn` whenever an inert setting is given a value other than its default, so that none is ignored in silence. */
export function reportIgnoredSettings(config: Config, warn: (message: string) => void): void {
  for (const parameter of inertParameters) {
    config.watch(parameter, (value) => {
      if (isDeepStrictEqual(value, parameter.default)) return;
      warn(`The setting ${parameter.name} has no effect. ${parameter.summary}`);
    });
  }
}
