import { isDeepStrictEqual } from 'node:util';
import { ConfigError, type Parameter } from '@cinnabar/config';

/**
 * Refuses any value that promises durability or security which this server would not deliver. By default that is every
 * value but the parameter's default.
 */
export function defaultOnly<T>(
  declared: Parameter<T>,
  isHarmless = (value: T) => isDeepStrictEqual(value, declared.default),
): Parameter<T> {
  return {
    ...declared,
    refine(value) {
      if (isHarmless(value)) return value;
      throw new ConfigError(`this version does not support ${declared.name}, and it is not safe to ignore`);
    },
  };
}
