import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settle, startInProcess } from './in-process.ts';

test('keys that nobody reads expire on time, and others stay', async () => {
  const { connect, clock } = await startInProcess();
  const client = connect();
  await client.send('SET soon v PX 100', 'SET postponed v PX 100', 'PEXPIRE postponed 60000', 'SET hastened v EX 999');
  await client.send('PEXPIRE hastened 100', 'SET kept v PX 100', 'PERSIST kept');
  await clock.advance(99);
  expect(await client.send('DBSIZE')).toBe(':4');
  await clock.advance(41);
  expect(await client.send('DBSIZE')).toBe(':2');
  await clock.advance(60_000);
  expect(await client.send('DBSIZE', 'GET kept')).toBe(':1 $1 v');
});

test('deadlines are exact to 64 bits', async () => {
  const client = (await startInProcess()).connect();
  expect(await client.send('SET k v PXAT 9223372036854775807', 'PEXPIRETIME k')).toBe('+OK :9223372036854775807');
});

test('SET takes NX or XX after a comparison, and then needs both to hold', async () => {
  const client = (await startInProcess()).connect();
  expect(await client.send('SET k a IFNE b XX', 'SET k a IFNE b NX', 'SET k b IFEQ a XX')).toBe('$-1 +OK +OK');
  expect(await client.send('SET k c XX IFEQ b')).toBe('-ERR syntax error');
});

