import { realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { ConfigError, describeSystemError } from './errors.ts';
import { type Parameter, parameter } from './parameter.ts';

/**
 * Redis changes the process's directory. Here one process may hold many servers, so each resolves its paths against
 * this setting instead, with `Config.resolvePath`. Every `Config` has it, as `include` depends on it.
 */
export const dir: Parameter<string> = {
  ...parameter.string({
    name: 'dir',
    default: '.',
    protected: true,
    summary: 'The directory of the data files, and the base of every relative path.',
  }),
  parse([path], current) {
    try {
      // The final separator makes the system refuse anything but a directory.
      return realpathSync.native(path ? resolve(current, path) + sep : '');
    } catch (error) {
      throw new ConfigError(describeSystemError(error));
    }
  },
  format: (path) => resolve(path),
};
