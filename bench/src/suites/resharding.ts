/** Each contender's `redis-cli --cluster reshard`, which for Cinnabar is cluster-trib's. */
import { eventually, executable, freePort, run } from '@cinnabar/test-e2e/standalone';
import type { BenchServer } from '../contender.ts';
import { digits, type Workload } from '../workload.ts';

async function fill(server: BenchServer, count: number, slotCount: number): Promise<void> {
  const tags = Array.from({ length: 60_000 }, (_, i) => `{${i}}`);
  const slots = await Promise.all(tags.map((tag) => server.client.call<number>('CLUSTER', 'KEYSLOT', tag)));
  const own = tags.filter((_, i) => slots[i]! < slotCount);
  await server.repeat(count, (i) => ['SET', own[i % own.length] + digits(i), 'v'.repeat(16)]);
}

function reshard(name: string, serverPath: () => string | undefined): Workload {
  return {
    name,
    unit: 'ms',
    better: 'lower',
    target: 2,
    // Redis's tool takes over a minute.
    rounds: 1,
    async prepare(contender, quick) {
      const cli = (...args: (string | number)[]) =>
        run(contender.tool('redis-cli'), ['--cluster', ...args, '--cluster-yes'], { timeoutMs: 600_000 });
      const start = async (core: 'server' | 'load') => {
        const args = ['--cluster-enabled', 'yes', '--cluster-allow-replica-migration', 'no'];
        return contender.start({ path: serverPath(), core, args: [...args, '--cluster-port', await freePort()] });
      };
      const servers = [await start('server'), await start('load'), await start('load')];
      const addresses = servers.map(({ process }) => `127.0.0.1:${process.port}`);
      await cli('create', ...addresses);
      for (const { client } of servers)
        await eventually(async () => (await client.call<string>('CLUSTER', 'INFO')).includes('state:ok'));
      let [source, target] = servers as [BenchServer, BenchServer];
      const [count, slotCount] = quick ? [100_000, 546] : [1_000_000, 5461];
      await fill(source, count, slotCount);

      // The same slots go back and forth, since a reshard takes the lowest.
      return async () => {
        await eventually(async () => (await cli('check', addresses[0]!)).code === 0);
        const [from, to] = await Promise.all(
          [source, target].map(({ client }) => client.call<string>('CLUSTER', 'MYID')),
        );
        const startMs = performance.now();
        const { stderr } = await cli(
          'reshard',
          addresses[0]!,
          '--cluster-from',
          from!,
          '--cluster-to',
          to!,
          '--cluster-slots',
          slotCount,
        );
        const value = performance.now() - startMs;
        if ((await target.client.call('DBSIZE')) !== count) throw new Error(`The keys did not all move: ${stderr}`);
        [source, target] = [target, source];
        return { value };
      };
    },
  };
}

export default [reshard('1M keys', () => undefined), reshard('1M keys between Redis nodes', () => executable('redis'))];
