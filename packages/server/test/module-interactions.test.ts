import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../src/embedded/server.ts';

/** `run` takes lines of words, and gives the last reply. */
async function start() {
  const server = await startServer();
  onTestFinished(() => server.close());
  const run = async (...lines) => (await Promise.all(lines.map((line) => server.call(...line.split(' '))))).at(-1);
  const rulesOf = async (key) => {
    const facts = await run(`TS.INFO ${key}`);
    return facts[facts.indexOf('rules') + 1];
  };
  return { server, run, rulesOf };
}

test('a destination that is renamed over another ends the rule of that one', async () => {
  const { run, rulesOf } = await start();
  await run('TS.CREATE s', 'TS.CREATE maxima', 'TS.CREATE sums');
  await run('TS.CREATERULE s maxima AGGREGATION max 10', 'TS.CREATERULE s sums AGGREGATION sum 10');
  await run('RENAME maxima sums', 'TS.MADD s 1 1 s 2 2 s 10 0');
  expect(await run('TS.RANGE sums - +')).toEqual([[0, '2']]);
  expect(await rulesOf('s')).toEqual([['sums', 10, 'MAX', 0]]);
});

test('renaming a source does not bring back a rule that had ended', async () => {
  const { run, rulesOf } = await start();
  await run('TS.CREATE old', 'TS.CREATE new', 'TS.CREATE d', 'TS.CREATERULE old d AGGREGATION max 10');
  await run('DEL d', 'TS.CREATE d', 'TS.CREATERULE new d AGGREGATION sum 10', 'RENAME old new');
  expect(await rulesOf('new')).toEqual([]);
});

test('IGNORE applies again to a series whose source has gone', async () => {
  const { run } = await start();
  await run('TS.CREATE s', 'TS.CREATE d DUPLICATE_POLICY last IGNORE 5 5', 'TS.CREATERULE s d AGGREGATION max 10');
  expect(await run('DEL s', 'TS.ADD d 1 1', 'TS.ADD d 2 1')).toBe(1);
});

test.each(['phonetic', 'sortable', 'separator', 'nostem', 'weight', 'as'])(
  'indexes are loaded as they were saved when a field is named %s',
  async (name) => {
    const { server, run } = await start();
    await run('FT.CREATE a SCHEMA t TEXT SORTABLE', 'FT.CREATE b SCHEMA g TAG');
    await run(`FT.ALTER a SCHEMA ADD ${name} TAG`, `FT.ALTER b SCHEMA ADD ${name} AS text TEXT`);
    const describe = () => Promise.all([run('FT.INFO a'), run('FT.INFO b')]);
    const before = await describe();
    await server.restore(await server.snapshot());
    expect(await describe()).toEqual(before);
  },
);

test('a field that could not be loaded again is refused', async () => {
  const { run } = await start();
  await run('FT.CREATE a SCHEMA t TEXT');
  await expect(run('FT.ALTER a SCHEMA ADD sortable AS as TAG')).rejects.toThrow('is not supported');
});
