export { assemble, readConfig } from './assemble.ts';
