import { defineModule } from '@cinnabar/modules/api';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from './cluster.ts';
import { startSentinel } from './sentinel.ts';

async function start(starter, options) {
  const topology = await starter({ password: 'p "é', ...options });
  onTestFinished(() => topology.close());
  return topology;
}

test('under Sentinel, every node can crash and come back with what it knew', async () => {
  const deployment = await start(startSentinel, { replicas: 1 });
  const [first, second] = deployment.nodes;
  await first.call('SET', 'k', 'v');
  await first.call('WAIT', 1, 0);
  expect(await deployment.failover()).toBe(second);

  const all = [second, first, ...deployment.sentinels];
  const ports = all.map(({ port }) => port);
  for (const node of all.toReversed()) await deployment.kill(node);
  expect(first.role).toBe('down');
  await expect(first.call('PING')).rejects.toThrow('is not running');
  for (const node of all) await deployment.restart(node);
  await deployment.settled();
  expect(await deployment.master()).toBe(second);
  expect(all.map(({ port }) => port)).toEqual(ports);
  expect([first.role, await first.call('GET', 'k'), await second.call('GET', 'k')]).toEqual(['replica', 'v', 'v']);
});

test('a node comes back with the state that its module had before it was stopped', async () => {
  const catalogue = {
    name: 'notes',
    list: (notes) => notes.map((note) => ['NOTE', note]),
    restore: (notes, commands) => notes.splice(0, Infinity, ...commands.map((args) => args.text())),
  };
  const note = { summary: 'Keeps one.', arity: 2, access: 'write', run: ({ state, args }) => state.push(args.text()) };
  const stop = (notes) => notes.splice(0);
  const modules = [defineModule({ name: 'notes', start: () => [], stop, catalogue, commands: { note } })];
  const deployment = await start(startSentinel, { replicas: 0, sentinels: 1, modules });
  const [node] = deployment.nodes;
  await node.call('NOTE', 'first');
  await deployment.restart(node);
  expect(await node.call('NOTE', 'second')).toBe(2);
});

test('a cluster replaces a killed master, which comes back as its replica', async () => {
  const cluster = await start(startCluster, { failureTimeoutMs: 500 });
  const old = await cluster.masterOf('k');
  const id = await old.call('CLUSTER', 'MYID');
  await old.call('SET', 'k', 'v');
  await old.call('WAIT', 1, 0);
  await cluster.kill(old);
  await cluster.settled();
  const successor = await cluster.masterOf('k');
  expect(await successor.call('GET', 'k')).toBe('v');

  await cluster.restart(old);
  await cluster.settled();
  expect([old.role, await old.call('CLUSTER', 'MYID')]).toEqual(['replica', id]);
  await cluster.restart(old);
  expect(await cluster.failover(successor)).toBe(old);
  expect(await old.call('GET', 'k')).toBe('v');
});

test.each([
  [{ sentinels: 0 }, 'sentinels must be a whole number, 1 or more'],
  [{ config: { appendonly: true } }, 'cannot share the setting appendonly'],
  [{ config: { nosuch: 1 } }, 'nosuch'],
])('%j is refused', (options, message) => expect(startSentinel(options)).rejects.toThrow(message));