test('strings agree with a model through any changes of size, name and deadline, and leave no memory behind', async () => {
  const { connect, keyspace, clock } = await startInProcess();
  const client = connect();
  const key = fc.constantFrom('a', 'b', '', 'long'.repeat(70));
  const value = fc.tuple(fc.constantFrom('x', 'y'), fc.constantFrom(0, 1, 20, 8192, 8193)).map(([c, n]) => c.repeat(n));
  const step = fc.tuple(
    fc.constantFrom('SET', 'SETEX', 'APPEND', 'EXPIRE', 'PERSIST', 'RENAME', 'COPY', 'DEL'),
    key,
    key,
    value,
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
    const model = new Map();
    const commands = steps.map(([name, key, other, text]) => {
      const old = model.get(key);
      if (name.startsWith('SET')) model.set(key, { text, expires: name === 'SETEX' });
      else if (name === 'APPEND') model.set(key, { ...old, text: (old?.text ?? '') + text });
      else if (old && (name === 'EXPIRE' || name === 'PERSIST')) model.set(key, { ...old, expires: name === 'EXPIRE' });
      if (name === 'DEL' || name === 'RENAME') model.delete(key);
      if (old && (name === 'RENAME' || name === 'COPY')) model.set(other, old);
      const rest = {
        SET: [text],
        SETEX: [9, text],
        APPEND: [text],
        EXPIRE: [9],
        RENAME: [other],
        COPY: [other, 'REPLACE'],
      };
      return [name, key, ...(rest[name] ?? [])];
    });
    await client.send('PING', ...commands);
    for (const [name, { text }] of model)
      expect(await client.send(['GET', name])).toBe(`$${text.length} ${text}`.trim());
    await clock.advance(9100);
    expect(await client.send('DBSIZE')).toBe(`:${[...model.values()].filter(({ expires }) => !expires).length}`);
    await client.send('FLUSHALL');
    expect(keyspace.arena.usedBytes).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('after most keys are deleted, compaction gives their memory back and keeps the rest whole', async () => {
  const { connect, keyspace, clock } = await startInProcess();
  const client = connect();
  const names = Array.from({ length: 12_000 }, (_, i) => `key:${i}`);
  const survivors = names.filter((_, i) => i % 20 === 0);
  await client.send(...names.map((name) => `SETRANGE ${name} 4000 ${name}`));
  await client.send(['DEL', ...names.filter((_, i) => i % 20 !== 0)], ...survivors.map((name) => `EXPIRE ${name} 100`));
  await clock.advance(1000);
  while (keyspace.compactor.isRunning) await settle();
  expect(keyspace.arena.residentBytes).toBeLessThan(keyspace.arena.usedBytes * 1.5);
  const tails = await client.send(...survivors.map((name) => `GETRANGE ${name} 4000 -1`));
  expect(tails).toBe(survivors.map((name) => `$${name.length} ${name}`).join(' '));
  await clock.advance(100_000);
  await expect.poll(() => keyspace.databases[0].size).toBe(0);
});

test('compaction survives a large value being replaced by one of another type at any step', async () => {
  const { connect, keyspace } = await startInProcess();
  const client = connect();
  const [db] = keyspace.databases;
  const rename = (from, to) => db.move(Slice.fromText(from), db.write(Slice.fromText(from)), db, Slice.fromText(to));
  const swap = () => [rename('a', 'spare'), rename('b', 'a'), rename('spare', 'b')];
  await client.send(['ZADD', 'a', ...Array.from({ length: 1500 }, (_, i) => [i, `member:${i}`]).flat()]);
  await client.send(['RPUSH', 'b', ...Array.from({ length: 40 }, () => 'x'.repeat(7000))]);
  const digest = await client.send('DEBUG DIGEST');
  const filler = Array.from({ length: 200 }, (_, i) => `filler:${i}`);
  for (let stepsBefore = 1; stepsBefore < 24; stepsBefore++) {
    await client.send(...filler.map((name) => `SETRANGE ${name} 4000 x`), ['DEL', ...filler.filter((_, i) => i % 8)]);
    const finished = keyspace.compactor.start();
    for (let step = 0; step < stepsBefore; step++) keyspace.compactor.running?.job.next();
    swap();
    await finished;
    swap();
    await client.send(['DEL', ...filler]);
  }
  expect(await client.send('DEBUG DIGEST')).toBe(digest);
});

test('while nothing may expire, postponed deadlines take no more memory, and overdue keys go once they may', async () => {
  const { connect, keyspace, clock } = await startInProcess();
  const client = connect();
  keyspace.expiry.holds++;
  await client.send('SET overdue 1 PX 10', 'HSETEX hash PX 10 FIELDS 1 overdue 1');
  for (let i = 0; i < 200; i++) {
    await client.send(`SET key:${i} 1 PX 100`, `EXPIRE key:${i} 100000`);
    await clock.advance(30);
  }
  expect(keyspace.arena.usedBytes).toBeLessThan(200 * 150);
  expect(keyspace.databases[0].size).toBe(202);
  keyspace.expiry.holds--;
  await clock.advance(30);
  await expect.poll(() => keyspace.databases[0].size).toBe(200);
});

test('a value that is freed in the background may expire', async () => {
  const { connect, keyspace, kernel, clock } = await startInProcess();
  const client = connect();
  await client.send(['SADD', 'set', ...Array.from({ length: 3000 }, (_, i) => `m${i}`)], 'PEXPIRE set 1');
  await clock.advance(100);
  await expect.poll(() => keyspace.reclaimer.freedCount).toBe(1);
  await settle();
  expect(kernel.lifecycle.hasStopped).toBe(false);
});

test('a job may start another that ends in the same slice', async () => {
  const { kernel } = await startInProcess();
  const { background } = kernel;
  await background.start({ next: () => ({ done: true, value: void background.start([].values()) }) });
  await settle();
  expect(kernel.lifecycle.hasStopped).toBe(false);
});

test('commands that make garbage faster than the background frees it take bounded memory', async () => {
  const { connect, keyspace, kernel } = await startInProcess();
  const client = connect();
  await client.send(['SADD', 'set', ...Array.from({ length: 4000 }, (_, i) => `m${i}`)]);
  const setBytes = keyspace.arena.usedBytes;
  let peakBytes = 0;
  keyspace.keyModified.add(() => (peakBytes = Math.max(peakBytes, keyspace.arena.usedBytes)));
  await client.send(...Array.from({ length: 40 }, () => 'COPY set copy REPLACE'));
  expect(peakBytes).toBeLessThan(8 * setBytes);
  expect(kernel.lifecycle.hasStopped).toBe(false);
});
