import { commandGroup, Suspended } from '@cinnabar/kernel';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

test.each([
  {
    name: 'runs its commands at EXEC, and goes on past one that fails',
    send: ['MULTI', 'SET a x', 'INCR a', 'GET a', 'EXEC'],
    want: '+OK +QUEUED +QUEUED +QUEUED *3 +OK -ERR value is not an integer or out of range $1 x',
  },
  {
    name: 'runs nothing if a command could not be queued',
    send: ['MULTI', 'SET a x', 'GET', 'EXEC', 'GET a'],
    want: "+OK +QUEUED -ERR wrong number of arguments for 'get' command -EXECABORT Transaction discarded because of previous errors. $-1",
  },
  {
    name: 'survives a nested MULTI or WATCH',
    send: ['MULTI', 'MULTI', 'WATCH a', 'EXEC'],
    want: '+OK -ERR MULTI calls can not be nested -ERR WATCH inside MULTI is not allowed *0',
  },
  {
    name: 'ends when EXEC itself is refused',
    send: ['MULTI', 'EXEC now', 'EXEC'],
    want: "+OK -EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command -ERR EXEC without MULTI",
  },
  { name: 'ends at DISCARD', send: ['MULTI', 'SET a x', 'DISCARD', 'GET a'], want: '+OK +QUEUED +OK $-1' },
  { name: 'ends at RESET', send: ['MULTI', 'SET a x', 'RESET', 'GET a'], want: '+OK +QUEUED +RESET $-1' },
])('a transaction $name', async ({ send, want }) => {
  const { connect } = await startInProcess();
  expect(await connect().send(...send)).toBe(want);
});

test('a long transaction keeps every request, and enters the effect stream as one unit', async () => {
  const { connect, recordEffects } = await startInProcess();
  const effects = recordEffects();
  const client = connect();
  const writes = Array.from({ length: 2000 }, (_, i) => `SET key${i} value${i}`);
  await client.send('MULTI', ...writes.slice(0, 1000));
  await client.send(...writes.slice(1000), 'GET key0', 'EXEC');
  expect(effects()).toEqual(['MULTI', 'SELECT 0', ...writes, 'EXEC']);
});

test('a transaction is held to the limit on waiting input', async () => {
  const { connect } = await startInProcess({ settings: { 'client-query-buffer-limit': '1mb' } });
  const client = connect();
  await client.send('MULTI', ['SET', 'a', 'x'.repeat(600_000)]);
  expect(client.stream.destroyed).toBe(false);
  await client.send(['SET', 'a', 'x'.repeat(600_000)]);
  expect(client.stream.destroyed).toBe(true);
});

test('a transaction stays atomic across a suspended command', async () => {
  let finish = () => {};
  const work = new Promise((resolve) => (finish = resolve));
  const run = ({ reply }) => Suspended.on(work, () => reply.ok());
  const commands = [commandGroup('server')({ name: 'slow', summary: '', arity: 1, run })];
  const { connect } = await startInProcess({ features: [{ commands }] });
  const [client, other] = [connect(), connect()];
  await client.send('MULTI', 'INCR n', 'SLOW', 'INCR n');
  await client.send('EXEC');
  expect(await other.send('GET n')).toBe('');
  finish();
  expect(await client.replies()).toBe('*3 :1 +OK :2');
  expect(await other.replies()).toBe('$1 2');
});

test.each([
  { name: 'is set', before: [], between: ['SET k v'], isAborted: true },
  { name: 'is only read', before: ['SET k v'], between: ['GET k', 'SET other v'], isAborted: false },
  { name: 'is set in another database', before: [], between: ['SELECT 1', 'SET k v'], isAborted: false },
  { name: 'is flushed', before: ['SET k v'], between: ['FLUSHALL'], isAborted: true },
  { name: 'is missing during a flush', before: [], between: ['FLUSHALL'], isAborted: false },
  { name: 'is swapped in', before: ['SELECT 1', 'SET k v'], between: ['SWAPDB 0 1'], isAborted: true },
  { name: 'expires unnoticed', before: ['SET k v PX 150'], between: [], isAborted: true },
  { name: 'had expired, and is removed', before: ['SET k v PX 50'], between: ['GET k'], isAborted: false },
  { name: 'had expired, and is swapped away', before: ['SET k v PX 50'], between: ['SWAPDB 0 1'], isAborted: false },
  { name: 'had expired, and is set again', before: ['SET k v PX 50'], between: ['SET k v'], isAborted: true },
])('EXEC after a watched key $name', async ({ before, between, isAborted }) => {
  const { connect, clock, keyspace } = await startInProcess();
  const [client, other] = [connect(), connect()];
  keyspace.expiry.isActive = false;
  await other.send('PING', ...before);
  await clock.advance(100);
  await client.send('WATCH k');
  await other.send('PING', ...between);
  await clock.advance(100);
  expect(await client.send('MULTI', 'EXEC')).toBe(isAborted ? '+OK *-1' : '+OK *0');
  await clock.advance(1000);
  expect(keyspace.keyModified.isHeard).toBe(false);
});
