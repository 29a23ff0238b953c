import { type Command, executable, run } from '@cinnabar/test-e2e/standalone';

export type Load = {
  /** A string is split at spaces. Each `__rand_int__` becomes 12 random digits below `range`, anew for each request. */
  command: string | Command;
  /** Default: 1,000,000. */
  range?: number;
  /** Default: 1. */
  pipeline?: number;
  /** Default: 50. */
  connections?: number;
  /** Valkey's also sends sequences of commands, separated by `;`, and keeps to a rate. Default: Redis's. */
  tool?: 'redis' | 'valkey';
  /** More options for redis-benchmark, such as `['-3']`. */
  options?: readonly string[];
};

export type LoadReport = { perSecond: number; p99Ms: number; p999Ms: number; maxMs: number };

/** The OS limits the length of an argument, so a longer last one goes by standard input. */
const LONGEST_ARGUMENT = 100_000;
const TIMEOUT_MS = 600_000;

export async function redisBenchmark(port: number, load: Load, requests: number): Promise<LoadReport> {
  const { command, range = 1_000_000, pipeline = 1, connections = 50, options = [], tool = 'redis' } = load;
  const words = typeof command === 'string' ? command.split(' ') : command.map(String);
  const input = words.at(-1)!.length > LONGEST_ARGUMENT ? words.pop() : undefined;
  const args = ['-p', port, '-n', requests, '-r', range, '-P', pipeline, '-c', connections, ...options];
  const { code, stdout, stderr } = await run(
    executable(tool, 'redis-benchmark'),
    [...args, ...(input ? ['-x'] : []), ...words],
    { input, timeoutMs: TIMEOUT_MS },
  );
  if (code !== 0) throw new Error(`redis-benchmark: ${stderr.trim().split('\n').at(-1)}`);
  const percentiles = [...stdout.split('Cumulative distribution')[0]!.matchAll(/^([\d.]+)% <= ([\d.]+)/gm)];
  const latencyMs = (percent: number) => Number(percentiles.find((line) => Number(line[1]) >= percent)![2]);
  const perSecond = Number.parseFloat(/throughput summary: (\S+)/.exec(stdout)![1]!) || 0;
  return { perSecond, p99Ms: latencyMs(99), p999Ms: latencyMs(99.9), maxMs: latencyMs(100) };
}
