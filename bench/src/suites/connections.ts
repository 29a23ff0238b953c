import type { Client } from '@cinnabar/test-e2e/standalone';
import type { BenchServer } from '../contender.ts';
import { measure } from '../workload.ts';

/** The default `maxclients`, which includes the harness's own connection. */
const CONNECTIONS = 10_000;
/** Fewer than the listen queue holds. */
const OPENED_AT_ONCE = 303;
const SWEEPS = 4;

const sweep = (clients: Client[]) => Promise.all(clients.map((client) => client.call('GET', 'key')));

async function openAll({ process, client }: BenchServer): Promise<Client[]> {
  const clients = [client];
  while (clients.length < CONNECTIONS) {
    const batch = await Promise.all(Array.from({ length: OPENED_AT_ONCE }, () => process.connect()));
    await sweep(batch);
    clients.push(...batch);
  }
  return clients;
}

const COMMON = { better: 'lower', target: 1, rounds: 1 } as const;

export default [
  measure({
    ...COMMON,
    name: 'GET on each of 10,000 connections',
    unit: 'ns',
    async run(server) {
      const clients = await openAll(server);
      const sweeps = async () => {
        for (let i = 0; i < SWEEPS; i++) await sweep(clients);
      };
      await sweeps();
      return (await server.cpuNs(sweeps)) / (SWEEPS * CONNECTIONS);
    },
  }),
  measure({
    ...COMMON,
    name: 'Opening each of 10,000 connections',
    unit: 'ns',
    run: async (server) => (await server.cpuNs(() => openAll(server))) / CONNECTIONS,
  }),
  measure({
    ...COMMON,
    name: 'Memory for each of 10,000 connections',
    unit: 'bytes',
    async run(server) {
      const before = await server.restingBytes(2500);
      await sweep(await openAll(server));
      return ((await server.restingBytes(2500)) - before) / CONNECTIONS;
    },
  }),
];
