import { equal } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchServer } from '../contender.ts';
import { digits, measure, throughput, type Workload } from '../workload.ts';

const VALUE = 'v'.repeat(16);
const SET = ['SET', 'key:__rand_int__', VALUE];
const POLL_MS = 5;

const countFor = (quick: boolean): number => (quick ? 1_000_000 : 5_000_000);

/** The keys that redis-benchmark will ask for, a hundred a command. */
function fillKeys(server: BenchServer, count: number): Promise<void> {
  const pairs = (batch: number) => Array.from({ length: 100 }, (_, i) => [`key:${digits(batch * 100 + i)}`, VALUE]);
  return server.repeat(count / 100, (batch) => ['MSET', ...pairs(batch).flat()]);
}

/** Lists, sets, hashes and sorted sets of `count` elements in all: half in values of 20, half in values of 1000. */
async function fillCollections(server: BenchServer, count: number): Promise<void> {
  for (const size of [20, 1000]) {
    await server.repeat(count / 2 / size, (n) => {
      const members = Array.from({ length: size }, (_, i) => `member:${n * size + i}`);
      const command = ['RPUSH', 'SADD', 'HSET', 'ZADD'][n % 4]!;
      return [command, `${size}:${n}`, ...(n % 4 < 2 ? members : members.flatMap((member, i) => [i, member]))];
    });
  }
}

function fillSortedSet(server: BenchServer, count: number): Promise<void> {
  const pairs = (batch: number) => Array.from({ length: 100 }, (_, i) => [i, `member:${digits(batch * 100 + i)}`]);
  return server.repeat(count / 100, (batch) => ['ZADD', 'zset', ...pairs(batch).flat()]);
}

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

function saveAndLoad(data: string, fill: typeof fillKeys) {
  const common = { unit: 'ms', better: 'lower', rounds: 1 } as const;
  return [
    measure({
      ...common,
      name: `SAVE ${data}`,
      target: 1,
      async run(server, { quick }) {
        await fill(server, countFor(quick));
        return timeMs(() => server.client.call('SAVE'));
      },
    }),
    measure({
      ...common,
      name: `start with ${data}`,
      target: 2,
      async run(server, { quick }) {
        await fill(server, countFor(quick));
        await server.client.call('SAVE');
        const keyCount = await server.client.call('DBSIZE');
        await server.process.kill();
        const ms = await timeMs(() => server.process.start());
        equal(await (await server.process.connect()).call('DBSIZE'), keyCount);
        return ms;
      },
    }),
  ];
}

/** The memory of a server and its forked children, with each shared page counted once. */
function proportionalBytes(pid: number): number {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
    const own = 1024 * Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0);
    return children.reduce((sum, child) => sum + proportionalBytes(child), own);
  } catch {
    // A child may end while it is being read.
    return 0;
  }
}

/** Runs BGSAVE under random writes. One connection makes the slowest reply the longest pause. */
async function saveUnderWrites(
  server: BenchServer,
  command: string[],
  range: number,
  onPoll = () => {},
): Promise<number> {
  const load = { command, range, connections: 1, pipeline: 100 };
  await server.load(load, 200_000);
  let isSaving = true;
  let longestMs = 0;
  const writing = (async () => {
    while (isSaving) longestMs = Math.max(longestMs, (await server.load(load, 300_000)).maxMs);
  })();
  try {
    await sleep(4 * POLL_MS);
    await server.client.call('BGSAVE');
    while ((await server.client.info('persistence')).rdb_bgsave_in_progress === '1') {
      onPoll();
      await sleep(10 * POLL_MS);
    }
  } finally {
    isSaving = false;
    await writing;
  }
  equal((await server.client.info('persistence')).rdb_last_bgsave_status, 'ok');
  return longestMs;
}

function longestPause(data: string, fill: typeof fillKeys, command: string[]) {
  return measure({
    name: `longest pause in BGSAVE of ${data} under writes`,
    unit: 'ms',
    better: 'lower',
    target: { limit: 10 },
    rounds: 1,
    async run(server, { quick }) {
      await fill(server, countFor(quick));
      return saveUnderWrites(server, command, countFor(quick));
    },
  });
}

/** A disk's speed drifts from second to second, so the servers take many short turns. */
const syncedWrites: Workload = {
  name: 'SET from 50 clients, AOF always',
  unit: 'a second',
  better: 'higher',
  target: 1,
  rounds: 15,
  async prepare(contender) {
    const server = await contender.start({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] });
    await server.load({ command: SET }, 60_000);
    return async () => ({ value: (await server.load({ command: SET }, 10_000)).perSecond });
  },
};

/** With --quick, the counts of 5M are 1M. */
export default [
  ...saveAndLoad('5M keys', fillKeys),
  ...saveAndLoad('5M elements in collections', fillCollections),
  longestPause('5M keys', fillKeys, SET),
  longestPause('a sorted set of 5M', fillSortedSet, ['ZINCRBY', 'zset', '1', 'member:__rand_int__']),
  measure({
    name: 'memory added by BGSAVE of 5M keys under writes',
    unit: '%',
    better: 'lower',
    target: { limit: 10 },
    rounds: 1,
    async run(server, { quick }) {
      await fillKeys(server, countFor(quick));
      const before = proportionalBytes(server.process.pid);
      let peak = before;
      await saveUnderWrites(
        server,
        SET,
        countFor(quick),
        () => (peak = Math.max(peak, proportionalBytes(server.process.pid))),
      );
      return (100 * (peak - before)) / before;
    },
  }),
  throughput({
    name: 'SET pipeline 64, AOF everysec',
    target: 1.5,
    // A peer rewrites in a child, whose time would not be counted.
    args: ['--appendonly', 'yes', '--auto-aof-rewrite-percentage', 0],
    command: SET,
    pipeline: 64,
    fill: (server) => fillKeys(server, 1_000_000),
  }),
  syncedWrites,
];
