import { Cluster } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  attach,
  formCluster,
  launchMember,
  lineOf,
  meet,
  moveSlot,
  restartAsNew,
  untilFollowing,
  untilUp,
} from '../support/cluster.ts';
import { eventually, executable, launch, run, toValue } from '../support/index.ts';

const KEYS = Array.from({ length: 60 }, (_, i) => `key:${i}`);

const launchEach = (...implementations) =>
  Promise.all(implementations.map((implementation) => launchMember({ implementation })));

/** Counts every key up until it is stopped, and then checks that no acknowledged write is missing or doubled. */
function startLoad({ server: { host, port } }) {
  const cluster = new Cluster([{ host, port }], { maxRedirections: 200 }).on('error', () => {});
  onTestFinished(() => cluster.disconnect());
  let rounds = 0;
  let isStopped = false;
  const running = (async () => {
    for (; !isStopped; rounds++) await Promise.all(KEYS.map((key) => cluster.incr(key)));
  })();
  return async () => {
    isStopped = true;
    await running;
    expect(await Promise.all(KEYS.map((key) => cluster.get(key)))).toEqual(KEYS.map(() => `${rounds}`));
  };
}

describe.each(['redis', 'valkey'])('with %s', (peer) => {
  test('our nodes replace its masters one at a time, under load', async () => {
    const members = await launchEach(peer, peer, peer);
    await formCluster(members, 3);
    const stopLoad = startLoad(members[0]);
    for (const old of members.slice()) {
      const ours = await launchMember();
      await meet(ours, old);
      members.push(ours);
      await attach(ours, old, members);
      await ours.client.call('CLUSTER', 'FAILOVER');
      await untilFollowing(old, ours);
    }
    await stopLoad();
  }, 180_000);

  test('messages and slots cross both ways, and each kind votes for the other', async () => {
    const members = await launchEach('cinnabar', peer, 'cinnabar', peer, 'cinnabar');
    const [ours, theirs, third, theirReplica, ourReplica] = members;
    await formCluster(members, 3);
    for (const [sender, receiver] of [
      [ours, theirs],
      [theirs, ours],
    ]) {
      const subscriber = await receiver.server.connect();
      await subscriber.call('SUBSCRIBE', 'news');
      await eventually(async () => (await lineOf(sender, receiver))[7] === 'connected');
      await sender.client.call('PUBLISH', 'news', 'hello');
      expect(toValue(await subscriber.read())).toEqual(['message', 'news', 'hello']);
      await sender.client.call('CONFIG', 'SET', 'cluster-announce-hostname', 'named.test');
      await eventually(async () => (await lineOf(receiver, sender))[1].includes(',named.test'));
    }
    await theirs.client.call('SET', 'c', 'moved');
    await moveSlot(7365, theirs, ours);
    await moveSlot(1, ours, theirs);
    expect(await ours.client.call('GET', 'c')).toBe('moved');
    await eventually(async () => (await lineOf(third, theirs))[8] === '1');

    for (const [master, replica] of [
      [ours, theirReplica],
      [theirs, ourReplica],
    ]) {
      await master.server.kill();
      await eventually(async () => (await lineOf(third, replica))[2] === 'master', 60_000);
    }
    await untilUp([third, theirReplica, ourReplica]);
    expect(await theirReplica.client.call('GET', 'c')).toBe('moved');
  }, 180_000);

  test('it votes for our replica when a new node has taken the address of our master', async () => {
    const members = await launchEach('cinnabar', peer, peer, 'cinnabar');
    const [master, voter, , replica] = members;
    await formCluster(members, 3);
    await master.client.call('SET', 'b', 'kept');
    await eventually(async () => (await replica.client.call('DBSIZE')) === 1);
    await restartAsNew(master);
    await eventually(async () => (await lineOf(voter, replica))[2] === 'master', 30_000);
  }, 180_000);

  test("our server takes over its node's folder", async () => {
    const [old, other] = await launchEach(peer, peer);
    await formCluster([old, other], 2);
    await old.client.call('CLUSTER', 'SAVECONFIG');
    await old.server.kill();
    const ours = await launchMember({ args: ['--dir', old.server.dir] });
    expect(ours.id).toBe(old.id);
    await untilUp([ours, other]);
    await eventually(
      async () => (await other.client.wire('GET', 'b')) === `-MOVED 3300 127.0.0.1:${ours.server.port}\r\n`,
    );
  }, 180_000);
});

