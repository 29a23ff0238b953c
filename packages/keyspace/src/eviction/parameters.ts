import { INT32_MAX, parameter } from '@cinnabar/config';

export const maxmemory = parameter.memory({
  name: 'maxmemory',
  default: 0,
  max: 2n ** 64n - 1n,
  summary: "The memory limit for data and for clients' buffers; 0 is no limit.",
});

export const maxmemoryPolicy = parameter.enum({
  name: 'maxmemory-policy',
  values: [
    'volatile-lru',
    'volatile-lfu',
    'volatile-random',
    'volatile-ttl',
    'allkeys-lru',
    'allkeys-lfu',
    'allkeys-random',
    'noeviction',
  ],
  default: 'noeviction',
  summary: 'Which keys are evicted at the memory limit.',
});

export const maxmemorySamples = parameter.integer({
  name: 'maxmemory-samples',
  default: 5,
  min: 1,
  max: 64,
  summary: 'How many keys are looked at for each one that is evicted.',
});

export const evictionTenacity = parameter.integer({
  name: 'maxmemory-eviction-tenacity',
  default: 10,
  max: 100,
  summary: 'How long eviction may hold up a command, from 0 to 100 (no limit).',
});

export const replicaIgnoreMaxmemory = parameter.boolean({
  name: 'replica-ignore-maxmemory',
  aliases: ['slave-ignore-maxmemory'],
  default: true,
  summary: 'A replica leaves eviction to its master.',
});

export const lfuLogFactor = parameter.integer({
  name: 'lfu-log-factor',
  default: 10,
  max: INT32_MAX,
  summary: "How slowly a key's access counter grows.",
});

export const lfuDecayTime = parameter.integer({
  name: 'lfu-decay-time',
  default: 1,
  max: INT32_MAX,
  summary: "Idle minutes that take one off a key's access counter; 0 is never.",
});

export const evictionParameters = [
  maxmemory,
  maxmemoryPolicy,
  maxmemorySamples,
  evictionTenacity,
  replicaIgnoreMaxmemory,
  lfuLogFactor,
  lfuDecayTime,
];
