/** The library, in a fresh process each round, beside the two mocks that it replaces, and beside Redis. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { executable, projectRoot, run } from '@cinnabar/test-e2e/standalone';
import type { Workload } from '../workload.ts';

const LIBRARY = `await import(${JSON.stringify(pathToFileURL(join(projectRoot, 'dist/index.js')))})`;

/** The rival that is a Redis process on another core, reached through ioredis. */
const REDIS = 'redis';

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
  body: (contender: string, redisPort?: number) => string,
): Workload {
  return {
    better: 'lower',
    rounds: 5,
    rivals: [],
    ...description,
    async prepare(contender) {
      const redis = contender.name === REDIS ? await contender.start({ path: executable('redis') }) : undefined;
      const source = `console.log(await (async () => {${body(contender.name, redis?.process.port)}})()); process.exit();`;
      return async () => {
        const args = ['--input-type=module', '--eval', source];
        const { code, stdout, stderr } = await run(process.execPath, args, { cwd: join(projectRoot, 'bench') });
        if (code !== 0) throw new Error(stderr);
        return { value: Number.parseFloat(stdout) };
      };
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

/** What gives `call`. */
function caller(contender: string, redisPort?: number): string {
  if (contender === 'cinnabar')
    return `const server = await (${LIBRARY}).startServer(), call = server.call.bind(server)`;
  const client =
    contender === REDIS ? `(await import('ioredis')).Redis(${redisPort})` : `(await import('${contender}')).default()`;
  return `const redis = new ${client}, call = (name, ...args) => redis[name](...args)`;
}

/** The time of one `work`, which may use `items` and `text`, after as long again to warm up. */
function calls(name: string, rivals: string[], setUp: string, work: string): Workload {
  const body = (contender: string, redisPort?: number) => `
    ${caller(contender, redisPort)};
    const items = Array.from({ length: 10_000 }, (_, i) => 'element:' + i);
    const text = Buffer.alloc(2 ** 20, 'value ').toString();
    await call('flushall');
    ${setUp};
    const repeat = async () => {
      const startMs = performance.now();
      let i = 0;
      for (; performance.now() - startMs < 200; i++) ${work};
      return (1000 * (performance.now() - startMs)) / i;
    };
    return (await repeat(), repeat());`;
  return script({ name: `call, ${name}`, unit: 'µs', target: 1, rounds: 3, rivals }, body);
}

const BOTH = ['ioredis-mock', REDIS];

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
  calls('SET', BOTH, '', `await call('set', items[i % 100], 'value')`),
  calls('GET', BOTH, `await call('set', 'k', 'value')`, `await call('get', 'k')`),
  calls('1,000 INCRs at once', BOTH, '', `await Promise.all(items.slice(0, 1000).map(() => call('incr', 'n')))`),
  // The mock keeps the caller's own strings, so for large values it has nothing to copy.
  calls('SET of 1 MB', [REDIS], '', `await call('set', 'k', text)`),
  calls('GET of 1 MB', [REDIS], `await call('set', 'k', text)`, `await call('get', 'k')`),
  calls('SADD of 10k', [REDIS], '', `await call('sadd', 'k', ...items)`),
  calls('LRANGE of 10k', [REDIS], `await call('rpush', 'k', ...items)`, `await call('lrange', 'k', 0, -1)`),
];
