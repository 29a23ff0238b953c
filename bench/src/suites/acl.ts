import { throughput } from '../workload.ts';

const RULES = { commands: '~* &* +@all -flushall -keys', keys: '~other:* ~key:* +@all' };

export default Object.entries(RULES).map(([limited, rules]) =>
  throughput({
    name: `SET by a user with limited ${limited}`,
    target: 1.5,
    args: ['--user', 'default', 'on', 'nopass', ...rules.split(' ')],
    command: 'SET key:__rand_int__ value',
    pipeline: 64,
  }),
);
