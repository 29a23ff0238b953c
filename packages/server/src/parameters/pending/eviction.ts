/** Memory limits, eviction and freeing. */
import { ConfigError, INT32_MAX, parameter, parseInteger, parseMemory } from '@cinnabar/config';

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

export const evictionParameters = [
  maxmemoryClients,
  parameter.memory({
    name: 'maxmemory',
    default: 0,
    max: 2n ** 64n - 1n,
    summary: 'The memory limit for data; 0 is no limit.',
  }),
  parameter.enum({
    name: 'maxmemory-policy',
    values: [
      'volatile-lru',
      'volatile-lfu',
      'volatile-random',
      'volatile-ttl',
      'volatile-lrm',
      'allkeys-lru',
      'allkeys-lfu',
      'allkeys-random',
      'allkeys-lrm',
      'noeviction',
    ],
    default: 'noeviction',
    summary: 'Which keys are evicted at the memory limit.',
  }),
  parameter.integer({
    name: 'maxmemory-samples',
    default: 5,
    min: 1,
    max: 64,
    summary: 'How many keys are sampled to choose one to evict.',
  }),
  parameter.integer({
    name: 'maxmemory-eviction-tenacity',
    default: 10,
    max: 100,
    summary: 'How long eviction may hold up clients, from 0 to 100 (no limit).',
  }),
  parameter.integer({
    name: 'lfu-log-factor',
    default: 10,
    max: INT32_MAX,
    summary: "How slowly a key's access counter grows.",
  }),
  parameter.integer({
    name: 'lfu-decay-time',
    default: 1,
    max: INT32_MAX,
    summary: "Idle minutes that take one off a key's access counter; 0 is never.",
  }),
  parameter.integer({
    name: 'active-expire-effort',
    default: 1,
    min: 1,
    max: 10,
    summary: 'How much time goes to removing expired keys, from 1 to 10.',
  }),
  parameter.boolean({
    name: 'lazyfree-lazy-eviction',
    default: false,
    summary: 'Frees evicted values in the background.',
  }),
  parameter.boolean({
    name: 'lazyfree-lazy-expire',
    default: false,
    summary: 'Frees expired values in the background.',
  }),
  parameter.boolean({
    name: 'lazyfree-lazy-server-del',
    default: false,
    summary: 'Frees overwritten values in the background.',
  }),
  parameter.boolean({ name: 'lazyfree-lazy-user-del', default: false, summary: 'Makes DEL act as UNLINK.' }),
  parameter.boolean({
    name: 'lazyfree-lazy-user-flush',
    default: false,
    summary: 'Makes FLUSHDB and FLUSHALL asynchronous unless told otherwise.',
  }),
];
