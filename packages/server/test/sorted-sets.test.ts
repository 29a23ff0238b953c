import { Slice } from '@cinnabar/bytes';
import { sortedSetType } from '@cinnabar/keyspace';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

const ENCODINGS = { listpack: 128, skiplist: 0 };

async function start(entries = 128) {
  const server = await startInProcess({ settings: { 'zset-max-listpack-entries': entries } });
  const client = server.connect();
  /** The replies without their framing. */
  const send = async (...commands) => (await client.send(...commands)).replace(/[*$]\d+ /g, '');
  return { ...server, client, send };
}

describe.each(Object.entries(ENCODINGS))('as a %s', (encoding, entries) => {
  test.each([
    ['OBJECT ENCODING z', encoding],
    ['ZRANGE z 0 -1 WITHSCORES', 'a 1 b 2 c 2 d 3.5'],
    ['ZRANGE z 1 -2 REV', 'c b'],
    ['ZRANGE z (1 +inf BYSCORE LIMIT 1 5', 'c d'],
    ['ZREVRANGEBYSCORE z 3.5 -inf LIMIT 1 2', 'c b'],
    ['ZRANGEBYSCORE z -inf +inf LIMIT -1 2', '*0'],
    ['ZCOUNT z (2 1e999', ':1'],
    ['ZCOUNT z 3 1', ':0'],
    ['ZCOUNT z ( 2\0x', ':3'],
    ['ZRANGE lex (a [c BYLEX', 'b c'],
    ['ZREVRANGEBYLEX lex + (b', 'd c'],
    ['ZLEXCOUNT lex + -', ':0'],
    ['ZREVRANK z b WITHSCORE', ':2 2'],
    ['ZMSCORE z d x', '3.5 $-1'],
    ['ZADD z GT CH 0 a 5 b 1 e', ':2'],
    ['ZADD z LT INCR 1 a', '$-1'],
    ['ZUNION 2 z plain WEIGHTS 2 10 WITHSCORES', 'b 4 c 4 d 7 x 10 a 12'],
    ['ZINTER 3 z lex z AGGREGATE MIN WITHSCORES', 'a 0 b 0 c 0 d 0'],
    ['ZINTERCARD 2 z lex LIMIT 3', ':3'],
    ['ZDIFF 7 z plain none none none none none', 'b c d'],
    ['ZDIFF 3 z plain z', '*0'],
    ['ZMPOP 2 none z MAX COUNT 2', 'z d 3.5 c 2'],
    ['ZSCAN z 0 MATCH d', '0 d 3.5'],
  ])('%s', async (command, expected) => {
    const { send } = await start(entries);
    await send('ZADD z 2 c 1 a 3.5 d 2 b', 'ZADD lex 0 d 0 a 0 c 0 b', 'SADD plain a x');
    expect(await send(command)).toBe(expected);
  });

  test('ZSCAN gives scores as text in RESP3 too, with the digits that Redis gives', async () => {
    const { send } = await start(entries);
    await send('HELLO 3', 'ZADD z 0.6 a');
    expect(await send('ZSCAN z 0')).toBe(encoding === 'listpack' ? '0 a 0.6' : '0 a 0.59999999999999998');
  });

  test('a command that fails changes nothing', async () => {
    const { send } = await start(entries);
    await send('ZADD z inf a');
    expect(await send('ZADD z 1 b nan c', 'ZINCRBY z -inf a', 'GEOADD z 1 1 b 1 86 c', 'ZRANGE z 0 -1')).toBe(
      '-ERR value is not a valid float -ERR resulting score is not a number (NaN) ' +
        '-ERR invalid longitude,latitude pair 1.000000,86.000000 a',
    );
  });
});

test('random changes agree with a Map, and leave the arena as it was', async () => {
  const { send, keyspace } = await start(20);
  await send('SET other 1');
  const { usedBytes } = keyspace.arena;
  const change = fc.record({
    action: fc.constantFrom('ZADD', 'ZADD', 'ZREM', 'ZREMRANGEBYRANK', 'ZRANGESTORE', 'COPY'),
    from: fc.nat(150),
    count: fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 200 })),
    spread: fc.constantFrom(1, 5, 1000),
  });
  const check = async (changes) => {
    let model = new Map();
    const inOrder = () => [...model].sort(([a, x], [b, y]) => x - y || (a < b ? -1 : 1));
    for (const { action, from, count, spread } of changes) {
      const members = Array.from({ length: count }, (_, i) => String(from + i).padStart(i % 2 ? 4 : 0, 'm'));
      const ranks = [from % 10, (from % 10) + count - 1];
      if (action === 'ZADD') {
        for (const [i, member] of members.entries()) model.set(member, ((from + i * 37) % spread) / 4);
        await send(['ZADD', 'z', ...members.flatMap((member) => [String(model.get(member)), member])]);
      } else if (action === 'ZREM') {
        for (const member of members) model.delete(member);
        await send(['ZREM', 'z', ...members]);
      } else if (action === 'ZREMRANGEBYRANK') {
        model = new Map(inOrder().toSpliced(ranks[0], count));
        await send([action, 'z', ...ranks]);
      } else if (action === 'ZRANGESTORE') {
        model = new Map(inOrder().splice(ranks[0], count));
        await send([action, 'z', 'z', ...ranks]);
      } else await send('COPY z copy', 'RENAME copy z');
      expect(await send('ZRANGE z 0 -1 WITHSCORES')).toBe(inOrder().flat().join(' ') || '*0');
    }
    await send('DEL z');
    expect(keyspace.arena.usedBytes).toBe(usedBytes);
  };
  await fc.assert(fc.asyncProperty(fc.array(change, { minLength: 10, maxLength: 20 }), check), {
    numRuns: 20,
    seed: 1,
  });
});

