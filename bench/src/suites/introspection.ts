/** What clients send when they connect, and what monitoring polls. */
import { throughput } from '../workload.ts';

const COMMON = { target: 0.8, connections: 10, pipeline: 4 };

export default [
  throughput({ ...COMMON, name: 'HELLO', command: 'HELLO 2' }),
  throughput({ ...COMMON, name: 'INFO', command: 'INFO' }),
  throughput({ ...COMMON, name: 'COMMAND DOCS', command: 'COMMAND DOCS', connections: 1, pipeline: 1 }),
];
