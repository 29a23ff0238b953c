import { eventually } from '@cinnabar/test-e2e/standalone';
import type { BenchServer, Contender } from '../contender.ts';
import type { Load } from '../redis-benchmark.ts';
import { digits, measure, throughput, type Workload } from '../workload.ts';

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

type Sampler = (server: BenchServer) => Promise<number>;

const ROUND_REQUESTS = 128_000;

/** A cluster node and a standalone server, with the same keys. */
async function startPair(contender: Contender, isKept = false): Promise<BenchServer[]> {
  const pair = [await contender.start({ args: CLUSTER, isKept }), await contender.start({ isKept })];
  await takeAllSlots(pair[0]!);
  return pair;
}

async function filledPair(contender: Contender): Promise<BenchServer[]> {
  const pair = await startPair(contender, true);
  for (const server of pair) await fillKeys(server);
  return pair;
}

/** How much more of something a cluster node takes than a standalone server. Many short turns even out the noise. */
function overhead(name: string, rounds: number, sample: Sampler, { isFilled = true, warmUps = 3 } = {}): Workload {
  return {
    name: `over standalone: ${name}`,
    unit: '%',
    better: 'lower',
    target: { limit: 10 },
    rounds,
    rivals: [],
    async prepare(contender: Contender) {
      const [node, alone] = await (isFilled ? contender.keep(filledPair) : startPair(contender));
      const round = async () => ({ value: 100 * ((await sample(node!)) / (await sample(alone!)) - 1) });
      for (let left = warmUps; left > 0; left--) await round();
      return round;
    },
  };
}

const cpuOf =
  (load: Load): Sampler =>
  (server) =>
    server.cpuNs(() => server.load(load, ROUND_REQUESTS));
const cpuOfNewKeys = cpuOf({ ...SET, range: 1000 * KEYS });
const usedMemory: Sampler = async ({ client }) => Number((await client.info('memory')).used_memory);

export default [
  overhead('bytes a key, 1M keys', 1, usedMemory, { warmUps: 0 }),
  overhead('CPU of GET', 21, cpuOf(GET)),
  overhead('CPU of SET', 21, cpuOf(SET)),
  // The slot index starts to sort its journals into buckets between these two sizes.
  overhead('CPU of SET of new keys, to 1.7M', 9, cpuOfNewKeys, { isFilled: false, warmUps: 4 }),
  overhead('CPU of SET of new keys, 3M to 5M', 15, cpuOfNewKeys, { isFilled: false, warmUps: 24 }),
  throughput({ name: 'GET', target: 1.5, args: CLUSTER, fill: fillNode, ...GET }),
  throughput({ name: 'SET', target: 1.5, args: CLUSTER, fill: fillNode, ...SET }),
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
