import { toValue } from '@cinnabar/test-e2e/standalone';
import type { BenchServer } from '../contender.ts';
import { digits, measure, throughput } from '../workload.ts';

const MEBIBYTE = 2 ** 20;
const VALUE = 'v'.repeat(16);

const limitedTo = (mebibytes: number, policy: string) => [
  '--maxmemory',
  `${mebibytes}mb`,
  '--maxmemory-policy',
  policy,
];

/** The same ranks for every server, drawn with a probability in inverse proportion to the rank (Zipf's law). */
function zipfRanks(range: number): () => number {
  let seed = 1;
  return () => {
    seed = (seed * 48271) % 2147483647;
    return Math.floor(range ** (seed / 2147483647));
  };
}

/** Uses the server as a cache, filling each miss, and returns the percentage of hits. */
async function readThrough({ client }: BenchServer, nextRank: () => number, reads: number): Promise<number> {
  const value = 'v'.repeat(100);
  let misses = 0;
  for (let done = 0; done < reads; done += 1000) {
    const keys = Array.from({ length: 1000 }, () => `key:${digits(nextRank())}`);
    const found = await client.pipeline(keys.map((key) => ['STRLEN', key]));
    const missing = keys.filter((_, i) => toValue(found[i]!) === 0);
    misses += missing.length;
    await client.pipeline(missing.map((key) => ['SET', key, value]));
  }
  return 100 * (1 - misses / reads);
}

function setUnderLimit(name: string, earlierValue: string) {
  const load = { range: 100_000_000, pipeline: 64 };
  return throughput({
    name,
    target: 1.5,
    args: limitedTo(64, 'allkeys-lru'),
    command: `SET key:__rand_int__ ${VALUE}`,
    ...load,
    // Every run starts on a server that is full of the earlier values.
    beforeRun: (server) => server.load({ command: `SET key:__rand_int__ ${earlierValue}`, ...load }, 2_000_000),
  });
}

function hitRate(policy: string) {
  return measure({
    name: `hit rate on Zipf, ${policy}`,
    unit: '%',
    better: 'higher',
    target: 1,
    rounds: 1,
    args: limitedTo(32, policy),
    async run(server) {
      const nextRank = zipfRanks(5_000_000);
      await readThrough(server, nextRank, 1_500_000);
      return readThrough(server, nextRank, 1_500_000);
    },
  });
}

const DRIFT_LIMIT_MEBIBYTES = 256;

export default [
  setUnderLimit('SET under allkeys-lru', VALUE),
  setUnderLimit('SET under allkeys-lru, replacing shorter values', 'shorter'),
  hitRate('allkeys-lru'),
  hitRate('allkeys-lfu'),
  measure({
    name: 'peak memory above idle, as value sizes drift',
    unit: 'x limit',
    better: 'lower',
    target: { limit: 1.15 },
    rounds: 1,
    args: limitedTo(DRIFT_LIMIT_MEBIBYTES, 'allkeys-lru'),
    async run(server) {
      const limit = DRIFT_LIMIT_MEBIBYTES * MEBIBYTE;
      const idle = await server.restingBytes();
      for (const size of [100, 700, 5000, 40_000, 300, 2000]) {
        const command = ['SET', 'key:__rand_int__', 'v'.repeat(size)];
        await server.load(
          { command, range: 1e9, pipeline: size > 2000 ? 1 : 16 },
          Math.round((1.2 * limit) / (size + 40)),
        );
      }
      return (server.process.memoryBytes('VmHWM') - idle) / limit;
    },
  }),
];
