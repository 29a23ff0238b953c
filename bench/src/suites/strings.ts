import type { BenchServer } from '../contender.ts';
import { digits, measure, memory, throughput } from '../workload.ts';

const KEYS = 1_000_000;
const KEY = 'key:__rand_int__';
const VALUE = 'v'.repeat(16);
const MB = 1_000_000;

/** The keys that redis-benchmark will ask for, 16 bytes each. */
function fillKeys(server: BenchServer, count: number, value = VALUE): Promise<void> {
  return server.repeat(count, (i) => ['SET', `key:${digits(i)}`, value]);
}

function setAndGet(shape: string, target: number, { pipeline = 1, range = KEYS, value = VALUE }) {
  const common = { target, pipeline, range, fill: (server: BenchServer) => fillKeys(server, range, value) };
  return [
    throughput({ ...common, name: `SET ${shape}`, command: ['SET', KEY, value] }),
    throughput({ ...common, name: `GET ${shape}`, command: ['GET', KEY] }),
  ];
}

function pipelined(name: string, command: string, { pipeline = 64, value = VALUE } = {}) {
  return throughput({ name, command, pipeline, target: 1.5, fill: (server) => fillKeys(server, KEYS, value) });
}

export default [
  ...setAndGet('pipeline 64', 2, { pipeline: 64 }),
  ...setAndGet('pipeline 16', 1.3, { pipeline: 16 }),
  ...setAndGet('no pipeline', 1, {}),
  ...setAndGet('4 kB', 1, { range: 50_000, value: 'v'.repeat(4096) }),
  ...setAndGet('1 MB', 1, { range: 200, value: 'v'.repeat(MB) }),
  pipelined('INCR', `INCR ${KEY}`, { value: '1000000' }),
  pipelined('SET with EX', `SET ${KEY} ${VALUE} EX 1000`),
  pipelined('MGET of 10', `MGET${` ${KEY}`.repeat(10)}`, { pipeline: 16 }),
  pipelined('MSET of 10', `MSET${` ${KEY} ${VALUE}`.repeat(10)}`, { pipeline: 16 }),

  memory({ name: 'memory a key, 5M keys', target: 1 / 0.9, count: 5_000_000, fill: fillKeys }),
  measure({
    name: 'longest pause, growing to 20M keys (2M with --quick)',
    unit: 'ms',
    better: 'lower',
    target: { limit: 10 },
    rounds: 1,
    async run(server, { quick }) {
      // With one connection, the slowest reply is the longest pause. A range this wide repeats half a percent of the keys.
      const load = { command: ['SET', KEY, VALUE], range: 2_000_000_000, connections: 1, pipeline: 100 };
      await server.load({ ...load, range: 1000 }, 200_000);
      return (await server.load(load, quick ? 2_000_000 : 20_100_000)).maxMs;
    },
  }),
  measure({
    name: 'memory kept after FLUSHALL of 2M keys',
    unit: 'MB',
    better: 'lower',
    // The keys take over 100 MB; what stays should be little more than compiled code.
    target: { limit: 20 },
    rounds: 1,
    async run(server) {
      const idle = await server.restingBytes();
      await fillKeys(server, 2_000_000);
      await server.client.call('FLUSHALL');
      return ((await server.restingBytes(2000)) - idle) / MB;
    },
  }),
  measure({
    name: 'idle memory',
    unit: 'MB',
    better: 'lower',
    target: { limit: 60 },
    rounds: 1,
    run: async (server) => (await server.restingBytes()) / MB,
  }),
  measure({
    name: 'start to first PONG',
    unit: 'ms',
    better: 'lower',
    target: { limit: 150 },
    rounds: 7,
    async run({ process }) {
      await process.kill();
      const startMs = performance.now();
      await process.start();
      return performance.now() - startMs;
    },
  }),
];
