import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eventually, launchForFile } from '../support/index.ts';
import { nodeRedis } from './support.ts';

const server = await launchForFile();
const BOOKS = {
  'book:1': { title: 'Running with Wolves', body: 'A wolf runs in the north', genre: 'Nature, Sci-Fi', price: '10' },
  'book:2': { title: 'Cooking', body: 'How to run a kitchen with no wolf at the door', genre: 'food', price: '25.5' },
  'book:3': { title: '分布式数据库', body: '我们喜欢开源的数据库，也喜欢Redis。', genre: 'food', price: '4' },
};

async function library(protocol) {
  const client = await nodeRedis(server, protocol);
  await Promise.all(
    Object.entries({ ...BOOKS, other: { title: 'wolf' } }).map(([key, book]) => client.hSet(key, book)),
  );
  const schema = { title: { type: 'TEXT', WEIGHT: 5, SORTABLE: true }, body: 'TEXT', genre: 'TAG', price: 'NUMERIC' };
  await client.ft.create('books', schema, { PREFIX: 'book:' });
  const find = async (query, options) =>
    (await client.ft.searchNoContent('books', query, options)).documents.map((key) => key.at(-1)).join('');
  return { client, ft: client.ft, find };
}

describe.each([2, 3] as const)('over RESP%i', (protocol) => {
  test('hashes are searched, sorted, paged and described', async () => {
    const { client, ft, find } = await library(protocol);
    expect(await ft.search('books', 'cooks')).toMatchObject({
      total: 1,
      documents: [{ id: 'book:2', value: BOOKS['book:2'] }],
    });
    const page = await ft.search('books', '*', {
      SORTBY: { BY: 'price', DIRECTION: 'DESC' },
      LIMIT: { from: 1, size: 1 },
      RETURN: ['price'],
    });
    expect([page.total, page.documents]).toEqual([3, [{ id: 'book:1', value: { price: '10' } }]]);
    expect(await find('*', { SORTBY: 'title' })).toBe('213');
    await client.hSet('book:2', 'year', 1999);
    await client.hSet('book:4', 'price', 'free');
    await ft.alter('books', { year: 'NUMERIC' });
    expect([await find('@year:[1999]'), await ft._list()]).toEqual(['2', ['books']]);
    expect(await ft.info('books')).toMatchObject({
      num_docs: 3,
      indexing: 0,
      attributes: { 0: { attribute: 'title', flags: ['SORTABLE'] } },
    });
    await ft.dropIndex('books', { DD: true });
    expect([(await client.keys('*')).sort(), await ft._list()]).toEqual([['book:4', 'other'], []]);
  });

  test('JSON documents are searched by path', async () => {
    const client = await nodeRedis(server, protocol);
    const schema = {
      '$.name': { type: 'TEXT', AS: 'name' },
      '$.tags[*]': { type: 'TAG', AS: 'tag' },
      '$.sizes': { type: 'NUMERIC', AS: 'size' },
    };
    await client.ft.create('things', schema, { ON: 'JSON' });
    const hat = { name: 'Red hat', tags: ['a,b', true], sizes: [1, 9] };
    await client.json.set('hat', '$', hat);
    expect((await client.ft.search('things', 'hats @tag:{a\\,b} @tag:{true} @size:[8 10]')).documents).toEqual([
      { id: 'hat', value: hat },
    ]);
    await client.json.arrPop('hat', { path: '$.sizes' });
    expect((await client.ft.search('things', '@size>1')).total).toBe(0);
    expect((await client.ft.search('things', 'red', { RETURN: ['name', '$.sizes'] })).documents[0].value).toEqual({
      name: 'Red hat',
      '$.sizes': '[1]',
    });
  });

  test('results are grouped, reduced and sorted', async () => {
    const { ft } = await library(protocol);
    const REDUCE = [
      { type: 'COUNT', AS: 'n' },
      { type: 'AVG', property: '@price', AS: 'mean' },
      { type: 'QUANTILE', property: '@price', quantile: 1, AS: 'top' },
      { type: 'FIRST_VALUE', property: '@title', BY: '@price', AS: 'cheapest' },
      { type: 'TOLIST', property: '@price' },
    ];
    const STEPS = [
      { type: 'GROUPBY', properties: '@genre', REDUCE },
      { type: 'SORTBY', BY: { BY: '@n', DIRECTION: 'DESC' } },
      { type: 'LIMIT', from: 0, size: 1 },
    ];
    const row = {
      genre: 'food',
      n: '2',
      mean: '14.75',
      top: '25.5',
      cheapest: '分布式数据库',
      __generated_aliastolistprice: expect.arrayContaining(['4', '25.5']),
    };
    expect(await ft.aggregate('books', '*', { STEPS })).toMatchObject({ total: 2, results: [row] });
    expect(
      (await ft.aggregate('books', 'kitchen', { LOAD: ['@__key', { identifier: '@price', AS: 'p' }] })).results,
    ).toEqual([{ __key: 'book:2', p: '25.5' }]);
  });
});

