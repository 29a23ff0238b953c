import { Slice } from '@cinnabar/bytes';
import { finish } from '@cinnabar/keyspace';
import { Codecs, RdbWriter, sealPayload } from '@cinnabar/rdb';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { startInProcess } from './in-process.ts';

const VALKEY = 80;
/** 4102444800000, the start of 2100, as the layouts store it. */
const FAR = '00d8c32cbb030000';
const FAR_AS_SIZE = '81000003bb2cc3d800';
const TIMED_LISTPACK = `1e 1e000000 0600 816102 0101 f4${FAR}09 816202 817802 0001 ff`;
const SETTINGS = { 'enable-debug-command': 'yes' };

function payloadOf(hex, version = 12) {
  const writer = new RdbWriter();
  writer.raw(Slice.fromText(hex.replaceAll(' ', ''), 'hex'));
  return sealPayload(writer, version);
}

/** Each is {a: 1, b: x}, and in the timed ones `a` expires at FAR. */
const HASHES = [
  ['plain', '04 02 0161 c001 0162 0178', 11, -1],
  ['zipmap', '09 0e 02 0161 010231ffff 0162 010078 ff', 11, -1],
  ['ziplist', '0d 16 16000000 12000000 0400 000161 03f2 020162 030178 ff', 11, -1],
  ['listpack', '10 12 12000000 0400 816102 0101 816202 817802 ff', 11, -1],
  ["Redis's 22", `16 02 ${FAR_AS_SIZE} 0161 c001 00 0162 0178`, 12, 4102444800000],
  ["Redis's 23", `17 ${TIMED_LISTPACK}`, 12, 4102444800000],
  ["Redis's 24", `18 ${FAR} 02 01 0161 c001 00 0162 0178`, 12, 4102444800000],
  ["Redis's 25", `19 ${FAR} ${TIMED_LISTPACK}`, 12, 4102444800000],
  ["Valkey's 22", `16 02 0161 c001 ${FAR} 0162 0178 ffffffffffffffff`, VALKEY, 4102444800000],
];

/** Each is {1, 2}. */
const SETS = [
  ['plain', '02 02 c001 c002', 11],
  ['intset', '0b 0c 02000000 02000000 0100 0200', 11],
  ['listpack', '14 0b 0b000000 0200 0101 0201 ff', 11],
];

/** Each is {a: 1, b: 2.5}. */
const SORTED_SETS = [
  ['text', '03 02 0162 03322e35 0161 0131', 11],
  ['binary', '05 02 0162 0000000000000440 0161 000000000000f03f', 11],
  ['ziplist', '0c 18 18000000 12000000 0400 000161 03f2 020162 0303322e35 ff', 11],
  ['listpack', '11 14 14000000 0400 816102 0101 816202 83322e3504 ff', 11],
  ['unordered listpack', '11 14 14000000 0400 816202 83322e3504 816102 0101 ff', 11],
];

test.each(SORTED_SETS)('a sorted set loads from the %s layout into either encoding', async (_name, hex) => {
  const client = (await startInProcess()).connect();
  const load = [['RESTORE', 'z', 0, payloadOf(hex), 'REPLACE'], 'ZRANGE z 0 -1 WITHSCORES', 'OBJECT ENCODING z'];
  expect(await client.send(...load)).toBe('+OK *4 $1 a $1 1 $1 b $3 2.5 $8 listpack');
  await client.send('CONFIG SET zset-max-listpack-entries 1');
  expect(await client.send(...load)).toBe('+OK *4 $1 a $1 1 $1 b $3 2.5 $8 skiplist');
});

test.each(HASHES)('a hash loads from the %s layout, and expires on time', async (_name, hex, version, deadline) => {
  const { connect, clock } = await startInProcess();
  const client = connect();
  expect(await client.send(['RESTORE', 'h', 0, payloadOf(hex, version)], 'HGETALL h')).toBe(
    '+OK *4 $1 a $1 1 $1 b $1 x',
  );
  expect(await client.send('HPEXPIRETIME h FIELDS 2 a b')).toBe(`*2 :${deadline} :-1`);
  await clock.advance(4102444800100 - clock.now());
  expect(await client.send('HLEN h')).toBe(deadline === -1 ? ':2' : ':1');
});

test.each(SETS)("a set loads from the %s layout into the encoding of this server's settings", async (_name, hex) => {
  const settings = { 'set-max-intset-entries': 1, 'set-max-listpack-entries': 1 };
  const client = (await startInProcess({ settings })).connect();
  expect(await client.send(['RESTORE', 's', 0, payloadOf(hex)], 'SMISMEMBER s 1 2 3', 'OBJECT ENCODING s')).toBe(
    '+OK *3 :1 :1 :0 $9 hashtable',
  );
});

