import { hashOf, Slice, slotOf } from '@cinnabar/bytes';
import { Arena, HashTable } from '@cinnabar/structures';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SlotIndex } from './slot-index.ts';

function create() {
  const arena = new Arena();
  const table = new HashTable(arena, 0);
  const index = new SlotIndex(arena, table);
  table.create();
  return {
    arena,
    index,
    add(text, hash) {
      const key = Slice.fromText(text);
      table.insert(hash ?? hashOf(key), table.createRecord(key, 0));
      index.add(slotOf(key), hash ?? hashOf(key));
    },
    remove(text) {
      const key = Slice.fromText(text);
      const record = table.find(key);
      table.remove(hashOf(key), record);
      arena.free(record);
      index.remove(slotOf(key), hashOf(key));
    },
    list: (tag, most = Infinity) =>
      index.entries(slotOf(Slice.fromText(tag)), most).map((entry) => table.keyOf(entry, new Slice()).toString()),
    destroyTable: () => Array.from(table.destroy((record) => arena.free(record))),
  };
}

test('a slot lists exactly its keys as it grows and shrinks, and all memory comes back', () => {
  const steps = fc.record({
    tag: fc.constantFrom('a', 'b'),
    kind: fc.constantFrom('add', 'oldest', 'listed'),
    count: fc.integer({ min: 1, max: 700 }),
  });
  const property = fc.property(fc.array(steps, { minLength: 6, maxLength: 10 }), (script) => {
    const { arena, index, add, remove, list, destroyTable } = create();
    const model = { a: new Set(), b: new Set() };
    let serial = 0;
    for (const { tag, kind, count } of script) {
      const keys = model[tag];
      if (kind === 'add') {
        for (const key of Array.from({ length: count }, () => `{${tag}}${serial++}`)) {
          keys.add(key);
          add(key);
        }
      } else {
        for (const key of kind === 'listed' ? list(tag, count) : [...keys].slice(0, count)) {
          keys.delete(key);
          remove(key);
        }
      }
      expect(index.count(slotOf(Slice.fromText(tag)))).toBe(keys.size);
      expect(list(tag).sort()).toEqual([...keys].sort());
    }
    index.clear();
    destroyTable();
    expect(arena.usedBytes).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 8 });
});

test('keys that nobody lists take a bounded journal, through compaction too', () => {
  const { arena, index, add, remove, list } = create();
  const keys = Array.from({ length: 30_000 }, (_, i) => `{a}${i}`);
  for (const key of keys) add(key);
  Array.from(index.compact());
  const fullBytes = arena.usedBytes;
  for (const key of keys.slice(0, 20_000)) {
    remove(key);
    add(key);
  }
  expect(arena.usedBytes).toBeLessThan(fullBytes + keys.length);
  expect(list('a').sort()).toEqual(keys.sort());
});

test('keys that share a hash are each listed once, under their own slot', () => {
  const { add, list } = create();
  for (const key of ['{a}1', '{a}2', '{b}1']) add(key, 7);
  expect([list('a').sort(), list('b'), list('a', 1).length]).toEqual([['{a}1', '{a}2'], ['{b}1'], 1]);
});