test.each([
  ['run', '12'],
  ['run', '2', { VERBATIM: true }],
  ['the wolf -kitchen', '1'],
  ['wolf ~kitchen', '21'],
  ['"wolf at the door"', '2'],
  ['"door wolf"', ''],
  ['kit* | @title:(wolves north)', '2'],
  ['@title|body:cooking', '2'],
  ['数据库', '3'],
  ['@body:(开源 redis)', '3'],
  ['@genre:{sci\\-fi | none}', '1'],
  ['@genre:{ FOOD } @price:[(4 +inf]', '2'],
  ['@price!=$p @body:$word', '2', { PARAMS: { p: 10, word: 'wolf' } }],
  ['wolf', '1', { FILTER: { field: 'price', min: 0, max: 20 } }],
  ['wolf', '2', { INKEYS: ['book:2', 'other'] }],
  ['wolf', '', { INFIELDS: 'title' }],
  ['cooking north|wolf', '2', { DIALECT: 1 }],
  ['@title:running north', '', { DIALECT: 1 }],
  ['@title:running north', '1'],
])('%s finds the books %j', async (query, expected, options) => {
  expect(await (await library(3)).find(query, options)).toBe(expected);
});

test('a score is BM25', async () => {
  const client = await nodeRedis(server);
  await Promise.all([
    client.hSet('a', 't', 'cat cat dog'),
    client.hSet('b', 't', 'dog'),
    client.ft.create('i', { t: 'TEXT' }),
  ]);
  const expected = (Math.log(1 + 1.5 / 1.5) * 2 * 2.2) / (2 + 1.2 * (0.25 + (0.75 * 3) / 2));
  expect((await client.ft.search('i', 'cat', { WITHSCORES: true })).documents[0].score).toBeCloseTo(expected, 9);
});

test.each([
  ['FT.CREATE i SCHEMA v VECTOR FLAT', "'VECTOR'"],
  ['FT.CREATE i TEMPORARY 5 SCHEMA t TEXT', "'TEMPORARY'"],
  ['FT.CREATE i SCHEMA t TEXT PHONETIC dm:en', 'PHONETIC'],
  ['FT.CREATE i LANGUAGE tamil SCHEMA t TEXT', "'tamil'"],
  ['FT.CREATE books SCHEMA t TEXT', 'Index already exists'],
  ['FT.ALTER books SCHEMA ADD new TEXT body TAG', 'Duplicate field'],
  ['FT.SEARCH missing *', 'Unknown index name'],
  ['FT.SEARCH books * HIGHLIGHT', "'HIGHLIGHT'"],
  ['FT.SEARCH books %wolf%', 'fuzzy'],
  ['FT.SEARCH books (wolf', 'Syntax error'],
  ['FT.SEARCH books @price:wolf', 'not of the type TEXT'],
  [`FT.SEARCH books ${'('.repeat(70)}`, '64 deep'],
  ['FT.AGGREGATE books * APPLY 1 AS x', "'APPLY'"],
  ['FT.AGGREGATE books * GROUPBY 1 @genre SORTBY 1 @price', 'not loaded'],
])('%s is refused', async (command, error) => {
  const { client } = await library(3);
  await expect(client.sendCommand(command.split(' '))).rejects.toThrow(error);
});

test('a user who may not read every key may not search', async () => {
  await library(3);
  const client = await server.connect();
  await client.call('ACL', 'SETUSER', 'clerk', 'on', 'nopass', '~other', '+@search');
  await client.call('AUTH', 'clerk', 'any');
  await expect(client.call('FT.SEARCH', 'books', '*')).rejects.toThrow('NOPERM');
});