test.each([
  ['a member twice', '02 02 c001 0131'],
  ['a member as a string and as an integer', '14 0c 0c000000 0200 0101 813102 ff'],
  ['an intset out of order', '0b 0c 02000000 02000000 0200 0100'],
  ['no members', '0b 08 02000000 00000000'],
  ['a field twice', '10 11 11000000 0400 816102 0101 816102 0201 ff'],
  ['a field without a value', '10 0a 0a000000 0100 816102 ff'],
  ['a deadline that is not a number', '17 0f 0f000000 0300 816102 0101 817802 ff'],
  ['a deadline out of range', '16 01 817fffffffffffffff 0161 0178'],
  ['a scored member twice', '11 11 11000000 0400 816102 0101 816102 0201 ff'],
  ['a score of NaN', '05 01 0161 000000000000f87f'],
  ['a score that is not a number', '11 0d 0d000000 0200 816102 817802 ff'],
  ['no scored members', '05 00'],
  ['a count past its end', '04 80ffffffff 0161 0178'],
])('a payload with %s is refused', async (_name, hex) => {
  const client = (await startInProcess()).connect();
  expect(await client.send(['RESTORE', 'k', 0, payloadOf(hex)], 'DBSIZE')).toMatch(/^-ERR Bad data format.* :0$/);
});

test('a damaged payload is refused or gives a whole value, and leaks nothing', async () => {
  const { connect, keyspace } = await startInProcess({ settings: SETTINGS });
  const client = connect();
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(
    fc.constantFrom(...HASHES, ...SETS, ...SORTED_SETS),
    damage,
    async ([, hex, version], changes) => {
      const bytes = Buffer.from(hex.replaceAll(' ', ''), 'hex');
      for (const [at, byte] of changes) bytes[1 + (at % (bytes.length - 1))] = byte;
      const restore = ['RESTORE', 'k', 0, payloadOf(bytes.toString('hex'), version)];
      expect(await client.send(restore, 'DEBUG DIGEST-VALUE k', 'FLUSHALL')).toMatch(/^(\+OK|-ERR Bad data).* \+OK$/);
      expect(keyspace.arena.usedBytes).toBe(0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ['set', (i) => [`SADD k m${i}`], (i) => [`SREM k m${i}`, `SADD k new${i}`, 'SPOP k 3']],
  [
    'sorted set',
    (i) => [`ZADD k ${i % 50} m${i}`],
    (i) => [`ZREM k m${i}`, `ZADD k -1 m${i + 1} 7 new${i}`, 'ZPOPMAX k 2', 'ZREMRANGEBYRANK k 900 903'],
  ],
  [
    'hash',
    (i) => [`HSETEX k EX ${1 + i} FIELDS 1 f${i} v`],
    (i) => [`HDEL k f${i}`, `HSET k f${i + 1} longer new${i} v`, `HPERSIST k FIELDS 1 f${i + 2}`],
  ],
])('a large %s that changes while it is saved comes out as it was', async (_name, fill, change) => {
  const { connect, keyspace } = await startInProcess({ settings: SETTINGS });
  const client = connect();
  await client.send(...Array.from({ length: 3000 }, (_, i) => fill(i)).flat());
  const digest = await client.send('DEBUG DIGEST-VALUE k');
  const value = keyspace.values.of(keyspace.databases[0].peek(Slice.fromText('k')));
  const codec = new Codecs(keyspace).of(value);
  const writer = new RdbWriter();
  writer.byte(codec.rdbTypeOf(value));
  const remainder = codec.save(value, writer);
  vi.spyOn(keyspace.unfinishedValues, 'of').mockReturnValue(remainder);
  for (let round = 0; round < 3; round++) {
    await client.send(...Array.from({ length: 20 }, (_, i) => change(round * 100 + i * 4)).flat());
    remainder.step();
  }
  finish(remainder);
  expect(await client.send(['RESTORE', 'copy', 0, sealPayload(writer, 12)], 'DEBUG DIGEST-VALUE copy')).toBe(
    `+OK ${digest}`,
  );
});

test('a large sorted set whose scores tie is built in the order of its members', async () => {
  const client = (await startInProcess()).connect();
  const starts = ['', 'a', 'a\0', 'x'.repeat(120)];
  const pairs = Array.from({ length: 1200 }, (_, i) => [i % 7 === 0 ? i % 5 : 0, starts[i % 4] + (i >> 2).toString(3)]);
  await client.send(['ZADD', 'z', ...pairs.flat()]);
  const before = await client.send('ZRANGE z 0 -1');
  expect(await client.send('ZUNIONSTORE copy 2 z z AGGREGATE MAX')).toBe(':1200');
  expect(await client.send('ZRANGE copy 0 -1')).toBe(before);
});
