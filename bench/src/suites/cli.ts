/** Each contender's redis-cli, always against Redis, so that only the tool differs. */
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { executable } from '@cinnabar/test-e2e/standalone';
import type { BenchServer } from '../contender.ts';
import { digits, type Workload } from '../workload.ts';

type Timer = (args: string[], inputFile?: string) => number;

/** Where this is set, every Node 20 process starts by parsing the whole file of certificates. */
const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

function runMs(file: string, args: string[], inputFile = '/dev/null'): number {
  const input = openSync(inputFile, 'r');
  const startMs = performance.now();
  const { status } = spawnSync(file, args, { env: ENV, stdio: [input, 'ignore', 'inherit'] });
  closeSync(input);
  if (status !== 0) throw new Error(`${file} ended with status ${status}`);
  return performance.now() - startMs;
}

type Round = (time: Timer) => Promise<number>;

function tool(
  description: Pick<Workload, 'name' | 'target' | 'rounds' | 'rivals'>,
  ready: (server: BenchServer, quick: boolean) => Promise<Round>,
): Workload {
  // One server for all, as two Redis processes differ by more than the tools do in a bulk load.
  let shared: { server: BenchServer; round: Round } | undefined;
  return {
    ...description,
    unit: 'ms',
    better: 'lower',
    async prepare(contender, quick) {
      const server = shared?.server ?? (await contender.start({ path: executable('redis') }));
      shared ??= { server, round: await ready(server, quick) };
      const { round } = shared;
      const cli = contender.tool('redis-cli');
      const time: Timer = (args, input) => runMs(cli, ['-p', String(server.process.port), ...args], input);
      return async () => ({ value: await round(time) });
    },
  };
}

/** Prints one large reply. */
function printing(name: string, line: string, fill: (server: BenchServer) => Promise<unknown>): Workload {
  return tool({ name, target: 1, rounds: 5 }, async (server) => {
    await fill(server);
    return async (time) => time(line.split(' '));
  });
}

const fillList = (server: BenchServer) =>
  server.repeat(1000, (i) => ['RPUSH', 'k', ...Array.from({ length: 1000 }, (_, j) => digits(i * 1000 + j))]);
const fillStream = (server: BenchServer) => server.repeat(200_000, (i) => ['XADD', 'k', '*', 'id', i, 'name', 'value']);
const fillHash = (server: BenchServer) => server.repeat(500_000, (i) => ['HSET', 'k', digits(i), 'value']);
const fillString = (bytes: number) => (server: BenchServer) =>
  server.client.call('SET', 'k', Buffer.alloc(bytes, Buffer.from(Array.from({ length: 256 }, (_, i) => i))));

export default [
  tool({ name: 'one command, beyond starting Node', target: { limit: 25 }, rounds: 21, rivals: [] }, async (server) => {
    const empty = join(server.process.dir, 'empty.cjs');
    writeFileSync(empty, '');
    return async (time) => time(['PING']) - runMs(process.execPath, [empty]);
  }),
  tool({ name: '--pipe of 5M SETs', target: 1, rounds: 3 }, async (server, quick) => {
    const file = join(server.process.dir, 'commands');
    for (let batch = 0; batch < (quick ? 10 : 50); batch++) {
      const set = (_: unknown, i: number) => `*3\r\n$3\r\nSET\r\n$12\r\n${digits(batch * 1e5 + i)}\r\n$1\r\nv\r\n`;
      writeFileSync(file, Array.from({ length: 1e5 }, set).join(''), { flag: 'a' });
    }
    return async (time) => {
      await server.client.call('FLUSHALL');
      return time(['--pipe'], file);
    };
  }),
  tool({ name: '--scan of 1M keys', target: 1, rounds: 3 }, async (server, quick) => {
    await server.repeat(quick ? 200_000 : 1_000_000, (i) => ['SET', digits(i), 'v']);
    return async (time) => time(['--scan']);
  }),
  printing('LRANGE of 1M, raw', 'LRANGE k 0 -1', fillList),
  printing('LRANGE of 1M, for a terminal', '--no-raw LRANGE k 0 -1', fillList),
  printing('LRANGE of 1M, --csv', '--csv LRANGE k 0 -1', fillList),
  printing('HGETALL of 500k, --json', '--json HGETALL k', fillHash),
  printing('XRANGE of 200k, for a terminal', '--no-raw XRANGE k - +', fillStream),
  printing('GET of 100 MB, raw', 'GET k', fillString(100e6)),
  printing('GET of 10 MB of binary, for a terminal', '--no-raw GET k', fillString(10e6)),
  tool({ name: '50k commands from standard input', target: 1, rounds: 3 }, async (server) => {
    const file = join(server.process.dir, 'commands');
    writeFileSync(file, Array.from({ length: 50_000 }, (_, i) => `SET ${digits(i)} value\n`).join(''));
    return async (time) => time([], file);
  }),
];
