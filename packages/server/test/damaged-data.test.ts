import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ArrivingBytes, Codecs, RdbError, RdbLoad } from '@cinnabar/rdb';
import { expect, test } from 'vitest';
import { fillEveryType, randomFrom, startWithFiles } from './files.ts';

const AOF_ON = { appendonly: true };
const frame = (line) =>
  line.split(' ').reduce((text, word) => `${text}$${word.length}\r\n${word}\r\n`, `*${line.split(' ').length}\r\n`);
const log = (...lines) => lines.map(frame).join('');
const GOOD = log('SET a 1', 'SET b 2');

function mutate(bytes, random) {
  const at = random(bytes.length);
  const copy = Buffer.from(bytes);
  if (random(8) === 0) return Buffer.concat([copy.subarray(0, at), copy.subarray(at + 1 + random(20))]);
  copy[at] = [0, 0x80, 0x81, 0xff, copy[at] + 1, copy[at] - 1, random(256)][random(7)];
  return copy;
}

/** Each type, both packed and in its large encoding. */
async function startFilled() {
  const server = await startWithFiles({ settings: { rdbcompression: false } });
  fillEveryType(server.run, 'packed:', 4);
  for (const limit of [
    'hash-max-listpack-entries',
    'set-max-listpack-entries',
    'zset-max-listpack-entries',
    'list-max-listpack-size',
  ])
    server.run('CONFIG', 'SET', limit, 2);
  fillEveryType(server.run, 'large:', 4);
  return server;
}

test('a damaged payload is refused, or gives a value that can be dumped and restored', async () => {
  const { run, kernel, keyspace } = await startFilled();
  const random = randomFrom(1);
  const payloads = run('KEYS', '*')
    .sort()
    .map((key) => Buffer.from(run('DUMP', key), 'latin1'));
  const restore = (key, payload) => run('RESTORE', key, 0, payload.toString('latin1'), 'REPLACE');
  expect(restore('key', mutate(payloads[0], random)).message).toContain('checksum');
  run('DEBUG', 'SET-SKIP-CHECKSUM-VALIDATION', 1);
  for (let round = 0; round < 1500; round++) {
    const reply = restore('key', mutate(payloads[round % payloads.length], random));
    if (reply !== 'OK') expect(reply.message).toMatch(/Bad data format|version or checksum/);
    else if (run('DUMP', 'key') !== null) expect(restore('copy', Buffer.from(run('DUMP', 'key'), 'latin1'))).toBe('OK');
  }
  run('FLUSHALL');
  expect([kernel.lifecycle.hasStopped, keyspace.arena.usedBytes]).toEqual([false, 0]);
});

test('a damaged snapshot is refused with its offset, and leaks nothing', async () => {
  const { run, dir, kernel, keyspace } = await startFilled();
  const random = randomFrom(2);
  run('SAVE');
  run('FLUSHALL');
  const good = readFileSync(join(dir, 'dump.rdb'));
  for (let round = 0; round < 300; round++) {
    const bytes = mutate(good, random);
    if (bytes.equals(good)) continue;
    const source = new ArrivingBytes();
    source.push(bytes);
    source.end();
    const load = new RdbLoad(kernel.get(Codecs), source);
    expect(() => [...load.run()]).toThrow(
      expect.objectContaining({ constructor: RdbError, message: expect.stringMatching(/^at offset \d+/) }),
    );
    load.discard();
  }
  await keyspace.reclaimer.caughtUp();
  expect(keyspace.arena.usedBytes).toBe(0);
});

test('a damaged log loads or is refused with its offset', async () => {
  const random = randomFrom(3);
  const good = Buffer.from(`#TS:1\r\n${log('SELECT 1', 'MULTI', 'RPUSH l a', 'INCR n', 'EXEC')}${GOOD}`);
  for (let round = 0; round < 25; round++) {
    const outcome = await startWithFiles({ settings: AOF_ON, files: { 'appendonly.aof': mutate(good, random) } }).then(
      ({ run }) => run('PING'),
      (error) => error.message,
    );
    expect(outcome).toMatch(/^PONG$|appendonly\.aof, at offset \d+/);
  }
});