test('compaction moves members that both the table and the tree point to', async () => {
  const { send, keyspace } = await start();
  const names = Array.from({ length: 12_000 }, (_, i) => `m${String(i).padStart(60, '0')}`);
  const kept = names.filter((_, i) => i % 10 === 0);
  await send(['ZADD', 'z', ...names.flatMap((name) => ['7', name])], ['ZREM', 'z', ...names.filter((_, i) => i % 10)]);
  const places = () => keyspace.databases[0].find(sortedSetType, Slice.fromText('z')).places().join();
  const before = places();
  keyspace.compactor.start();
  while (keyspace.compactor.isRunning) await settle();

  expect(places()).not.toBe(before);
  expect(await send('ZRANGE z 0 -1')).toBe(kept.join(' '));
  expect(await send(...kept.map((name) => ['ZRANK', 'z', name]))).toBe(kept.map((_, rank) => `:${rank}`).join(' '));
});

test('blocked clients are served in turn, and their pops are recorded as plain ones', async () => {
  const { send, connect, recordEffects, clock } = await start();
  const [first, second, third] = [connect(), connect(), connect()];
  await first.send('BZPOPMIN none z 0');
  await second.send('BZMPOP 0 1 z MAX COUNT 5');
  await third.send('BZPOPMAX z 0.5');
  const effects = recordEffects();
  await send('ZADD z 1 a 2 b 3 c');
  await clock.advance(501);
  expect(await first.replies()).toBe('*3 $1 z $1 a $1 1');
  expect(await second.replies()).toBe('*2 $1 z *2 *2 $1 c $1 3 *2 $1 b $1 2');
  expect(await third.replies()).toBe('*-1');
  expect(effects().slice(-2)).toEqual(['ZPOPMIN z', 'ZPOPMAX z 2']);
});

describe('geo', () => {
  test.each([
    ['ZSCORE g Palermo', '3479099956230698'],
    ['GEOPOS g Palermo none', '13.361389338970184 38.1155563954963 *-1'],
    ['GEOHASH g Palermo', 'sqc8b49rny0'],
    ['GEODIST g Palermo Catania km', '166.2742'],
    ['GEORADIUS g 15 37 200 km WITHDIST DESC', 'Palermo 190.4424 Catania 56.4413'],
    ['GEOSEARCH g FROMMEMBER Catania BYBOX 400 100 km', 'Catania'],
    ['GEOSEARCH g FROMLONLAT -179.99 0 BYRADIUS 5 km', 'dateline'],
    ['COMMAND GETKEYS GEORADIUS g 15 37 1 km STORE a STORE b', 'g a b'],
  ])('%s', async (command, expected) => {
    const { send } = await start();
    await send('GEOADD g 13.361389 38.115556 Palermo 15.087269 37.502669 Catania 179.99 0 dateline');
    expect(await send(command)).toBe(expected);
  });

  test('a search finds, nearest first, exactly the members that GEODIST puts within reach', async () => {
    const { send } = await start();
    const names = Array.from({ length: 400 }, (_, i) => `p${i}`);
    await send(['GEOADD', 'g', ...names.flatMap((name, i) => [`${Math.sin(i * i)}`, `${67 + Math.cos(i * 7)}`, name])]);
    const distances = (await send(...names.map((name) => `GEODIST g p0 ${name} km`))).split(' ').map(Number);
    const nearest = names.toSorted((a, b) => distances[a.slice(1)] - distances[b.slice(1)]);
    for (const radius of [1, 20, 70, 300]) {
      const within = nearest.filter((name) => distances[name.slice(1)] <= radius);
      const search = `g FROMMEMBER p0 BYRADIUS ${radius} km`;
      expect(await send(`GEOSEARCH ${search} ASC`)).toBe(within.join(' '));
      expect(await send(`GEOSEARCH ${search} DESC COUNT 3`)).toBe(within.toReversed().slice(0, 3).join(' '));
      expect(await send(`GEOSEARCHSTORE out ${search} STOREDIST`, 'ZRANGE out 0 -1')).toBe(
        `:${within.length} ${within.join(' ')}`,
      );
    }
  });
});
