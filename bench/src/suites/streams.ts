import type { BenchServer } from '../contender.ts';
import { digits, memory, throughput } from '../workload.ts';

const ENTRIES = 1_000_000;
const PAIRS = ['sensor', 'sensor:0000001234', 'reading', '2178'];
const ADD = `* ${PAIRS.join(' ')}`;

function fillStream(server: BenchServer, count: number): Promise<void> {
  return server.repeat(count, (i) => ['XADD', 'stream', `${i + 1}-0`, ...PAIRS]);
}

/** The server takes the leading zeros of `__rand_int__` in an ID. */
const RANDOM_ID = '__rand_int__';

function readGroup(name: string, count: number, pipeline: number) {
  return throughput({
    name,
    target: 1,
    pipeline,
    command: `XREADGROUP GROUP group consumer COUNT ${count} STREAMS stream >`,
    async beforeRun(server, requests) {
      const stocked = Number(await server.client.call('XLEN', 'stream'));
      await server.repeat(Math.max(0, requests * count - stocked), () => ['XADD', 'stream', '*', ...PAIRS]);
      await server.client.call('XGROUP', 'DESTROY', 'stream', 'group');
      await server.client.call('XGROUP', 'CREATE', 'stream', 'group', '0');
    },
  });
}

const onLarge = { range: ENTRIES, fill: (server: BenchServer) => fillStream(server, ENTRIES) };

export default [
  throughput({
    name: 'XADD, small streams',
    target: 1.5,
    pipeline: 64,
    range: 10_000,
    command: `XADD stream:__rand_int__ ${ADD}`,
    async beforeRun(server) {
      await server.client.call('FLUSHALL');
      await server.repeat(10_000, (i) => ['XADD', `stream:${digits(i)}`, '*', ...PAIRS]);
    },
  }),
  throughput({ ...onLarge, name: 'XADD, 1M entries', target: 1.5, pipeline: 64, command: `XADD stream ${ADD}` }),
  throughput({ name: 'XADD with MAXLEN', target: 1.5, pipeline: 64, command: `XADD stream MAXLEN 1000 ${ADD}` }),
  throughput({
    ...onLarge,
    name: 'XRANGE of 10',
    target: 1,
    pipeline: 16,
    command: `XRANGE stream ${RANDOM_ID} + COUNT 10`,
  }),
  readGroup('XREADGROUP of 1', 1, 16),
  readGroup('XREADGROUP of 100', 100, 1),

  memory({ name: 'memory an entry, stream of 1M', target: 1, count: ENTRIES, fill: fillStream }),
  memory({
    name: 'memory an entry, stream of 1M all pending',
    target: 1,
    count: ENTRIES,
    async fill(server, count) {
      await fillStream(server, count);
      await server.client.call('XGROUP', 'CREATE', 'stream', 'group', '0');
      for (let read = 0; read < count; read += 1000) {
        await server.client.call('XREADGROUP', 'GROUP', 'group', 'consumer', 'COUNT', 1000, 'STREAMS', 'stream', '>');
      }
    },
  }),
];
