import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually, launch } from '../support/index.ts';

const DEBUG = ['--enable-debug-command', 'yes', '--save', ''];

function commandsFor(prefix, size, hasFieldTtls) {
  const elements = Array.from({ length: size }, (_, i) => `element:${i}`.repeat(1 + (i % 4)));
  const numbered = elements.flatMap((element, i) => [i / 4, element]);
  return [
    ['SET', `${prefix}string`, elements.join(), 'EX', 10_000],
    ['INCRBY', `${prefix}number`, -size],
    ['RPUSH', `${prefix}list`, ...elements],
    ['SADD', `${prefix}set`, ...elements],
    ['SADD', `${prefix}integers`, ...elements.keys()],
    ['SPOP', `${prefix}set`],
    ['ZADD', `${prefix}zset`, ...numbered],
    ['HSET', `${prefix}hash`, ...numbered],
    ...(hasFieldTtls ? [['HEXPIRE', `${prefix}hash`, 10_000, 'FIELDS', 1, 0]] : []),
    ...elements.map((element) => ['XADD', `${prefix}stream`, '*', 'field', element]),
    ['XGROUP', 'CREATE', `${prefix}stream`, 'group', 0],
    ['XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', 2, 'STREAMS', `${prefix}stream`, '>'],
  ];
}

describe.each([
  { from: 'cinnabar', to: 'redis', hasFieldTtls: true },
  { from: 'cinnabar', to: 'valkey', hasFieldTtls: false },
  { from: 'redis', to: 'cinnabar', hasFieldTtls: true },
  { from: 'valkey', to: 'cinnabar', hasFieldTtls: true },
])('from $from to $to', ({ from, to, hasFieldTtls }) => {
  test.each(['snapshot', 'AOF', 'AOF of commands', 'MIGRATE'])('every type arrives by %s', async (way) => {
    const args = [
      ...DEBUG,
      '--appendonly',
      way.startsWith('AOF') ? 'yes' : 'no',
      '--aof-use-rdb-preamble',
      way === 'AOF' ? 'yes' : 'no',
    ];
    const [origin, destination] = await Promise.all(
      [from, to].map((implementation) => launch({ implementation, args })),
    );
    const source = await origin.connect();
    await source.pipeline([...commandsFor('small:', 5, hasFieldTtls), ...commandsFor('large:', 3000, hasFieldTtls)]);
    if (way.startsWith('AOF')) {
      await source.call('BGREWRITEAOF');
      await eventually(async () => (await source.info()).aof_rewrite_in_progress === '0');
    }
    await source.pipeline(commandsFor('later:', 5, hasFieldTtls));
    // Valkey leaves the deadlines of fields out of its digest, so they are compared apart.
    const describeData = async (client) => {
      const deadlines = [];
      for (const key of hasFieldTtls ? ['small:hash', 'large:hash', 'later:hash'] : []) {
        deadlines.push(await client.call('HPEXPIRETIME', key, 'FIELDS', 1, 0));
        if (from === 'valkey') await client.call('HPERSIST', key, 'FIELDS', 1, 0);
      }
      return [deadlines, await client.call('DEBUG', 'DIGEST'), await client.call('XPENDING', 'large:stream', 'group')];
    };

    if (way === 'MIGRATE') {
      await source.call(
        'MIGRATE',
        destination.host,
        destination.port,
        '',
        0,
        30_000,
        'COPY',
        'KEYS',
        ...(await source.call('KEYS', '*')),
      );
    } else {
      await Promise.all([source.call('SAVE'), destination.kill()]);
      cpSync(origin.dir, destination.dir, { recursive: true });
      await destination.start();
    }
    expect(await describeData(await destination.connect())).toEqual(await describeData(source));
  });
});
