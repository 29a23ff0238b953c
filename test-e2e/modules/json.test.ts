import { describe, expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';
import { nodeRedis } from './support.ts';

const server = await launchForFile();
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

describe.each([2, 3] as const)('over RESP%i', (protocol) => {
  test('documents are set, read, merged and deleted', async () => {
    const client = await nodeRedis(server, protocol);
    const { json } = client;
    expect(await json.set('d', '$', { name: '朱砂', tags: { a: 1 } })).toBe('OK');
    expect([await json.set('d', '$.name', 'x', { NX: true }), await json.set('d', '$.no', 1, { XX: true })]).toEqual([
      null,
      null,
    ]);
    expect([await json.set('d', '$.tags.b', [2]), await json.set('d', '$.no.such', 1)]).toEqual(['OK', null]);
    await json.merge('d', '$', { tags: { a: null, c: { d: null } } });
    expect(await json.get('d')).toEqual({ name: '朱砂', tags: { b: [2], c: {} } });
    expect(await json.get('d', { path: ['$.name', '.tags.b'] })).toEqual({ '$.name': ['朱砂'], '.tags.b': [[2]] });
    await json.mSet([
      { key: 'e', path: '$', value: { name: 1 } },
      { key: 'd', path: '$.name', value: 2 },
    ]);
    await client.set('text', 'x');
    expect(await json.mGet(['d', 'e', 'text', 'missing'], '$.name')).toEqual([[2], [1], null, null]);
    expect([await json.type('d'), await json.type('d', { path: '$.*' }), await json.type('missing')]).toEqual([
      'object',
      ['integer', 'object'],
      null,
    ]);
    expect([await json.objKeys('d'), await json.objLen('d', { path: '$.*' })]).toEqual([
      ['name', 'tags'],
      [null, 2],
    ]);
    expect([
      await json.clear('d', { path: '$.*' }),
      await json.del('d', { path: '$.tags' }),
      await json.get('d'),
    ]).toEqual([2, 1, { name: 0 }]);
    expect([await json.forget('d'), await client.exists('d'), await client.type('e')]).toEqual([1, 0, 'ReJSON-RL']);
  });

  test('arrays, strings, numbers and booleans are edited in place', async () => {
    const { json } = await nodeRedis(server, protocol);
    await json.set('d', '$', { list: [1], text: 'é', count: 1, isOn: true });
    expect(await json.arrAppend('d', '$.*', 2, 3)).toEqual([3, null, null, null]);
    expect([await json.arrInsert('d', '.list', -1, 'x'), await json.arrIndex('d', '$.list', 'x')]).toEqual([4, [2]]);
    expect([await json.arrPop('d', { path: '.list', index: 0 }), await json.arrTrim('d', '$.list', 1, 9)]).toEqual([
      1,
      [2],
    ]);
    expect([await json.strAppend('d', 'a', { path: '$.text' }), await json.strLen('d', { path: '.text' })]).toEqual([
      [3],
      3,
    ]);
    expect([await json.numIncrBy('d', '$.count', 2), await json.numMultBy('d', '$.count', 0.5)]).toEqual([[3], [1.5]]);
    expect([await json.toggle('d', '$.isOn'), await json.arrLen('d', { path: '.list' })]).toEqual([[0], 2]);
    expect(await json.get('d')).toEqual({ list: ['x', 3], text: 'éa', count: 1.5, isOn: false });
  });
});

test('key order, 64-bit integers and floats are kept, through DUMP and RESTORE too', async () => {
  const client = await server.connect();
  const text = '{"z":-9223372036854775808,"2":9007199254740993,"1":[1.0,-0.0,1e300,0.1,null,true],"__proto__":"\\n"}';
  await client.call('JSON.SET', 'exact', '$', text);
  await client.call(
    'RESTORE',
    'again',
    0,
    Buffer.from((await client.wire('DUMP', 'exact')).replace(/^.*\r\n|\r\n$/g, ''), 'latin1'),
  );
  expect(await client.call('JSON.GET', 'again')).toBe(text);
  expect(await client.call('JSON.NUMINCRBY', 'again', '["2"]', 2)).toBe('9007199254740995');
  expect(await client.call('JSON.RESP', 'again', '$["1"][3:]')).toEqual(['0.1', null, 'true']);
  await client.call('JSON.SET', 'again', '.', '{"a":[1],"b":{}}');
  expect(await client.call('JSON.GET', 'again', 'INDENT', '\t', 'NEWLINE', '\n', 'SPACE', ' ')).toBe(
    JSON.stringify({ a: [1], b: {} }, null, '\t'),
  );
});

test('text that is not UTF-8 is refused, though the replacement character is not', async () => {
  const client = await server.connect();
  await expect(client.call('JSON.SET', 'k', '$', Buffer.from([0x22, 0xff, 0x22]))).rejects.toThrow('not valid UTF-8');
  expect(await client.call('JSON.SET', 'k', '$', '"\ufffd"')).toBe('OK');
});

test('the size that is counted follows changes at overlapping paths', async () => {
  const client = await server.connect();
  const edits = [
    'ARRAPPEND $..* [1]',
    'ARRPOP $..* 0',
    'SET $..b {"b":[2]}',
    'MERGE $..b {"c":1,"b":null}',
    'ARRTRIM $..* 1 1',
    'DEL $..[0,0,1]',
    'CLEAR $..*',
  ];
  await client.call('JSON.SET', 'size1', '$', '{"a":[[1,[2]],[3,{"b":{"b":1}}],{"b":"text"}]}');
  for (const [name, ...words] of edits.map((edit) => edit.split(' '))) {
    await client.call(`JSON.${name}`, 'size1', ...words);
    await client.call('COPY', 'size1', 'size2', 'REPLACE');
    expect(await client.call('MEMORY', 'USAGE', 'size1')).toBe(await client.call('MEMORY', 'USAGE', 'size2'));
  }
});

test.each([
  ['JSON.SET d $ {"a":', 'invalid JSON'],
  ['JSON.SET d $ "\\ud800"', 'surrogate'],
  [`JSON.SET d $ ${nested(129)}`, '128 deep'],
  [`JSON.SET d $.new ${nested(128)}`, '128 deep'],
  [`JSON.ARRAPPEND d $.list ${nested(127)}`, '128 deep'],
  ['JSON.SET d $ 1 FPHA FP16', "'FPHA'"],
  ['JSON.SET other $.a 1', 'at the root'],
  ['JSON.MSET d $ 1 other $.a 1', 'at the root'],
  ['JSON.MSET d $.list 1 d $.big[ 1', 'invalid JSONPath'],
  ['JSON.SET d $.list[5] 1', 'out of range'],
  ['JSON.ARRINSERT d $.list 2 1', 'out of bounds'],
  ['JSON.NUMMULTBY d $..* 9223372036854775807', 'overflow'],
  ['JSON.STRLEN d .list', 'expected string but found array'],
  ['JSON.GET d .missing', 'does not exist'],
])('%s is refused, and changes nothing', async (command, error) => {
  const client = await nodeRedis(server);
  await client.json.set('d', '$', { list: [1], one: 1, big: 5 });
  await expect(client.sendCommand(command.split(' '))).rejects.toThrow(error);
  expect([await client.json.get('d'), await client.dbSize()]).toEqual([{ list: [1], one: 1, big: 5 }, 1]);
});
