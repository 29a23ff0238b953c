export { Config } from './config.ts';
export { dir } from './dir.ts';
export { ConfigError, describeSystemError, WRONG_ARGUMENT_COUNT } from './errors.ts';
export { replaceFile } from './files.ts';
export { isBlankOrComment, splitLines } from './lines.ts';
export { type ConfigSources, loadConfig, readCommandLine, type Settings } from './load.ts';
export { formatMemory, INT32_MAX, parseInteger, parseMemory } from './numbers.ts';
export { type Parameter, parameter, parseChoice } from './parameter.ts';
export { rewriteConfig } from './rewrite.ts';
