import { defineModule } from '@cinnabar/modules/api';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test-e2e/support/index.ts';
import { startServer } from '../src/embedded/server.ts';

/** `run` takes lines of words, and gives the last reply. */
async function start(options) {
  const server = await startServer(options);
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

test('a snapshot with an index that cannot be read is refused, and nothing is lost', async () => {
  const { server, run } = await start({ config: { rdbchecksum: false, rdbcompression: false } });
  await run('FT.CREATE good SCHEMA t TEXT', 'FT.CREATE bad SCHEMA n NUMERIC');
  const damaged = await server.snapshot();
  damaged.write('GEOSHAP', damaged.indexOf('NUMERIC'));
  await run('FT.DROPINDEX bad', 'HSET k t word');
  await expect(server.restore(damaged)).rejects.toThrow(/'search' cannot read "FT.CREATE" "bad": .*'GEOSHAP'/);
  expect(await run('FT.SEARCH good word NOCONTENT')).toEqual([1, 'k']);
});

test('a catalogue that cannot be listed fails the snapshot, and the server goes on', async () => {
  const catalogue = { name: 'frail', list: () => JSON.parse(''), restore() {} };
  const modules = [defineModule({ name: 'frail', catalogue })];
  const { server, run } = await start({ modules, config: { dir: temporaryFolder() } });
  await expect(server.snapshot()).rejects.toThrow("the catalogue of the module 'frail' could not be saved");
  await expect(run('SAVE')).rejects.toThrow();
  await run('BGSAVE');
  await expect.poll(() => run('INFO persistence')).toContain('rdb_last_bgsave_status:err');
  await run('BGREWRITEAOF').catch(() => {});
  await expect.poll(() => run('INFO persistence')).toContain('aof_last_bgrewrite_status:err');
});
