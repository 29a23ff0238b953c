import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, launch } from '../support/index.ts';
import { launchWatched } from '../support/sentinels.ts';

// Two sentinels need each other's votes, so in those rows the two kinds must understand each other.
test.each([
  { sentinels: ['cinnabar', 'redis'], servers: ['redis', 'redis', 'redis'] },
  { sentinels: ['cinnabar', 'valkey'], servers: ['valkey', 'cinnabar', 'valkey'] },
  { sentinels: ['redis', 'redis', 'cinnabar'], servers: ['cinnabar', 'cinnabar', 'cinnabar'] },
  { sentinels: ['redis', 'redis'], servers: ['cinnabar', 'cinnabar', 'redis'] },
])('the sentinels $sentinels fail over the servers $servers', async (plan) => {
  const { master, replicas, redis, successor, expectToFollow } = await launchWatched(plan);
  await redis.set('before', 1);
  expect(await redis.wait(2, 0)).toBe(2);
  await master.kill();
  const port = await successor();
  await eventually(() => redis.set('after', 2));
  expect(await redis.mget('before', 'after')).toEqual(['1', '2']);
  await master.start();
  for (const server of [master, ...replicas]) if (server.port !== port) await expectToFollow(server, port);
});

test("ours votes for Redis's sentinel, and adopts the master that it chose", async () => {
  const plan = { sentinels: ['cinnabar', 'redis'], servers: ['cinnabar', 'cinnabar'] };
  const { master, sentinels, successor } = await launchWatched(plan);
  // With a quorum that it cannot reach, ours never stands.
  await (await sentinels[0].connect()).call('SENTINEL', 'SET', 'm', 'quorum', 3);
  await master.kill();
  await successor();
  await eventually(() => expect(sentinels[1].log).toContain('+elected-leader'));
});

test('each kind starts from the file that the other wrote', async () => {
  const { sentinels } = await launchWatched({ sentinels: ['cinnabar', 'redis'], servers: ['redis', 'redis'] });
  for (const [i, implementation] of ['redis', 'cinnabar'].entries()) {
    const id = await (await sentinels[i].connect()).call('SENTINEL', 'MYID');
    await sentinels[i].kill();
    const config = readFileSync(sentinels[i].file('redis.conf'), 'utf8');
    const client = await (await launch({ implementation, program: 'redis-sentinel', config })).connect();
    expect(await client.call('SENTINEL', 'MYID')).toBe(id);
    expect(await client.call('INFO', 'sentinel')).toContain('slaves=1,sentinels=2');
  }
});

test("commands reply as Redis's do", async () => {
  const { master, sentinels } = await launchWatched({ sentinels: ['cinnabar', 'redis'], servers: ['redis', 'redis'] });
  const clients = await Promise.all(sentinels.map((sentinel) => sentinel.connect({ protocol: 3 })));
  const requests = [
    ...['MASTERS', 'MASTER m', 'REPLICAS m', 'SLAVES m', 'SENTINELS m', 'MASTER x', 'MASTER', 'NONSENSE', 'DEBUG'],
    ...['GET-MASTER-ADDR-BY-NAME m', 'GET-MASTER-ADDR-BY-NAME x', 'CKQUORUM m', 'INFO-CACHE x', 'PENDING-SCRIPTS'],
    ...['SET m quorum 0', 'SET m quorum 3 x', 'SET m x y', 'SET m quorum 3', 'CKQUORUM m', 'SET m rename-command a'],
    ...['SET m client-reconfig-script x', 'DEBUG ping-period 0', 'DEBUG ping-period', 'RESET x*', 'REMOVE x'],
    ...['CONFIG GET *', 'CONFIG SET loglevel x', 'CONFIG SET announce-port 65536', 'CONFIG SET a', 'CONFIG x y'],
    ...['MONITOR m 127.0.0.1 1 1', 'MONITOR n localhost 1 1', 'MONITOR n 127.0.0.1 x 1', 'MONITOR n 127.0.0.1 1 0'],
    ...['MONITOR n 127.0.0.1 65536 1', 'SIMULATE-FAILURE HELP', 'SIMULATE-FAILURE x', 'FAILOVER x', 'FLUSHCONFIG'],
    `IS-MASTER-DOWN-BY-ADDR 127.0.0.1 ${master.port} 0 *`,
    `IS-MASTER-DOWN-BY-ADDR 127.0.0.1 ${master.port} x *`,
  ].map((request) => `SENTINEL ${request}`);
  const blur = (wire) => wire.replace(/\$\d+\r\n(\d+|[0-9a-f]{40})\r\n/g, '(value)');
  for (const request of [
    ...requests,
    'ROLE',
    'PUBLISH a b',
    'INFO sentinel',
    'INFO memory',
    'GET k',
    'CONFIG GET port',
  ]) {
    const [ours, theirs] = await Promise.all(clients.map((client) => client.wire(...request.split(' '))));
    expect.soft(blur(ours), request).toBe(blur(theirs));
  }
  const [ours, theirs] = await Promise.all(clients.map((client) => client.call('COMMAND', 'LIST')));
  expect(ours.sort()).toEqual(
    theirs.filter((name) => !/^client\|(caching|getredir|tracking|no-evict)/.test(name)).sort(),
  );
});
