/** Traffic of other shapes than the string suite's, on a server that has run every command. */
import { freePort, issueCertificate } from '@cinnabar/test-e2e/standalone';
import { SeasonedServer } from '../commands/seasoned-server.ts';
import type { BenchServer, Contender } from '../contender.ts';
import type { Load } from '../redis-benchmark.ts';
import { digits, throughput, type Workload } from '../workload.ts';

const LEAST_RATIO = 0.8;
const DATABASE = 5;
const IN_DATABASE = ['--dbnum', String(DATABASE)];

async function seasoned(contender: Contender): Promise<BenchServer> {
  const { server } = await contender.keep(SeasonedServer.start);
  await server.client.call('SELECT', DATABASE);
  await server.client.call('FLUSHDB', 'SYNC');
  return server;
}

type Shape = { keyBytes?: number; valueBytes?: number; range?: number; pipeline?: number; options?: string[] };

function setAndGet(
  name: string,
  { keyBytes = 20, valueBytes = 30, range = 200_000, pipeline = 32, options = [] }: Shape,
) {
  const prefix = 'tenant:eu-west:session:'.repeat(20).slice(0, keyBytes - digits(0).length);
  const key = `${prefix}__rand_int__`;
  const value = 'v'.repeat(valueBytes);
  const fill = (server: BenchServer) => server.repeat(range, (i) => ['SET', prefix + digits(i), value]);
  const common = { target: LEAST_RATIO, start: seasoned, fill, range, pipeline, options: [...IN_DATABASE, ...options] };
  return [
    throughput({ ...common, name: `SET, ${name}`, command: ['SET', key, value] }),
    throughput({ ...common, name: `GET, ${name}`, command: ['GET', key] }),
  ];
}

/** Sixteen commands of an application with a cache, sessions, a queue, counters and a leaderboard. */
const MIX = [
  `SET page:__rand_int__ ${'v'.repeat(300)} EX 3`,
  '5 GET page:__rand_int__',
  'HSET session:__rand_int__ user __rand_int__ seen __rand_int__',
  '2 HGETALL session:__rand_int__',
  'EXPIRE session:__rand_int__ 600',
  'INCR hits:__rand_int__',
  'LPUSH jobs job:__rand_int__',
  'RPOP jobs',
  'ZINCRBY board 1 player:__rand_int__',
  'ZREVRANK board player:__rand_int__',
  'SADD seen __rand_int__',
].join(' ; ');
const mixed: Load = { command: MIX, tool: 'valkey', range: 100_000, options: IN_DATABASE };

const COMMANDS_A_MIX = 16;
/** Longer than the cache's keys live, so that from the first round on they expire as fast as they come. */
const STEADY_SECONDS = 4;

function tailLatency(commandsASecond: number): Workload {
  const rate = ['--rps', String(commandsASecond / COMMANDS_A_MIX)];
  const steady = { ...mixed, connections: 10, options: [...IN_DATABASE, ...rate] };
  return {
    name: `p99.9 of the mix at ${commandsASecond.toLocaleString('en')} a second`,
    unit: 'ms',
    better: 'lower',
    target: 1,
    rounds: 9,
    async prepare(contender) {
      const server = await seasoned(contender);
      const round = async () => ({ value: (await server.load(steady, commandsASecond * STEADY_SECONDS)).p999Ms });
      await server.load(mixed, 1_600_000);
      await round();
      return round;
    },
  };
}

function overTls(name: string, load: Load): Workload {
  async function start(contender: Contender): Promise<BenchServer> {
    const { cert, key } = issueCertificate('server');
    const port = await freePort();
    const args = ['--tls-port', port, '--tls-cert-file', 'cert', '--tls-key-file', 'key', '--tls-auth-clients', 'no'];
    const server = await contender.start({ args, files: { cert, key } });
    server.loadPort = port;
    return server;
  }
  const fill = (server: BenchServer) => server.repeat(100_000, (i) => ['SET', `key:${digits(i)}`, 'v'.repeat(100)]);
  return throughput({
    ...load,
    name,
    target: LEAST_RATIO,
    start,
    fill,
    range: 100_000,
    options: ['--tls', '--insecure'],
  });
}

export default [
  ...setAndGet('keys of 200 bytes', { keyBytes: 200 }),
  ...setAndGet('values of 200 bytes, RESP3', { valueBytes: 200, options: ['-3'] }),
  ...setAndGet('values of 1.5 kB', { valueBytes: 1500, range: 50_000, pipeline: 16 }),
  ...setAndGet('values of 16 kB', { valueBytes: 16_000, range: 5000, pipeline: 4 }),
  ...setAndGet('values of 64 kB', { valueBytes: 64_000, range: 2000, pipeline: 1 }),
  throughput({
    name: 'SET of keys that expire within a second',
    target: LEAST_RATIO,
    start: seasoned,
    command: 'SET brief:__rand_int__ value PX 300',
    range: 100_000_000,
    pipeline: 32,
    options: IN_DATABASE,
  }),
  throughput({
    ...mixed,
    name: 'a mix, in pipelines of 16',
    target: LEAST_RATIO,
    start: seasoned,
    commandsASend: COMMANDS_A_MIX,
  }),
  tailLatency(40_000),
  tailLatency(240_000),
  overTls('GET over TLS, no pipeline', { command: 'GET key:__rand_int__' }),
  overTls('GET over TLS, pipeline 32', { command: 'GET key:__rand_int__', pipeline: 32 }),
];
