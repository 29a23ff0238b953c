import { createRequire } from 'node:module';

export type NodeTls = typeof import('node:tls');

/** Loading TLS costs start-up time and memory, so it waits for its first use. */
export function loadTls(): NodeTls {
  return createRequire(process.execPath)('node:tls');
}
