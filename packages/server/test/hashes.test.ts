import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

const numbered = (count) => Array.from({ length: count }, (_, i) => `f${i}`);

describe.each([
  ['a listpack', 512],
  ['a hash table', 0],
])('in %s', (_name, mostPacked) => {
  /** The hash `h` has `soon`, which expires in 100 ms, and `kept`, which does not. */
  async function start() {
    const server = await startInProcess({ settings: { 'hash-max-listpack-entries': mostPacked } });
    const client = server.connect();
    const effects = server.recordEffects();
    await client.send('HSET h soon 1 kept 2', 'HPEXPIRE h 100 FIELDS 1 soon');
    effects();
    return { ...server, client, effects };
  }

  test('a field that nobody reads expires on time, and the last takes its key along', async () => {
    const { client, clock, effects } = await start();
    await clock.advance(99);
    expect(await client.send('HLEN h', 'HPEXPIRE h 60000 FIELDS 1 kept')).toBe(':2 *1 :1');
    effects();
    await clock.advance(41);
    expect(await client.send('HLEN h')).toBe(':1');
    await clock.advance(60_000);
    expect(await client.send('DBSIZE')).toBe(':0');
    expect(effects()).toEqual(['HDEL h soon', 'HDEL h kept']);
  });

  test.each([
    ['RENAME', ['RENAME h other'], 0, 'other'],
    ['COPY', ['COPY h other DB 1', 'DEL h'], 1, 'other'],
    ['MOVE', ['MOVE h 1'], 1, 'h'],
    ['SWAPDB', ['SWAPDB 0 1'], 1, 'h'],
    ['a deadline on the key', ['EXPIRE h 100'], 0, 'h'],
    ['a longer value', [`HSETEX h KEEPTTL FIELDS 1 soon ${'x'.repeat(300)}`], 0, 'h'],
  ])('a deadline follows %s', async (_name, commands, db, key) => {
    const { client, clock } = await start();
    await client.send(...commands, `SELECT ${db}`);
    expect(await client.send('INFO keyspace')).toMatch(new RegExp(`db${db}:keys=1,.*subexpiry=1`));
    await clock.advance(140);
    expect(await client.send(`HLEN ${key}`, `HGET ${key} kept`)).toBe(':1 $1 2');
  });

  test.each(['FLUSHALL', 'DEL h', 'HDEL h soon', 'HPERSIST h FIELDS 1 soon', 'HSET h soon 3'])(
    'a deadline does not outlive %s',
    async (command) => {
      const { client, clock } = await start();
      await client.send(command, 'HSETNX h soon 3');
      expect(await client.send('INFO keyspace')).toContain('subexpiry=0');
      await clock.advance(140);
      expect(await client.send('HEXISTS h soon')).toBe(':1');
    },
  );

  test.each([
    ['HGET h soon', '$-1', ['HDEL h soon']],
    ['HRANDFIELD h 5', '*1 $4 kept', ['HDEL h soon']],
    ['HGETALL h', '*2 $4 kept $1 2', []],
    ['HSCAN h 0 NOVALUES', '*2 $1 0 *1 $4 kept', []],
    ['HTTL h FIELDS 2 soon kept', '*2 :-2 :-1', []],
    ['HEXPIRE h 9 FIELDS 1 soon', '*1 :-2', ['HDEL h soon']],
    ['HINCRBY h soon 5', ':5', ['MULTI', 'HDEL h soon', 'HINCRBY h soon 5', 'EXEC']],
  ])('%s does not see an overdue field', async (command, reply, want) => {
    const { client, clock, keyspace, effects } = await start();
    keyspace.expiry.isActive = false;
    await clock.advance(101);
    expect(await client.send(command)).toBe(reply);
    expect(effects()).toEqual(want);
  });

  test('while nothing may be removed, an overdue field is hidden but stays', async () => {
    const { client, clock, keyspace, effects } = await start();
    keyspace.expiry.holds++;
    await clock.advance(140);
    expect(await client.send('HGET h soon', 'HRANDFIELD h -2', 'HLEN h')).toBe('$-1 *2 $4 kept $4 kept :2');
    expect(effects()).toEqual([]);
  });

  test.each([
    ['HEXPIRE h 1 NX FIELDS 3 soon kept none', ['HPEXPIREAT h 1800000001000 FIELDS 1 kept']],
    ['HEXPIRE h 0 FIELDS 1 kept', ['HDEL h kept']],
    ['HGETEX h FIELDS 1 soon PERSIST', ['HPERSIST h FIELDS 1 soon']],
    ['HGETEX h FIELDS 1 soon', []],
    ['HGETDEL h FIELDS 2 kept none', ['HDEL h kept']],
    ['HSETEX h FNX PX 5 FIELDS 1 a b', ['MULTI', 'HSET h a b', 'HPEXPIREAT h 1800000000005 FIELDS 1 a', 'EXEC']],
    ['HSETEX h FIELDS 1 soon b KEEPTTL FXX', ['HSETEX h KEEPTTL FIELDS 1 soon b']],
    ['HINCRBYFLOAT h kept 0.1', ['HSET h kept 2.1']],
    ['HINCRBYFLOAT h soon 0.1', ['HSETEX h KEEPTTL FIELDS 1 soon 1.1']],
  ])('%s has effects that both Redis and Valkey execute', async (command, want) => {
    const { client, effects } = await start();
    await client.send(command);
    expect(effects()).toEqual(want);
  });
});

