import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startInProcess } from './in-process.ts';

const SMALL_LIMITS = { 'set-max-intset-entries': 4, 'set-max-listpack-entries': 3, 'set-max-listpack-value': 20 };
const numbered = (count, prefix = '') => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
/** The strings of a reply, none of which may hold a space or look like a header. */
const stringsOf = (reply) => reply.split(' ').filter((word) => !/^[$*]/.test(word));

test.each([
  ['integers', ['1', '-9223372036854775808'], 'intset'],
  ['text that only looks like an integer', ['1', '01'], 'listpack'],
  ['too many integers', numbered(5), 'hashtable'],
  ['too many integers for a listpack, then a word', [...numbered(3), 'a'], 'hashtable'],
  ['a long member', ['a', 'x'.repeat(21)], 'hashtable'],
])('a set of %s has the encoding that Redis gives it', async (_name, members, encoding) => {
  const client = (await startInProcess({ settings: SMALL_LIMITS })).connect();
  await client.send(...members.map((member) => `SADD s ${member}`));
  expect(stringsOf(await client.send('OBJECT ENCODING s'))).toEqual([encoding]);
  expect(stringsOf(await client.send('SMEMBERS s')).sort()).toEqual(members.toSorted());
});

test('sets agree with a model in every encoding, and leave no memory behind', async () => {
  const { connect, keyspace } = await startInProcess({ settings: SMALL_LIMITS });
  const client = connect();
  const key = fc.constantFrom('a', 'b', 'c');
  const member = fc.constantFrom(...numbered(6), '70000', '-9007199254740993', 'x', 'y', 'long'.repeat(70));
  const name = fc.constantFrom('SADD', 'SADD', 'SREM', 'SMOVE', 'COPY', 'SINTERSTORE', 'SUNIONSTORE', 'SDIFFSTORE');
  const step = fc.tuple(name, key, fc.array(key, { minLength: 1, maxLength: 3 }), fc.array(member, { minLength: 1 }));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
    const model = { a: [], b: [], c: [] };
    const commands = steps.map(([name, key, others, members]) => {
      const [first, ...rest] = others.map((other) => model[other]);
      const put = (target, list) => (model[target] = [...new Set(list)]);
      const without = (list, unwanted) => list.filter((one) => !unwanted.includes(one));
      if (name === 'SADD') put(key, [...model[key], ...members]);
      else if (name === 'SREM') put(key, without(model[key], members));
      else if (name === 'SUNIONSTORE') put(key, [first, ...rest].flat());
      else if (name === 'SDIFFSTORE') put(key, without(first, rest.flat()));
      else if (name === 'SINTERSTORE')
        put(
          key,
          first.filter((one) => rest.every((set) => set.includes(one))),
        );
      else if (name === 'COPY') {
        if (model[key].length > 0) put(others[0], model[key]);
        return [name, key, others[0], 'REPLACE'];
      } else {
        if (model[key].includes(members[0])) {
          put(key, without(model[key], [members[0]]));
          put(others[0], [...model[others[0]], members[0]]);
        }
        return [name, key, others[0], members[0]];
      }
      return [name, key, ...(name.endsWith('STORE') ? others : members)];
    });
    await client.send('PING', ...commands);
    for (const [key, members] of Object.entries(model)) {
      expect(stringsOf(await client.send(['SMEMBERS', key])).sort()).toEqual(members.toSorted());
    }
    expect(await client.send('DBSIZE')).toBe(`:${Object.values(model).filter((set) => set.length > 0).length}`);
    await client.send('FLUSHALL');
    expect(keyspace.arena.usedBytes).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('a difference with many small sets takes out each of them', async () => {
  const client = (await startInProcess()).connect();
  await client.send(['SADD', 'all', ...numbered(20)], ['SADD', 'most', ...numbered(15)]);
  await client.send('SADD a 15', 'SADD b 16', 'SADD c 17 x');
  expect(stringsOf(await client.send('SDIFF all a most b missing c'))).toEqual(['18', '19']);
});

test('a set that is named twice counts once', async () => {
  const client = (await startInProcess()).connect();
  await client.send('SADD a 1 2', 'SADD b 2 3');
  expect(await client.send('SDIFF a b a', 'SINTERCARD 2 a a', 'SINTER a b a')).toBe('*0 :2 *1 $1 2');
});

const ENCODINGS = [
  ['intset', numbered(100)],
  ['listpack', numbered(100, 'm')],
  ['hashtable', numbered(1500, 'm')],
];

test.each(ENCODINGS)(
  'SPOP from an %s removes what it returns, and enters the stream as SREM',
  async (_name, members) => {
    const { connect, recordEffects } = await startInProcess();
    const client = connect();
    await client.send(['SADD', 's', ...members]);
    const effects = recordEffects();
    const popped = stringsOf(await client.send('SPOP s', 'SPOP s 5', `SPOP s ${members.length - 16}`));
    const removals = effects().filter((effect) => effect.startsWith('SREM s '));
    expect(removals.flatMap((effect) => effect.split(' ').slice(2))).toEqual(popped);
    const rest = stringsOf(await client.send('SPOP s 10'));
    expect(effects()).toEqual(['DEL s']);
    expect([...popped, ...rest].sort()).toEqual(members.toSorted());
  },
);

test.each(ENCODINGS)('SRANDMEMBER of an %s repeats members only if asked to', async (_name, members) => {
  const client = (await startInProcess()).connect();
  await client.send(['SADD', 's', ...members]);
  for (const count of [10, 90, 2000]) {
    const picks = stringsOf(await client.send(`SRANDMEMBER s ${count}`));
    expect([picks.length, new Set(picks).size]).toEqual(Array(2).fill(Math.min(count, members.length)));
  }
  const picks = stringsOf(await client.send(`SRANDMEMBER s -${members.length * 30}`));
  expect(new Set(picks)).toEqual(new Set(members));
});

test('a count that no reply could hold drops the client at once', async () => {
  const client = (await startInProcess()).connect();
  await client.send('SADD s a');
  expect(await client.send('SRANDMEMBER s -9000000000000000000')).toBe('');
  expect(client.stream.destroyed).toBe(true);
});

test('SSCAN gives each member once', async () => {
  const client = (await startInProcess()).connect();
  const members = numbered(2000, 'm');
  await client.send(['SADD', 's', ...members]);
  const seen = [];
  let cursor = '0';
  do {
    const [next, ...page] = stringsOf(await client.send(`SSCAN s ${cursor} COUNT 150`));
    seen.push(...page);
    cursor = next;
  } while (cursor !== '0');
  expect(seen.sort()).toEqual(members.sort());
});
