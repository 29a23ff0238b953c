/** Many clients, and slow ones. */
import { expect, test } from 'vitest';
import { eventually, launch, toWire } from './support/index.ts';

const MB = 2 ** 20;

test('10,000 clients are served at once, and the next is refused', { timeout: 120_000 }, async () => {
  const server = await launch();
  const clients = [await server.connect()];
  // On a machine that allows fewer open files, this is as many as it can serve.
  const most = Number((await clients[0].info('clients')).maxclients);
  while (clients.length < most) {
    const batch = Array.from({ length: Math.min(250, most - clients.length) }, async () => {
      const client = await server.connect();
      await client.call('PING');
      return client;
    });
    clients.push(...(await Promise.all(batch)));
  }
  expect(toWire(await (await server.connect()).read())).toBe('-ERR max number of clients reached\r\n');

  const [producer, ...workers] = clients;
  const jobs = workers.map((worker) => worker.call('BLPOP', 'jobs', 0));
  await eventually(async () => expect((await producer.info('clients')).blocked_clients).toBe(String(most - 1)));
  await producer.call('RPUSH', 'jobs', ...workers.keys());
  expect(new Set((await Promise.all(jobs)).map(([, job]) => job)).size).toBe(most - 1);

  for (const worker of workers) worker.socket.resetAndDestroy();
  await eventually(async () => expect((await producer.info('clients')).connected_clients).toBe('1'));
});

test('maxclients is held under the limit on open files, so that a full server can still save', async () => {
  const server = await launch({ wrapper: ['sh', '-c', 'ulimit -n 100 && exec "$@"', 'sh'] });
  const admin = await server.connect();
  await eventually(() => expect(server.log).toContain("maxclients has been reduced to 36, since 'ulimit -n' is 100"));
  await expect(admin.call('CONFIG', 'SET', 'maxclients', 37)).rejects.toThrow('try with 36');
  for (let count = 1; count < 36; count++) await (await server.connect()).call('PING');
  expect(toWire(await (await server.connect()).read())).toContain('max number of clients');
  expect(await admin.call('SAVE')).toBe('OK');
});

test('unread replies count towards maxmemory until they are read', async () => {
  const server = await launch({ args: ['--maxmemory', '20mb'] });
  const [admin, deaf] = [await server.connect(), await server.connect()];
  await admin.call('SET', 'big', Buffer.alloc(MB));
  deaf.write('GET big\r\n'.repeat(50)).socket.pause();
  await eventually(() => expect(admin.call('SET', 'k', 'v')).rejects.toThrow('OOM'));
  deaf.socket.resume();
  await deaf.readMany(50);
  await eventually(async () => expect((await admin.info('memory')).mem_clients_normal).toBe('0'));
  expect(await admin.call('SET', 'k', 'v')).toBe('OK');
});
