import { expect, test } from 'vitest';
import { eventually, launch } from './support/index.ts';

const LIBRARY = `#!lua name=stock
redis.register_function('add', function(keys, args) return redis.call('incrby', keys[1], args[1]) end)
redis.register_function{function_name = 'count', flags = {'no-writes'}, callback = function(keys) return redis.call('get', keys[1]) end}`;

test.for([
  ['a snapshot', [], 'SAVE'],
  ['the append-only file', ['--appendonly', 'yes'], 'PING'],
])('functions and their effects come back from %s', async ([, args, command]) => {
  const server = await launch({ args });
  const client = await server.connect();
  await client.call('FUNCTION', 'LOAD', LIBRARY);
  await client.call('FCALL', 'add', 1, 'apples', 2);
  await client.call(command);
  await server.kill();
  await server.restart();
  await eventually(async () => expect(await (await server.connect()).call('FCALL', 'add', 1, 'apples', 3)).toBe(5));
});

test('a replica gets the functions, and runs those that only read', async () => {
  const [masterServer, replicaServer] = await Promise.all([
    launch({ args: ['--repl-diskless-sync-delay', 0] }),
    launch(),
  ]);
  const [master, replica] = await Promise.all([masterServer.connect(), replicaServer.connect()]);
  await master.call('FUNCTION', 'LOAD', LIBRARY);
  await replica.call('REPLICAOF', '127.0.0.1', masterServer.port);
  await master.call('FCALL', 'add', 1, 'apples', 2);
  await eventually(async () => expect(await replica.call('FCALL', 'count', 1, 'apples')).toBe('2'));
  await expect(replica.call('FCALL', 'add', 1, 'apples', 1)).rejects.toThrow('READONLY');
});
