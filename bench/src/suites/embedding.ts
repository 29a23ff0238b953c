/** The library, in a fresh process each round, beside the two mocks that it replaces. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { projectRoot, run } from '@cinnabar/test-e2e/standalone';
import type { Workload } from '../workload.ts';

const LIBRARY = `await import(${JSON.stringify(pathToFileURL(join(projectRoot, 'dist/index.js')))})`;

/** Each gives `redis`, a client, and `stop`. */
const SET_UPS: Readonly<Record<string, string>> = {
  cinnabar: `
    const server = await (${LIBRARY}).startServer();
    const redis = new (await import('ioredis')).Redis(server.url);
    const stop = () => server.close();`,
  'ioredis-mock': `
    const redis = new (await import('ioredis-mock')).default();
    const stop = () => {};`,
  'js-redis-server': `
    const mock = await (await import('js-redis-server')).createRedisMock();
    const redis = new (await import('ioredis')).Redis(mock.addresses()[0]);
    const stop = () => mock.close();`,
};

/** From the first import to the end: 20 tests of 21 commands, one of them a script. */
const testFile = (contender: string): string => `
  const startMs = performance.now();
  ${SET_UPS[contender]}
  for (let test = 0; test < 20; test++) {
    await redis.flushall();
    for (let i = 0; i < 4; i++) {
      await redis.set('key' + i, 'value', 'EX', 60);
      await redis.hset('hash', 'field' + i, i);
      await redis.zadd('zset', i, 'member' + i);
      await redis.rpush('list', await redis.get('key' + i));
    }
    if ((await redis.eval("return redis.call('llen', KEYS[1])", 1, 'list')) !== 4) throw new Error('Wrong reply');
  }
  redis.disconnect();
  await stop();
  return performance.now() - startMs;`;

const WARMED_UP = `
  const { startServer } = ${LIBRARY};
  const start = async () => {
    const server = await startServer();
    await server.call('SET', 'k', 'v');
    return server;
  };
  const cycle = async (count) => {
    for (let i = 0; i < count; i++) await (await start()).close();
  };
  await cycle(100);`;

/** `body` returns the figure. */
function script(
  description: Pick<Workload, 'name' | 'unit' | 'target'> & Partial<Workload>,
  body: (contender: string) => string,
): Workload {
  return {
    better: 'lower',
    rounds: 5,
    rivals: [],
    ...description,
    prepare: async (contender) => async () => {
      const source = `console.log(await (async () => {${body(contender.name)}})()); process.exit();`;
      const args = ['--input-type=module', '--eval', source];
      const { code, stdout, stderr } = await run(process.execPath, args, { cwd: join(projectRoot, 'bench') });
      if (code !== 0) throw new Error(stderr);
      return { value: Number.parseFloat(stdout) };
    },
  };
}

const timed =
  (setUp: string, work: string, count = 1) =>
  () =>
    `${setUp}; const startMs = performance.now(); ${work}; return (performance.now() - startMs) / ${count};`;

const growth = (bytes: string, work: string, divisor: number) => () =>
  `${WARMED_UP}
  (await import('node:v8')).setFlagsFromString('--expose-gc');
  const gc = (await import('node:vm')).runInNewContext('gc');
  const used = () => (gc(), gc(), ((memory) => ${bytes})(process.memoryUsage()));
  const kept = [];
  const before = used();
  ${work};
  return (used() - before) / ${divisor};`;

export default [
  script({ name: 'import', unit: 'ms', target: { limit: 60 } }, timed('', LIBRARY)),
  script(
    { name: 'start and close the first server', unit: 'ms', target: { limit: 50 } },
    timed(`const { startServer } = ${LIBRARY}`, 'await (await startServer()).close()'),
  ),
  script(
    { name: 'start and close a later server', unit: 'ms', target: { limit: 5 }, rounds: 3 },
    timed(WARMED_UP, 'await cycle(100)', 100),
  ),
  script(
    { name: 'resident memory a server', unit: 'kB', target: { limit: 2048 }, rounds: 1 },
    growth('memory.rss', 'while (kept.length < 200) kept.push(await start())', 200 * 1024),
  ),
  script(
    { name: 'left by each of 1,000 starts and closes', unit: 'bytes', target: { limit: 1000 }, rounds: 1 },
    growth('memory.heapUsed + memory.arrayBuffers', 'await cycle(1000)', 1000),
  ),
  script(
    { name: 'start a 3 + 3 cluster', unit: 'ms', target: { limit: 500 } },
    timed(`const { startCluster } = ${LIBRARY}`, 'await startCluster()'),
  ),
  script(
    { name: 'start 3 servers and 3 sentinels', unit: 'ms', target: { limit: 500 } },
    timed(`const { startSentinel } = ${LIBRARY}`, 'await startSentinel()'),
  ),
  script({ name: 'a test file', unit: 'ms', target: 1, rivals: ['ioredis-mock', 'js-redis-server'] }, testFile),
];
