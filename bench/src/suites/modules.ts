/** The peers have no modules, so each command is judged against this server's own pipelined SET. */
import type { BenchServer } from '../contender.ts';
import { measure } from '../workload.ts';

const REQUESTS = { quick: 320_000, full: 3_200_000 };
const DOCUMENTS = { quick: 80_000, full: 500_000 };
const VOCABULARY = 50_000;
const WORDS_A_DOCUMENT = 100;
const QUERIES = 301;

/** Of a second run, once the first has warmed the code up. */
async function cpuNsOf(server: BenchServer, command: string, requests: number): Promise<number> {
  const run = () => server.load({ command, pipeline: 64 }, requests);
  await run();
  return server.cpuNs(run);
}

function beside(name: string, limit: number, command: string, setUp: readonly string[]) {
  return measure({
    name: `${name}, in SETs`,
    unit: 'x',
    better: 'lower',
    target: { limit },
    async run(server, { quick }) {
      const requests = REQUESTS[quick ? 'quick' : 'full'];
      await server.client.call(...setUp);
      return (
        (await cpuNsOf(server, command, requests)) / (await cpuNsOf(server, 'SET key:__rand_int__ value', requests))
      );
    },
  });
}

function jsonOf(bytes: number): string[] {
  const members = Array.from({ length: bytes / 50 }, (_, i) => [`member${i}`, { name: `name number ${i}`, count: i }]);
  return ['JSON.SET', 'doc', '$', JSON.stringify(Object.fromEntries(members))];
}

/** Words by Zipf's law, as in real text, in the same order on every run. */
function wordSource(): () => string {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return `w${Math.floor(VOCABULARY ** (state / 2 ** 32)).toString(36)}`;
  };
}

/** Returns the server's CPU time. */
async function fillIndex(server: BenchServer, count: number): Promise<number> {
  const nextWord = wordSource();
  await server.client.call('FT.CREATE', 'index', 'SCHEMA', 'text', 'TEXT');
  return server.cpuNs(() =>
    server.repeat(count, (i) => [
      'HSET',
      `doc:${i}`,
      'text',
      Array.from({ length: WORDS_A_DOCUMENT }, nextWord).join(' '),
    ]),
  );
}

export default [
  beside('BF.ADD', 2, 'BF.ADD filter __rand_int__', ['BF.RESERVE', 'filter', '0.01', '2000000']),
  beside('BF.EXISTS', 2, 'BF.EXISTS filter __rand_int__', ['BF.RESERVE', 'filter', '0.01', '2000000']),
  beside('CF.ADD', 2, 'CF.ADD filter __rand_int__:__rand_int__', ['CF.RESERVE', 'filter', '16000000']),
  ...[1000, 1_000_000].flatMap((bytes) => [
    beside(`JSON.GET of a path in ${bytes} bytes`, 5, 'JSON.GET doc $.member7.name', jsonOf(bytes)),
    beside(`JSON.SET of a path in ${bytes} bytes`, 5, 'JSON.SET doc $.member7.count 12345', jsonOf(bytes)),
  ]),
  measure({
    name: 'TS.ADD, in SETs',
    unit: 'x',
    better: 'lower',
    target: { limit: 2 },
    // redis-benchmark cannot send rising timestamps.
    async run(server, { quick }) {
      const count = REQUESTS[quick ? 'quick' : 'full'];
      const cpuNs = async (command: (i: number) => (string | number)[]): Promise<number> => {
        await server.repeat(count, command);
        return server.cpuNs(() => server.repeat(count, (i) => command(count + i)));
      };
      const adding = await cpuNs((i) => ['TS.ADD', `series:${i % 100}`, 1.8e12 + i * 10, (i % 977) / 10]);
      return adding / (await cpuNs((i) => ['SET', `key:${i % count}`, 'value']));
    },
  }),
  measure({
    name: 'indexing documents of 100 words',
    unit: '/s',
    better: 'higher',
    target: { limit: 20_000 },
    rounds: 1,
    async run(server, { quick }) {
      const count = DOCUMENTS[quick ? 'quick' : 'full'];
      return (1e9 * count) / (await fillIndex(server, count));
    },
  }),
  measure({
    name: 'median FT.SEARCH of two words',
    unit: 'ms',
    better: 'lower',
    target: { limit: 5 },
    rounds: 1,
    async run(server, { quick }) {
      await fillIndex(server, DOCUMENTS[quick ? 'quick' : 'full']);
      const nextWord = wordSource();
      const durations: number[] = [];
      while (durations.length < QUERIES) {
        const startedMs = performance.now();
        await server.client.call('FT.SEARCH', 'index', `${nextWord()} ${nextWord()}`);
        durations.push(performance.now() - startedMs);
      }
      return durations.sort((a, b) => a - b)[QUERIES >> 1]!;
    },
  }),
];
