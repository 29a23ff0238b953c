import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { eventually, launchForFile } from './support/index.ts';

const password = 'pass word';
const server = await launchForFile({ args: ['--requirepass', password] });
const { host, port } = server;
const admin = await server.connect();
await admin.call('AUTH', password);
beforeEach(async () => {
  await admin.call('FLUSHALL');
});

describe.each([2, 3] as const)('ioredis over RESP%i', (protocol) => {
  function connect(options = {}) {
    const redis = new Redis({ host, port, password, protocol, ...options });
    onTestFinished(() => redis.disconnect());
    return redis;
  }

  test('authenticates, selects and names itself', async () => {
    const info = await connect({ db: 3, connectionName: 'worker' }).client('INFO');
    expect(String(info).trim().split(' ')).toEqual(
      expect.arrayContaining(['db=3', 'name=worker', `resp=${protocol}`, 'lib-name=ioredis']),
    );
  });

  test('reads and writes text, bytes and numbers', async () => {
    const redis = connect();
    const bytes = Buffer.from([0, 13, 10, 255]);
    await redis.mset('text', '朱砂', bytes, bytes);
    expect(await redis.mget('text', 'missing')).toEqual(['朱砂', null]);
    expect(await redis.getBuffer(bytes)).toEqual(bytes);
    expect(await redis.incrbyfloat('number', 0.1)).toBe('0.1');
    expect(await redis.set('text', 'other', 'PX', 1000, 'NX')).toBeNull();
  });

  test('an error in a pipeline affects only its own command', async () => {
    const results = await connect().pipeline().set('k', 'x').incr('k').get('k').exec();
    expect(results?.map(([error, value]) => error?.message ?? value)).toEqual([
      'OK',
      'ERR value is not an integer or out of range',
      'x',
    ]);
  });

  test('scans every key', async () => {
    const redis = connect();
    const keys = Array.from({ length: 2000 }, (_, i) => `key:${i}`);
    await redis.mset(keys.flatMap((key) => [key, 1]));
    expect(new Set((await redis.scanStream({ count: 100 }).toArray()).flat())).toEqual(new Set(keys));
  });

  test('reconnects to the same database after it is killed', async () => {
    const redis = connect({ db: 1 });
    await redis.set('k', 'v');
    const id = await redis.client('ID');
    expect(await admin.call('CLIENT', 'KILL', 'ID', id)).toBe(1);
    await eventually(async () => expect(await redis.client('ID')).toBeGreaterThan(id));
    expect(await redis.get('k')).toBe('v');
  });
});

describe.each([2, 3] as const)('node-redis over RESP%i', (RESP) => {
  async function connect(options = {}) {
    const client = createClient({ socket: { host, port, reconnectStrategy: false }, password, RESP, ...options });
    onTestFinished(() => (client.isOpen ? client.destroy() : undefined));
    return client.on('error', () => {}).connect();
  }

  test('authenticates, selects and names itself', async () => {
    const client = await connect({ database: 3, name: 'worker' });
    expect(await client.clientInfo()).toMatchObject({ db: 3, name: 'worker', resp: RESP });
  });

  test('is refused with the wrong password', async () => {
    await expect(connect({ password: 'wrong' })).rejects.toThrow('WRONGPASS');
  });

  test('reads, writes and sees keys expire', async () => {
    const client = await connect();
    expect(await Promise.all([client.set('n', '41'), client.incr('n'), client.get('n')])).toEqual(['OK', 42, '42']);
    expect(await client.configGet('databases')).toEqual({ databases: '16' });
    await client.set('brief', 'v', { expiration: { type: 'PX', value: 1 } });
    await eventually(async () => expect(await client.dbSize()).toBe(1));
  });
});