test("Redis's own tool creates, reshards and checks our cluster", async () => {
  const members = await launchEach(...Array(6).fill('cinnabar'));
  const addresses = members.map(({ server }) => `${server.host}:${server.port}`);
  const manage = async (...args) => {
    const { code, stdout } = await run(executable('redis', 'redis-cli'), ['--cluster', ...args, '--cluster-yes']);
    expect(code, stdout).toBe(0);
    return stdout;
  };
  const untilSound = () =>
    eventually(async () =>
      expect(await manage('check', addresses[0])).toMatch(/All nodes agree.*All 16384 slots covered/s),
    );
  await manage('create', ...addresses, '--cluster-replicas', '1');
  await untilUp(members);
  await untilSound();
  const stopLoad = startLoad(members[0]);
  await manage(
    'reshard',
    addresses[0],
    '--cluster-from',
    members[0].id,
    '--cluster-to',
    members[1].id,
    '--cluster-slots',
    '100',
  );
  await stopLoad();
  await untilSound();
  expect((await lineOf(members[0], members[1]))[8]).toBe('0-99');
}, 180_000);

describe('a slot that is moving', () => {
  /** The slot of the key b, which the first of two masters has. */
  const SLOT = 3300;

  async function startShard(...implementations) {
    const launchPatient = (implementation) =>
      launchMember({ implementation, args: ['--cluster-node-timeout', 60_000] });
    const [target, source, ...spares] = await Promise.all(['cinnabar', ...implementations].map(launchPatient));
    await formCluster([source, target], 2);
    for (const spare of spares) for (const master of [source, target]) await meet(spare, master);
    const follow = async (replica) => {
      await eventually(async () => (await lineOf(replica, target))[2] === 'master');
      await attach(replica, source, [source]);
    };
    const setSlot = (...state) => source.client.call('CLUSTER', 'SETSLOT', SLOT, ...state);
    const untilReplicated = async (count) => {
      await source.client.call('INCR', 'c');
      await eventually(async () => (await source.client.call('WAIT', count, 100)) === count);
    };
    const ask = `-ASK ${SLOT} 127.0.0.1:${target.server.port}\r\n`;
    return { source, target, spares, follow, setSlot, untilReplicated, ask };
  }

  async function replyAfterTakeover({ client }) {
    await client.call('CLUSTER', 'FAILOVER', 'TAKEOVER');
    return eventually(async () => {
      const reply = await client.wire('GET', 'b');
      return !reply.startsWith('-CLUSTERDOWN') && reply;
    });
  }

  test.each([
    ['cinnabar', 'valkey'],
    ['valkey', 'cinnabar'],
  ])('stays open when %s is replaced by %s', async (...implementations) => {
    const { target, spares, follow, setSlot, untilReplicated, ask } = await startShard(...implementations);
    await follow(spares[0]);
    await setSlot('MIGRATING', target.id, ...(implementations[0] === 'valkey' ? ['TIMEOUT', 30_000] : []));
    await untilReplicated(1);
    expect(await replyAfterTakeover(spares[0])).toBe(ask);
  });

  test('is not told to Redis during its first sync', async () => {
    const { source, target, setSlot, untilReplicated } = await startShard('cinnabar');
    await source.client.call('SET', 'c', 0);
    await source.client.call('CONFIG', 'SET', 'rdb-key-save-delay', 1_000_000);
    const redis = await launch({ implementation: 'redis', args: ['--replicaof', '127.0.0.1', source.server.port] });
    await eventually(async () => (await source.client.info('persistence')).rdb_bgsave_in_progress === '1');
    await setSlot('MIGRATING', target.id);
    await untilReplicated(1);
    expect(redis.log).not.toContain('CRITICAL');
  });

  test('is not taken up again if it was abandoned while Redis was a replica too', async () => {
    const { target, spares, follow, setSlot, untilReplicated } = await startShard('cinnabar', 'cinnabar', 'redis');
    await follow(spares[0]);
    await setSlot('MIGRATING', target.id);
    await follow(spares[1]);
    await setSlot('STABLE');
    await untilReplicated(2);
    expect(await replyAfterTakeover(spares[0])).toBe('$-1\r\n');
  });

  test('is told to the other replicas once Redis has gone', async () => {
    const shard = await startShard('cinnabar', 'cinnabar', 'redis');
    const [ours, redis] = shard.spares;
    for (const replica of shard.spares) await shard.follow(replica);
    await shard.setSlot('MIGRATING', shard.target.id);
    await redis.server.kill();
    await eventually(async () => (await shard.source.client.info('replication')).connected_slaves === '1');
    await shard.untilReplicated(1);
    expect(await replyAfterTakeover(ours)).toBe(shard.ask);
  });
});
