/** `maxmemory-clients`: when all clients' buffers together are too large, the largest clients are closed. */
import { ConfigError, parameter, parseInteger, parseMemory } from '@cinnabar/config';
import { CLIENT_ADMIN_FLAGS, type Client, commandGroup, type Feature, type Kernel } from '@cinnabar/kernel';
import { maxmemory } from './parameters.ts';

/** Below this, clients could not even change the setting back. */
const LEAST_LIMIT_BYTES = 128 * 1024;

const maxmemoryClients = parameter.custom<{ amount: number; isPercent: boolean }>({
  name: 'maxmemory-clients',
  default: { amount: 0, isPercent: false },
  singleWord: true,
  summary: 'The memory that all clients together may use, in bytes or as a percentage of maxmemory; 0 is no limit.',
  parse([word = '']) {
    const isPercent = word.endsWith('%');
    const amount = isPercent ? parseInteger(word.slice(0, -1)) : parseMemory(word);
    if (amount === undefined || amount < 0) throw new ConfigError('argument must be a memory or percent value');
    if (isPercent && amount > 100) throw new ConfigError('percentage argument must be less or equal to 100');
    return { amount: Number(amount), isPercent };
  },
  format: ({ amount, isPercent }) => `${amount}${isPercent ? '%' : ''}`,
});

class ClientEviction {
  readonly exempt = new Set<Client>();
  evictedCount = 0;
  private limitBytes = Number.POSITIVE_INFINITY;

  constructor(kernel: Kernel) {
    const { config, clients } = kernel;
    const check = (): void => this.check(kernel);
    // At once, or keys would be evicted to make room for a client that is about to go.
    const setWatching = clients.heldBytesGrew.switchable(check);
    kernel.everyTick.add(check);
    config.watchAll([maxmemoryClients, maxmemory], () => {
      const { amount, isPercent } = config.get(maxmemoryClients);
      const limit = isPercent ? (config.get(maxmemory) * amount) / 100 : amount;
      this.limitBytes = limit === 0 ? Number.POSITIVE_INFINITY : Math.max(limit, LEAST_LIMIT_BYTES);
      setWatching(limit > 0);
    });
  }

  private check({ clients }: Kernel): void {
    if (clients.heldBytes <= this.limitBytes) return;
    const holders = [...clients.connected.values()].filter(
      (client) => client.heldBytes > 0 && !this.exempt.has(client),
    );
    for (const client of holders.sort((a, b) => b.heldBytes - a.heldBytes)) {
      if (clients.heldBytes <= this.limitBytes) return;
      this.evictedCount++;
      client.drop('it was evicted, since all clients together passed maxmemory-clients');
    }
  }
}

const noEvict = commandGroup('connection')({
  name: 'client|no-evict',
  summary: 'Exempts the connection from `maxmemory-clients`.',
  syntax: '(ON | OFF)',
  arity: 3,
  flags: CLIENT_ADMIN_FLAGS,
  run({ kernel, args, client, reply }) {
    kernel.get(ClientEviction).exempt[args.isOn(2) ? 'add' : 'delete'](client);
    reply.ok();
  },
});

export const clientEvictionFeature: Feature = {
  commands: [noEvict],
  parameters: [maxmemoryClients],
  install(kernel) {
    const eviction = kernel.provide(new ClientEviction(kernel));
    kernel.clients.released.add((client) => eviction.exempt.delete(client));
    kernel.clients.described.add((client, fields) => {
      if (eviction.exempt.has(client)) fields.flags += 'e';
    });
    kernel.info.add('Stats', () => ({ evicted_clients: eviction.evictedCount }));
    kernel.statisticsReset.add(() => {
      eviction.evictedCount = 0;
    });
  },
};
