/** What `import ... from 'cinnabar'` gives. */
export { startServer } from './embedded/server.ts';
export type * from './embedded/types.ts';
