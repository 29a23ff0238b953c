import { isDeepStrictEqual } from 'node:util';
import type { Config, Parameter } from '@cinnabar/config';
import { inertParameters } from './inert.ts';
import { pendingParameters } from './pending/index.ts';

/** The settings that Redis knows and that no feature here acts on. */
export const ignoredParameters: readonly Parameter<unknown>[] = [...inertParameters, ...pendingParameters];

/** Calls `warn` whenever one of them is given a value other than its default, so that none is ignored in silence. */
export function reportIgnoredSettings(config: Config, warn: (message: string) => void): void {
  const report = (parameter: Parameter<unknown>, reason: string) =>
    config.watch(parameter, (value) => {
      if (!isDeepStrictEqual(value, parameter.default)) warn(`The setting ${parameter.name} has no effect. ${reason}`);
    });
  for (const parameter of inertParameters) report(parameter, parameter.summary);
  for (const parameter of pendingParameters) report(parameter, 'This version lacks its feature.');
}
