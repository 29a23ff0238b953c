import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

test.each([
  ['a write as it came', 'incrby n 2', ['incrby n 2']],
  ['no read', 'GET k', []],
  ['no write that changes nothing', 'SETNX k x', []],
  ['no write that fails', 'INCR k', []],
  ['a relative TTL as absolute', 'SETEX k 10 x', ['SET k x PXAT 1800000010000']],
  ['a conditional SET without its condition', 'SET k x IFEQ v GET', ['SET k x']],
  ['EXPIRE as PEXPIREAT', 'EXPIRE k 1 NX', ['PEXPIREAT k 1800000001000']],
  ['a deadline in the past as DEL', 'GETEX k EXAT 1', ['DEL k']],
  ['DELIFEQ as DEL', 'DELIFEQ k v', ['DEL k']],
  ['a float sum as its result', 'INCRBYFLOAT n 0.1', ['SET n 0.1 KEEPTTL']],
  [
    'several effects as a transaction',
    'MSETEX 2 a 1 b 2 KEEPTTL',
    ['MULTI', 'SET a 1 KEEPTTL', 'SET b 2 KEEPTTL', 'EXEC'],
  ],
  ['a flush', 'FLUSHALL', ['FLUSHALL']],
])('the effect stream has %s', async (_name, command, want) => {
  const { connect, recordEffects } = await startInProcess();
  const effects = recordEffects();
  const client = connect();
  await client.send('SET k v');
  expect(effects()).toEqual(['SELECT 0', 'SET k v']);
  await client.send(command);
  expect(effects()).toEqual(want);
});

test('an expired key is deleted in the stream before the write that found it', async () => {
  const { connect, recordEffects, clock, keyspace } = await startInProcess();
  const client = connect();
  keyspace.expiry.isActive = false;
  await client.send('SELECT 3', 'SET n 5 PX 10');
  await clock.advance(11);
  const effects = recordEffects();
  expect(await client.send('INCR n')).toBe(':1');
  expect(effects()).toEqual(['MULTI', 'SELECT 3', 'DEL n', 'INCR n', 'EXEC']);
});

test('effects go out before the replies that depend on them', async () => {
  const { connect, kernel } = await startInProcess();
  const sentBeforeEffects = [];
  kernel.effects.subscribe({ consume: () => sentBeforeEffects.push(kernel.clients.outputBytes) });
  expect(await connect().send('SET a 1', 'SET b 2')).toBe('+OK +OK');
  expect(sentBeforeEffects).toEqual([0]);
});

test('the writes of a pipeline keep their order among reads, rewritten commands and transactions', async () => {
  const { connect, recordEffects } = await startInProcess();
  const effects = recordEffects();
  const sets = Array.from({ length: 100 }, (_, i) => `SET k${i} ${'v'.repeat(5 * i + 1)}`);
  const transaction = ['MULTI', 'INCR n', 'INCR n', 'EXEC'];
  await connect().send(...sets, 'GET k1', 'DEL k1', 'DELIFEQ k0 v', 'DEL k2', ...transaction, 'DEL k3');
  expect(effects()).toEqual(['SELECT 0', ...sets, 'DEL k1', 'DEL k0', 'DEL k2', ...transaction, 'DEL k3']);
});
