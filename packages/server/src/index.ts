export { assemble, readConfig } from './assemble.ts';
export { runProcess } from './process/run.ts';
