export { assemble, readConfig } from './assemble.ts';
export { serverFeatures } from './features.ts';
export { runProcess } from './process/run.ts';
export { VERSION_LINE } from './process/version.ts';