test('hashes agree with a model as time passes, and leave no memory behind', async () => {
  const { connect, keyspace, clock } = await startInProcess({ settings: { 'hash-max-listpack-entries': 6 } });
  const client = connect();
  const names = [...numbered(10), '7', 'long'.repeat(70)];
  const value = fc.oneof(
    { arbitrary: fc.constantFrom('a', '12', 'b'.repeat(30)), weight: 9 },
    fc.constant('c'.repeat(300)),
  );
  const action = fc.constantFrom('set', 'keep', 'setex', 'setex', 'expire', 'persist', 'delete', 'wait', 'copy');
  const step = fc.tuple(action, fc.constantFrom(...names), value, fc.integer({ min: 1, max: 9 }));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
    const model = new Map();
    for (const [action, field, value, seconds] of steps) {
      const old = model.get(field);
      // Half a second off the clock's steps, so that what is due has been removed.
      const deadline = clock.now() + seconds * 1000 - 500;
      const [command, result] = {
        set: [`HSET h ${field} ${value}`, { value }],
        keep: [`HSETEX h KEEPTTL FIELDS 1 ${field} ${value}`, { ...old, value }],
        setex: [`HSETEX h PXAT ${deadline} FIELDS 1 ${field} ${value}`, { value, deadline }],
        expire: [`HPEXPIREAT h ${deadline} FIELDS 1 ${field}`, old && { ...old, deadline }],
        persist: [`HPERSIST h FIELDS 1 ${field}`, old && { value: old.value }],
        delete: [`HDEL h ${field}`, undefined],
        wait: ['PING', old],
        copy: ['COPY h copy', old],
      }[action];
      await client.send(command, 'RENAME copy h');
      model.set(field, result);
      if (action === 'wait') await clock.advance(2000);
      for (const [name, state] of model) if (state === undefined || state.deadline < clock.now()) model.delete(name);
    }
    const states = names.map((name) => model.get(name));
    const values = states.map((state) => (state ? `$${state.value.length} ${state.value}` : '$-1'));
    const deadlines = states.map((state) => `:${state ? (state.deadline ?? -1) : -2}`);
    expect(await client.send('HLEN h', ['HMGET', 'h', ...names], ['HPEXPIRETIME', 'h', 'FIELDS', 12, ...names])).toBe(
      [`:${model.size}`, '*12', ...values, '*12', ...deadlines].join(' '),
    );
    await client.send('FLUSHALL');
    expect(keyspace.arena.usedBytes).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('the fields of a large hash go in the order of their deadlines, through a compaction', async () => {
  const { connect, keyspace, clock } = await startInProcess();
  const client = connect();
  const fields = numbered(4000);
  const secondsOf = (i) => 10 * (1 + ((i * 7) % 11));
  await client.send(
    ...fields.map((field, i) => `HSETEX h EX ${secondsOf(i)} FIELDS 1 ${field} ${field.padEnd(3000, '.')}`),
  );
  const alive = (seconds) => fields.filter((_, i) => secondsOf(i) > seconds);
  await clock.advance(90_500);
  await expect.poll(() => client.send('HLEN h'), { interval: 1 }).toBe(`:${alive(90).length}`);
  const bytesBefore = keyspace.arena.residentBytes;
  keyspace.compactor.start();
  while (keyspace.compactor.isRunning) await settle();
  expect(keyspace.arena.residentBytes).toBeLessThan(bytesBefore);
  await clock.advance(10_000);
  await expect.poll(() => client.send('HLEN h'), { interval: 1 }).toBe(`:${alive(100).length}`);
  expect(await client.send(...alive(100).map((field) => `HSTRLEN h ${field}`))).toMatch(/^(:3000 ?)+$/);
});