const word = fc.constantFrom('red', 'reed', 'blue', 'green', 'grey', 'pink');
const number = fc.integer({ min: -50, max: 50 });
const text = fc.array(word, { maxLength: 4 }).map((words) => words.join(' '));
const documents = fc.record({ a: text, b: text, tag: word, n: number });
const has = (field, words) => ` ${field} `.includes(` ${words}`);
const { query: queries } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    word.map((w) => [w, (d) => has(`${d.a} ${d.b}`, `${w} `)]),
    word.map((w) => [`@a:${w.slice(0, 2)}*`, (d) => has(d.a, w.slice(0, 2))]),
    fc.tuple(word, word).map(([v, w]) => [`"${v} ${w}"`, (d) => has(`${d.a} . ${d.b}`, `${v} ${w} `)]),
    word.map((w) => [`@tag:{${w}}`, (d) => d.tag === w]),
    fc.tuple(number, number).map(([min, max]) => [`@n:[${min} (${max}]`, (d) => d.n >= min && d.n < max]),
    tie('query').map(([q, passes]) => [`-(${q})`, (d) => !passes(d)]),
    fc.tuple(tie('query'), tie('query')).map(([[p, f], [q, g]]) => [`(${p}) (${q})`, (d) => f(d) && g(d)]),
    fc.tuple(tie('query'), tie('query')).map(([[p, f], [q, g]]) => [`(${p})|(${q})`, (d) => f(d) || g(d)]),
  ),
}));

test('an index agrees with a scan through its build, rewrites, renames, deletes and expiry, and frees its memory', async () => {
  const client = await server.connect();
  const model = new Map();
  const change = (document, i) => {
    const key = `k${(i * 7919) % 1500}`;
    if (i % 11 === 0 && model.delete(key)) return i % 2 ? ['DEL', key] : ['PEXPIRE', key, 0];
    if (i % 13 === 0 && model.has(key)) {
      model.set(`r${i}`, model.get(key)).delete(key);
      return ['RENAME', key, `r${i}`];
    }
    model.set(key, document);
    return ['HSET', key, ...Object.entries(document).flat()];
  };
  await client.call('FLUSHALL');
  const commands = fc.sample(documents, { seed: 11, numRuns: 7000 }).map(change);
  commands.splice(1200, 0, 'FT.CREATE i SCHEMA a TEXT b TEXT tag TAG n NUMERIC'.split(' '));
  await client.pipeline([
    ...commands,
    ['HSET', 'brief', 'a', 'red'],
    ['PEXPIRE', 'brief', 1],
    ['HSET', 'was', 'a', 'red'],
    ['SET', 'was', 'red'],
  ]);
  await eventually(async () => expect(await client.wire('FT.INFO', 'i')).toContain('\r\nindexing\r\n:0\r\n'));
  await eventually(async () => expect(await client.call('FT.SEARCH', 'i', '*', 'LIMIT', 0, 0)).toEqual([model.size]));
  for (const [query, passes] of fc.sample(queries, { seed: 11, numRuns: 60 })) {
    const [total, ...keys] = await client.call(
      'FT.SEARCH',
      'i',
      query,
      'VERBATIM',
      'NOCONTENT',
      'LIMIT',
      0,
      9999,
      'DIALECT',
      2,
    );
    const expected = [...model].filter(([, document]) => passes(document)).map(([key]) => key);
    expect([query, total, keys.sort().join()]).toEqual([query, expected.length, expected.sort().join()]);
  }
  await client.call('DEL', 'brief', ...model.keys());
  const info = await client.call('FT.INFO', 'i');
  expect(
    ['num_docs', 'num_terms', 'total_index_memory_sz_mb'].map((name) => Number(info[info.indexOf(name) + 1])),
  ).toEqual([0, 0, 0]);
});

test('RETURN gives the bytes of a field that is not text', async () => {
  const client = await server.connect();
  await client.call('FLUSHALL');
  await client.call('FT.CREATE', 'i', 'SCHEMA', 'n', 'NUMERIC');
  await client.call('HSET', 'k', 'n', 1, 'image', Buffer.from([0xff, 0xfe]));
  expect(await client.wire('FT.SEARCH', 'i', '*', 'RETURN', 1, 'image')).toContain('$2\r\n\xff\xfe\r\n');
});

test('a document in which one index cannot follow its path still reaches the others', async () => {
  const client = await server.connect();
  await client.call('FLUSHALL');
  await client.call('FT.CREATE', 'matching', 'ON', 'JSON', 'SCHEMA', '$.list[?(@.text =~ @.pattern)].text', 'TEXT');
  await client.call('FT.CREATE', 'plain', 'ON', 'JSON', 'SCHEMA', '$.n', 'NUMERIC');
  await client.call('JSON.SET', 'k', '$', '{"n":1,"list":[{"text":"a","pattern":"("}]}');
  expect(await client.call('FT.SEARCH', 'plain', '*', 'NOCONTENT')).toEqual([1, 'k']);
  expect(await client.wire('FT.INFO', 'matching')).toContain('hash_indexing_failures\r\n:1\r\n');
});