test.each([
  { name: 'command', tail: log('SET c 3').slice(0, -3) },
  { name: 'transaction', tail: log('MULTI', 'SET c 3') },
  { name: 'annotation', tail: '#TS:17' },
  { name: 'command whose length is damaged', tail: `*2\r\n$3\r\nDEL\r\n$900\r\nc\r\n${log('SET c 3')}` },
])('a torn $name is cut off and kept aside', async ({ tail }) => {
  const files = { 'appendonly.aof': GOOD + tail };
  const { run, dir } = await startWithFiles({ settings: AOF_ON, files });
  expect(run('MGET', 'a', 'b', 'c')).toEqual(['1', '2', null]);
  expect(readFileSync(join(dir, 'appendonlydir/appendonly.aof'), 'latin1')).toBe(GOOD);
  expect(
    readFileSync(
      join(
        dir,
        readdirSync(dir).find((name) => name.includes('.cut-')),
      ),
      'latin1',
    ),
  ).toBe(tail);
  await expect(startWithFiles({ settings: { ...AOF_ON, 'aof-load-truncated': false }, files })).rejects.toThrow(
    'Unexpected end of file',
  );
});

test.each([
  { damage: 'junk\r\n', cause: "expected '*'" },
  { damage: '*0\r\n', cause: 'no words' },
  { damage: '*1\r\n$2\r\nPING\r\n', cause: 'Bad file format' },
  { damage: log('EXEC'), cause: 'no MULTI' },
  { damage: log('FROB k'), cause: "Unknown command 'FROB'" },
  { damage: log('SET k'), cause: 'wrong number of arguments' },
])('a log with $damage in the middle stops the start', async ({ damage, cause }) => {
  const { message } = await startWithFiles({
    settings: AOF_ON,
    files: { 'appendonly.aof': GOOD + damage + GOOD },
  }).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).toContain(`at offset ${GOOD.length}`);
});

test.each([
  {
    manifest: '\ufeff# restored\r\nFILE base SEQ 1 TYPE B\r\nfile "in cr" seq 1 type i startoffset 0\r\n\r\n',
    outcome: '3',
  },
  { manifest: 'file base seq 1 type b\n\nfile "in cr" seq 1 type i\n', outcome: 'a blank line), at line 2' },
  { manifest: 'file base seq 1 type b\rfile "in cr" seq 1 type i\r', outcome: '3' },
  { manifest: 'file base seq 1 type b file "in cr" seq 1 type i\n', outcome: 'two lines were joined' },
  { manifest: 'file ../base seq 1 type b\n', outcome: "can't be a path" },
  { manifest: 'file lost seq 1 type b\n', outcome: 'lost cannot be read: No such file' },
  { manifest: 'file torn seq 1 type b\nfile "in cr" seq 1 type i\n', outcome: 'not the last file' },
])('a manifest gives $outcome', async ({ manifest, outcome }) => {
  const contents = { 'appendonly.aof.manifest': manifest, base: GOOD, torn: `${GOOD}*`, 'in cr': log('INCR b') };
  const files = Object.fromEntries(Object.entries(contents).map(([name, text]) => [`appendonlydir/${name}`, text]));
  const got = await startWithFiles({ settings: AOF_ON, files }).then(
    ({ run }) => run('GET', 'b'),
    (error) => error.message,
  );
  expect(got).toContain(outcome);
});

test('a key that is overdue when its log is loaded can still be given more time further on', async () => {
  const files = { 'appendonly.aof': log('SET kept 1 PXAT 5', 'SET gone 1 PXAT 5', 'PERSIST kept') };
  expect((await startWithFiles({ settings: AOF_ON, files })).run('MGET', 'kept', 'gone')).toEqual(['1', null]);
});

test('a command that a logged script tries in vain does not stop the load', async () => {
  const files = { 'appendonly.aof': log("EVAL redis.pcall('GET');redis.call('SET','a',1) 0") };
  expect((await startWithFiles({ settings: AOF_ON, files })).run('GET', 'a')).toBe('1');
});
