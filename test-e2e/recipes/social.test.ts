/** The parts of a social site, with many users acting at once. */
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { eventually } from '../support/index.ts';
import { application, range } from './support.ts';

const { connect, together } = await application();

test('a leaderboard counts every point, and its pages and ranks agree', async () => {
  const players = range(300).map((i) => `player:${String(i).padStart(3, '0')}`);
  const pointsIn = (game, i) => (i * 37 + game * 11) % 50;
  await together(4, (redis, game) =>
    Promise.all(players.map((player, i) => redis.zincrby('board', pointsIn(game, i), player))),
  );
  const standings = players
    .map((player, i) => ({ player, points: range(4).reduce((sum, game) => sum + pointsIn(game, i), 0) }))
    .sort((a, b) => b.points - a.points || (a.player < b.player ? 1 : -1));
  const rows = standings.flatMap(({ player, points }) => [player, String(points)]);

  const redis = connect();
  const pages = await Promise.all([0, 100, 200].map((from) => redis.zrevrange('board', from, from + 99, 'WITHSCORES')));
  expect(pages.flat(2)).toEqual(rows);
  expect(await Promise.all(standings.map(({ player }) => redis.zrevrank('board', player)))).toEqual(range(300));
  await redis.zremrangebyrank('board', 0, -11);
  expect(await redis.zrevrangebyscore('board', '+inf', '-inf')).toEqual(
    standings.slice(0, 10).map(({ player }) => player),
  );
});

test('a timeline holds the newest posts of those whom its owner follows', async () => {
  const redis = connect();
  const followers = [['ann', 'bob'], ['ann'], ['cat']];
  for (const [author, names] of followers.entries()) await redis.sadd(`followers:${author}`, ...names);
  const postsBy = await together(3, async (client, author) => {
    const ids = [];
    for (const n of range(30)) {
      const id = await client.incr('posts');
      const post = client.multi().hset(`post:${id}`, { author, text: `第 ${n} 条` });
      for (const name of await client.smembers(`followers:${author}`)) {
        post.zadd(`timeline:${name}`, id, id).zremrangebyrank(`timeline:${name}`, 0, -41);
      }
      await post.lpush(`posts:${author}`, id).ltrim(`posts:${author}`, 0, 9).exec();
      ids.push(id);
    }
    return ids;
  });
  const newest = (count, ...authors) =>
    authors
      .flatMap((author) => postsBy[author])
      .sort((a, b) => b - a)
      .slice(0, count)
      .map(String);
  expect(await redis.zrevrange('timeline:ann', 0, -1)).toEqual(newest(40, 0, 1));
  expect(await redis.zrevrange('timeline:bob', 0, -1)).toEqual(newest(40, 0));
  expect(await redis.lrange('posts:2', 0, -1)).toEqual(newest(10, 2));
  const texts = await redis.sort('timeline:cat', 'DESC', 'LIMIT', 0, 2, 'GET', 'post:*->text');
  expect(texts).toEqual(['第 29 条', '第 28 条']);
});

test('each user has one vote, however many times and ways it is cast', async () => {
  const users = range(20);
  const accepted = await together(4, async (redis, device) => {
    const [side, other] = device % 2 ? ['up', 'down'] : ['down', 'up'];
    const counted = [];
    for (const user of users) {
      for (let result = null; result === null; ) {
        await redis.watch(side, other);
        const hasVoted = (await redis.sismember(side, user)) || (await redis.sismember(other, user));
        result = await (hasVoted ? redis.multi() : redis.multi().sadd(side, user).hincrby('tally', side, 1)).exec();
        if (result !== null && !hasVoted) counted.push(user);
      }
    }
    return counted;
  });
  const redis = connect();
  expect(accepted.flat().sort((a, b) => a - b)).toEqual(users);
  expect(await redis.sinter('up', 'down')).toEqual([]);
  const tally = (await redis.hmget('tally', 'up', 'down')).map(Number);
  expect(tally).toEqual([await redis.scard('up'), await redis.scard('down')]);
});

test('following is always seen from both sides, and gives common and suggested friends', async () => {
  const change = (redis, verb, from, to) => redis.multi()[verb](`follows:${from}`, to)[verb](`fans:${to}`, from).exec();
  const readings = await together(4, async (redis, i) => {
    const seen = [];
    for (const n of range(50)) {
      if (i < 2) await change(redis, (n + i) % 2 ? 'sadd' : 'srem', 'x', 'y');
      else seen.push(await redis.multi().sismember('follows:x', 'y').sismember('fans:y', 'x').exec());
    }
    return seen;
  });
  for (const [follows, isFan] of readings.flat()) expect(follows).toEqual(isFan);

  const redis = connect();
  for (const [from, to] of ['ab', 'ac', 'ba', 'bc', 'bd', 'ce']) await change(redis, 'sadd', from, to);
  expect(await redis.sinter('follows:a', 'fans:a')).toEqual(['b']);
  expect(await redis.sinter('follows:a', 'follows:b')).toEqual(['c']);
  await redis.multi().sunionstore('reach', 'follows:b', 'follows:c').srem('reach', 'a').exec();
  expect((await redis.sdiff('reach', 'follows:a')).sort()).toEqual(['d', 'e']);
});

test('a login token names its user until logout or its deadline, which use puts off', async () => {
  const redis = connect();
  const logIn = async (user, ms) => {
    const token = randomUUID();
    await redis.set(`token:${token}`, user, 'PX', ms);
    return `token:${token}`;
  };
  const [active, idle, leaving] = [await logIn('ann', 600_000), await logIn('bob', 30), await logIn('cat', 600_000)];
  expect(await redis.getex(active, 'EX', 3600)).toBe('ann');
  expect(await redis.ttl(active)).toBeGreaterThan(3000);
  expect((await together(4, (client) => client.getdel(leaving))).filter(Boolean)).toEqual(['cat']);
  await eventually(async () => (await redis.dbsize()) === 1);
  expect(await redis.getex(idle, 'EX', 3600)).toBe(null);
  expect(await redis.mget(active, idle, leaving)).toEqual(['ann', null, null]);
});

test('a name goes to only one of those who register it at once', async () => {
  const claims = await together(6, (redis, id) => redis.hsetnx('names', 'ann', id));
  expect(claims.toSorted()).toEqual([0, 0, 0, 0, 0, 1]);
  expect(await connect().hget('names', 'ann')).toBe(String(claims.indexOf(1)));
});
