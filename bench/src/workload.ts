/**
 * The three kinds of workload. Each file in suites/ exports a list of them by default, and is found by being there.
 */
import type { Argument } from '@cinnabar/test-e2e/standalone';
import type { BenchServer, Contender } from './contender.ts';
import type { Load } from './redis-benchmark.ts';

export type Sample = { value: number; perSecond?: number; p99Ms?: number };

/** A number is the least ratio to the better peer; `limit` is a bound in the workload's own unit. */
export type Target = number | { limit: number };

export type Workload = {
  name: string;
  unit: string;
  better: 'lower' | 'higher';
  target: Target;
  rounds: number;
  /** For what is not a server: the names of those that it is compared with, in place of Redis and Valkey. */
  rivals?: readonly string[];
  /** Readies one contender, and returns the function that measures one round on it. */
  prepare(contender: Contender, quick: boolean): Promise<() => Promise<Sample>>;
  /** Lets go of what its contenders shared, once all are measured. */
  release?(): void;
};

type Common = {
  name: string;
  target: Target;
  /** Arguments for the server. */
  args?: readonly Argument[];
};

/** The 12 digits that redis-benchmark puts in place of `__rand_int__`, for filling what it will ask for. */
export function digits(i: number): string {
  return String(i).padStart(12, '0');
}

type Throughput = Common &
  Load & {
    /** In place of a fresh server with `args`. */
    start?(contender: Contender): Promise<BenchServer>;
    /** For a sequence of commands: how many it has. */
    commandsASend?: number;
    fill?(server: BenchServer): Promise<unknown>;
    /** Unmeasured, before each run of `requests` commands: for restocking what they use up, or clearing what they add. */
    beforeRun?(server: BenchServer, requests: number): Promise<unknown>;
    /** Unmeasured, after each run: rejects if the server has not done all the work. */
    check?(server: BenchServer): Promise<unknown>;
  };

const WARM_UP_SECONDS = { quick: 0.6, full: 0.8 };
/** The JIT goes by counts of calls, so a slow workload warms up for longer: until this many, or five times the time. */
const WARM_UP_REQUESTS = 60_000;
/** Likewise while its other threads, which compile, take more than this share of its time. */
const WARM_BACKGROUND_SHARE = 0.03;
const ROUND_SECONDS = { quick: 0.1, full: 0.3 };

/** Server CPU for each command, under load from redis-benchmark. */
export function throughput(spec: Throughput): Workload {
  const inFlight = (spec.connections ?? 50) * (spec.pipeline ?? 1) * (spec.commandsASend ?? 1);

  async function prepare(contender: Contender, quick: boolean) {
    const server = await (spec.start?.(contender) ?? contender.start({ args: spec.args }));
    await spec.fill?.(server);

    async function sample(requests: number): Promise<Sample> {
      await spec.beforeRun?.(server, requests);
      let report = { perSecond: 0, p99Ms: 0 };
      const cpuNs = await server.cpuNs(async () => {
        report = await server.load(spec, requests);
      });
      await spec.check?.(server);
      return { value: cpuNs / requests, perSecond: report.perSecond, p99Ms: report.p99Ms };
    }

    // Growing runs warm up the JIT, and find the rate. Whole pipelines on every connection make the count exact.
    const mode = quick ? 'quick' : 'full';
    const requestsIn = (seconds: number, perSecond: number) => inFlight * Math.ceil((seconds * perSecond) / inFlight);
    let requests = 2 * inFlight;
    let perSecond = 0;
    for (let sent = 0, spentSeconds = 0, isWarm = false; !isWarm; ) {
      const backgroundNs = server.backgroundCpuNs();
      const { value, perSecond: rate } = await sample(requests);
      const isCompiling = server.backgroundCpuNs() - backgroundNs > value * requests * WARM_BACKGROUND_SHARE;
      // redis-benchmark's clock counts milliseconds, so the shortest runs report a rate of 0.
      perSecond = Math.min(rate || Infinity, 1000 * requests);
      sent += requests;
      spentSeconds += requests / perSecond;
      isWarm = spentSeconds >= WARM_UP_SECONDS[mode] * (isCompiling || sent < WARM_UP_REQUESTS ? 5 : 1);
      requests = requestsIn(WARM_UP_SECONDS[mode] / 2, perSecond);
    }
    return () => sample(requestsIn(ROUND_SECONDS[mode], perSecond));
  }

  return { name: spec.name, unit: 'ns', better: 'lower', target: spec.target, rounds: 5, prepare };
}

type Measure = Common & {
  unit: string;
  better: 'lower' | 'higher';
  /** Default: 3. */
  rounds?: number;
  /** Gets a fresh server for each round. `contender.start` gives more of the same kind. */
  run(server: BenchServer, context: { contender: Contender; quick: boolean }): Promise<number>;
};

/** Any number that can be had from a running server. */
export function measure({ args, run, rounds = 3, ...description }: Measure): Workload {
  return {
    ...description,
    rounds,
    prepare: async (contender, quick) => async () => {
      try {
        return { value: await run(await contender.start({ args }), { contender, quick }) };
      } finally {
        await contender.stopAll();
      }
    },
  };
}

type Memory = Common & {
  /** How many keys or elements to store. */
  count: number;
  fill(server: BenchServer, count: number): Promise<unknown>;
};

/** The growth of resident memory for each key or element stored, on a server that has already stored some. */
export function memory({ count, fill, ...common }: Memory): Workload {
  return measure({
    ...common,
    unit: 'bytes',
    better: 'lower',
    rounds: 1,
    async run(server) {
      // V8's compiled code and young heap take about 11 MB once, whatever is stored. Another database pays for that.
      await server.client.call('SELECT', 1);
      await fill(server, Math.min(count / 4, 250_000));
      await server.client.call('SELECT', 0);
      const before = await server.restingBytes();
      await fill(server, count);
      return ((await server.restingBytes()) - before) / count;
    },
  });
}
