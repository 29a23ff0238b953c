import { hashOf, Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, Evacuation, HashTable, NULL } from '../index.ts';

/** A set of strings on a table, reopened for each step as a value's cursor would be. */
function createSet() {
  const arena = new Arena();
  const table = new HashTable(arena, 2);
  table.create();
  const set = {
    arena,
    table,
    nameOf: (record) => table.keyOf(record, new Slice()).toString(),
    has: (name) => table.find(Slice.fromText(name)) !== NULL,
    add(name) {
      const key = Slice.fromText(name);
      if (table.open(table.header).find(key) === NULL) table.insert(hashOf(key), table.createRecord(key, 0));
    },
    delete(name) {
      const key = Slice.fromText(name);
      const record = table.open(table.header).find(key);
      if (record === NULL) return;
      table.remove(hashOf(key), record);
      arena.free(record);
    },
  };
  return set;
}

const names = (from, count) =>
  Array.from({ length: count }, (_, i) => `key:${from + i}`.padEnd((from + i) % 97 ? 0 : 300));
const range = fc.record({ isAdd: fc.boolean(), from: fc.nat(2000), count: fc.nat(3000) });

test('the table agrees with a Set while it grows, shrinks and is compacted', () => {
  fc.assert(
    fc.property(fc.array(range, { minLength: 3, maxLength: 6 }), (steps) => {
      const set = createSet();
      const { arena, table } = set;
      const model = new Set();
      for (const { isAdd, from, count } of steps) {
        for (const name of names(from, count))
          for (const target of [set, model]) target[isAdd ? 'add' : 'delete'](name);
        const evacuation = new Evacuation(arena);
        let cursor = 0;
        do cursor = table.compact(cursor, (record) => arena.relocate(record));
        while (cursor !== 0);
        evacuation.finish();
      }
      const visited = [];
      table.walk((record) => {
        visited.push(set.nameOf(record));
      });
      expect(visited.sort()).toEqual([...model].sort());
      expect(names(0, 5000).filter(set.has).length).toBe(table.size);
      expect(table.memoryUsage(0)).toBe(arena.usedBytes);
      Array.from(table.destroy((record) => arena.free(record)));
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 8 },
  );
});

test('an emptied table shrinks back to its first size', () => {
  const set = createSet();
  const emptyBytes = set.arena.usedBytes;
  for (const name of names(0, 5000)) set.add(name);
  for (const name of names(0, 5000)) set.delete(name);
  expect(set.arena.usedBytes).toBe(emptyBytes);
});

test('a scan returns each lasting key once, while the table grows and shrinks under it', () => {
  const set = createSet();
  const lasting = names(0, 300);
  for (const name of lasting) set.add(name);
  const seen = [];
  for (let step = 0, cursor = 0; step === 0 || cursor !== 0; step++) {
    const records = [];
    cursor = set.table.scan(cursor, 60, records);
    seen.push(...records.map(set.nameOf));
    for (const name of names(1000, 2000)) set[step % 2 ? 'delete' : 'add'](name);
  }
  expect(seen.filter((name) => lasting.includes(name)).sort()).toEqual(lasting.sort());
});

test('samples are uniform, also when pages differ in depth', () => {
  const set = createSet();
  for (const name of names(0, 820)) set.add(name);
  const counts = new Map();
  for (let i = 0; i < 820 * 50; i++) {
    const record = set.table.sample();
    counts.set(record, (counts.get(record) ?? 0) + 1);
  }
  const chiSquared = [...counts.values()].reduce((sum, count) => sum + (count - 50) ** 2 / 50, 0);
  expect(counts.size).toBe(820);
  expect(chiSquared).toBeLessThan(1100); // Its mean is 819, give or take 40.
});
