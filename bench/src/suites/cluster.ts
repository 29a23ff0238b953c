import { eventually } from '@cinnabar/test-e2e/standalone';
import type { BenchServer, Contender } from '../contender.ts';
import type { Load } from '../redis-benchmark.ts';
import { digits, measure, memory, throughput, type Workload } from '../workload.ts';

const KEYS = 1_000_000;
const VALUE = 'v'.repeat(16);
const CLUSTER = ['--cluster-enabled', 'yes'];
const GET = { command: 'GET key:__rand_int__', pipeline: 64, range: KEYS };
const SET = { ...GET, command: `SET key:__rand_int__ ${VALUE}` };

/** One node with every slot does all the work of routing, and none of its clients is redirected. */
async function takeAllSlots({ client }: BenchServer): Promise<void> {
  await client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  await eventually(async () => String(await client.call('CLUSTER', 'INFO')).includes('cluster_state:ok'));
}

function fillKeys(server: BenchServer, count = KEYS, prefix = 'key:'): Promise<void> {
  return server.repeat(count, (i) => ['SET', `${prefix}${digits(i)}`, VALUE]);
}

async function fillNode(server: BenchServer, count?: number, prefix?: string): Promise<void> {
  await takeAllSlots(server);
  await fillKeys(server, count, prefix);
}

/** How much more of something a cluster node takes than a standalone server. They take turns. */
function overhead(name: string, prepare: (server: BenchServer) => Promise<() => Promise<number>>): Workload {
  return {
    name: `over standalone: ${name}`,
    unit: '%',
    better: 'lower',
    target: { limit: 10 },
    rounds: 9,
    rivals: [],
    async prepare(contender: Contender) {
      const node = await contender.start({ args: CLUSTER });
      await takeAllSlots(node);
      const [inCluster, alone] = [await prepare(node), await prepare(await contender.start())];
      return async () => ({ value: 100 * ((await inCluster()) / (await alone()) - 1) });
    },
  };
}

function cpuOverhead(name: string, load: Load, { isFilled = true, requests = 640_000 } = {}): Workload {
  return overhead(`CPU of ${name}`, async (server) => {
    const sample = async (): Promise<number> => {
      if (!isFilled) await server.client.call('FLUSHALL');
      return server.cpuNs(() => server.load(load, requests));
    };
    if (isFilled) await server.load(SET, 3 * KEYS);
    await sample();
    return sample;
  });
}

export default [
  cpuOverhead('GET', GET),
  cpuOverhead('SET', SET),
  cpuOverhead('SET of new keys', { ...SET, range: 1000 * KEYS }, { isFilled: false }),
  overhead('bytes a key', async (server) => {
    await fillKeys(server);
    return async () => Number((await server.client.info('memory')).used_memory);
  }),
  throughput({ name: 'GET', target: 1.5, args: CLUSTER, fill: fillNode, ...GET }),
  throughput({ name: 'SET', target: 1.5, args: CLUSTER, fill: fillNode, ...SET }),
  memory({ name: 'memory a key, 2M keys', target: 1, args: CLUSTER, count: 2 * KEYS, fill: fillNode }),
  measure({
    name: 'listing and deleting the 1M keys of one slot, 100 at a time',
    unit: 'ns',
    better: 'lower',
    target: 1,
    rounds: 1,
    args: CLUSTER,
    async run(server) {
      const { client } = server;
      await fillNode(server, KEYS, '{tag}');
      const slot = Number(await client.call('CLUSTER', 'KEYSLOT', 'tag'));
      const cpuNs = await server.cpuNs(async () => {
        for (let left = KEYS; left > 0; left -= 100) {
          await client.call('DEL', ...((await client.call('CLUSTER', 'GETKEYSINSLOT', slot, 100)) as string[]));
        }
      });
      return cpuNs / KEYS;
    },
  }),
];
