/** Workers that wait for jobs. The figure is for one job: its push, the worker's wait, and its wake. */
import type { Command } from '@cinnabar/test-e2e/standalone';
import { digits, type Workload } from '../workload.ts';

const WORKERS = 50;
const TURNS = { warmUp: 800, round: 150 };
const JOB = 'j'.repeat(100);

type Queue = { setUp?: Command; wait(worker: string): Command; push(worker: string): Command };

function jobs(name: string, { setUp, wait, push }: Queue): Workload {
  return {
    name,
    unit: 'ns',
    better: 'lower',
    target: 0.8,
    rounds: 5,
    async prepare(contender) {
      const server = await contender.start();
      const names = Array.from({ length: WORKERS }, (_, i) => digits(i));
      const workers = await Promise.all(names.map(() => server.process.connect()));
      if (setUp !== undefined) await server.client.call(...setUp);
      const run = async (turns: number): Promise<void> => {
        for (let turn = 0; turn < turns; turn++) {
          const taken = workers.map((worker, i) => worker.call(...wait(names[i]!)));
          while (Number((await server.client.info('clients')).blocked_clients) < WORKERS);
          await Promise.all([...taken, server.client.pipeline(names.map(push))]);
        }
      };
      await run(TURNS.warmUp);
      return async () => ({ value: (await server.cpuNs(() => run(TURNS.round))) / (TURNS.round * WORKERS) });
    },
  };
}

export default [
  jobs('BLPOP on one queue', { wait: () => ['BLPOP', 'jobs', 0], push: () => ['RPUSH', 'jobs', JOB] }),
  jobs('BLPOP with a timeout, on a queue each', {
    wait: (worker) => ['BLPOP', `jobs:${worker}`, 30],
    push: (worker) => ['RPUSH', `jobs:${worker}`, JOB],
  }),
  jobs('BZPOPMIN with a timeout, on one queue', {
    wait: () => ['BZPOPMIN', 'jobs', 30],
    push: (worker) => ['ZADD', 'jobs', 1, worker],
  }),
  jobs('XREADGROUP BLOCK on one stream', {
    setUp: ['XGROUP', 'CREATE', 'jobs', 'group', '$', 'MKSTREAM'],
    wait: (worker) => [
      'XREADGROUP',
      'GROUP',
      'group',
      worker,
      'COUNT',
      1,
      'BLOCK',
      30_000,
      'NOACK',
      'STREAMS',
      'jobs',
      '>',
    ],
    push: () => ['XADD', 'jobs', 'MAXLEN', '~', 1000, '*', 'body', JOB],
  }),
];
