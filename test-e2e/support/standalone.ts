// The part of the harness that works outside vitest, for benchmarks and long runs.

export { freePort } from '@cinnabar/topology/ports';
export { issueCertificate } from './certificates.ts';
export { type Argument, Client, type Command, encode } from './client.ts';
export { eventually } from './eventually.ts';
export { executable, projectRoot } from './executables.ts';
export { type Reply, toValue, toWire, type Value } from './reply.ts';
export { run } from './run.ts';
export { type LaunchOptions, ServerProcess } from './server-process.ts';
