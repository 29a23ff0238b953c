import { equal } from 'node:assert/strict';
import { eventually } from '@cinnabar/test-e2e/standalone';
import type { BenchServer } from '../contender.ts';
import { measure } from '../workload.ts';

const ARGS = ['--repl-diskless-sync-delay', 0, '--enable-debug-command', 'yes'];
const WRITES = { command: `SET key:__rand_int__ ${'v'.repeat(16)}`, range: 1_000_000, pipeline: 64 };

async function sync(replica: BenchServer, master: BenchServer): Promise<void> {
  await replica.client.call('REPLICAOF', '127.0.0.1', master.process.port);
  await eventually(async () => (await replica.client.info('replication')).master_link_status === 'up', 120_000);
}

/** The measured server has a core to itself; the other shares the load generator's. */
function cpuPerWrite(name: string, isMaster: boolean) {
  return measure({
    name,
    unit: 'ns',
    better: 'lower',
    target: 1.5,
    args: ARGS,
    async run(measured, { contender, quick }) {
      const other = await contender.start({ args: ARGS, core: 'load' });
      const [master, replica] = isMaster ? [measured, other] : [other, measured];
      await sync(replica, master);
      const write = async (count: number): Promise<void> => {
        await master.load(WRITES, count);
        await master.client.pipeline([
          ['SET', 'last', ''],
          ['WAIT', 1, 0],
        ]);
      };
      const count = quick ? 960_000 : 3_200_000;
      await write(count);
      return (await measured.cpuNs(() => write(count))) / count;
    },
  });
}

export default [
  cpuPerWrite('master CPU for a pipelined SET', true),
  cpuPerWrite('replica CPU for a write', false),
  measure({
    name: 'full sync of 5M keys',
    unit: 'ms',
    better: 'lower',
    target: 1.5,
    args: ARGS,
    async run(master, { contender, quick }) {
      await master.client.call('DEBUG', 'POPULATE', quick ? 1_000_000 : 5_000_000);
      const replica = await contender.start({ args: ARGS, core: 'load' });
      const startMs = performance.now();
      await sync(replica, master);
      const ms = performance.now() - startMs;
      equal(await replica.client.call('DBSIZE'), await master.client.call('DBSIZE'));
      return ms;
    },
  }),
];
