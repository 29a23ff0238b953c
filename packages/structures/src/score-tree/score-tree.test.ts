import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, Evacuation, HashTable } from '../index.ts';
import { memberOfRecord, SCORE_BYTES, ScoreTree, scoreOfRecord, setScoreOfRecord } from './index.ts';

const inOrder = (a, b) => a.score - b.score || (a.member < b.member ? -1 : 1);

/** A tree beside its model, an array of { score, member, record } in order. */
function createTree() {
  const arena = new Arena();
  const records = new HashTable(arena, SCORE_BYTES);
  const tree = new ScoreTree(arena);
  const batch = new Int32Array(64);
  let serial = 0;
  return {
    arena,
    tree,
    batch,
    make(score) {
      const member = `m${(++serial * 7919) % 100_003}`;
      const record = records.createRecord(Slice.fromText(member), 0);
      setScoreOfRecord(arena, record, score);
      return { score, member, record };
    },
    list(size, step = 1) {
      const found = [];
      while (found.length < size) {
        const rank = step > 0 ? found.length : size - 1 - found.length;
        found.push(...batch.subarray(0, tree.read(rank, step, 64, batch)));
      }
      return found;
    },
  };
}

const SCORES = {
  equal: () => 1,
  rising: (i, seed) => seed + i,
  falling: (i, seed) => -seed - i,
  fewDistinct: (i, seed) => (i * 31 + seed) % 7,
  scattered: (i, seed) => Math.sin(i + seed) * 1000,
};

const step = fc.record({
  action: fc.constantFrom('insert', 'insert', 'remove', 'take', 'compact'),
  scores: fc.constantFrom(...Object.keys(SCORES)),
  count: fc.integer({ min: 1, max: 2500 }).map((count) => 2501 - count),
  seed: fc.nat(10_000),
});

test('the tree agrees with a sorted array, and frees all that it took', () => {
  fc.assert(
    fc.property(step, fc.array(step, { minLength: 4, maxLength: 7 }), (start, steps) => {
      const { arena, tree, batch, make, list } = createTree();
      let model = Array.from({ length: start.count }, (_, i) => make(SCORES[start.scores](i, start.seed)));
      const records = Int32Array.from(model.sort(inOrder), ({ record }) => record);
      tree.create(records);

      for (const { action, scores, count, seed } of steps) {
        if (action === 'insert') {
          for (let i = 0; i < count; i++) tree.insert(model[model.push(make(SCORES[scores](i, seed))) - 1].record);
          model.sort(inOrder);
        } else if (action === 'remove') {
          for (let i = 0; i < count && model.length > 0; i++) {
            const [{ record }] = model.splice((i * seed) % model.length, 1);
            tree.remove(record);
            arena.free(record);
          }
        } else if (action === 'take') {
          const first = seed % (model.length + 1);
          const taken = [];
          const wanted = model.splice(first, count).map(({ record }) => record);
          while (taken.length < wanted.length) {
            taken.push(...batch.subarray(0, tree.take(first, Math.min(64, wanted.length - taken.length), batch)));
          }
          expect(taken.join()).toBe(wanted.join());
          for (const record of taken) arena.free(record);
        } else {
          const evacuation = new Evacuation(arena);
          const moved = [];
          const relocate = (record) => moved[moved.push(arena.duplicate(record)) - 1];
          for (let rank = 0; rank < model.length; ) rank = tree.compact(rank, relocate);
          evacuation.finish();
          for (const { record } of model) arena.free(record);
          model = model.map((item, rank) => ({ ...item, record: moved[rank] }));
        }

        const expected = model.map(({ record }) => record).join();
        expect(list(model.length).join()).toBe(expected);
        expect(list(model.length, -1).reverse().join()).toBe(expected);
        expect(model.findIndex(({ record }, rank) => tree.rankOf(record) !== rank)).toBe(-1);
        const score = model[seed % model.length]?.score ?? 0;
        expect([false, true].map((passesTies) => tree.countBelow({ score, passesTies }))).toEqual([
          model.filter((item) => item.score < score).length,
          model.filter((item) => item.score <= score).length,
        ]);
      }

      const recordBytes = model.reduce((sum, { record }) => sum + arena.sizeOf(record), 0);
      expect(tree.overheadBytes() + recordBytes).toBe(arena.usedBytes);
      Array.from(tree.destroy());
      expect(arena.usedBytes).toBe(0);
    }),
    { numRuns: 12, seed: 1 },
  );
});

test('a bound with no score cuts by member', () => {
  const { tree, make } = createTree();
  const model = Array.from({ length: 3000 }, () => make(0));
  tree.create();
  for (const { record } of model) tree.insert(record);
  const cutsAt = ({ member }, passesTies) =>
    tree.countBelow({ score: NaN, member: Slice.fromText(member), passesTies });
  model.sort(inOrder);
  expect(model.findIndex((item, rank) => cutsAt(item, false) !== rank || cutsAt(item, true) !== rank + 1)).toBe(-1);
});

test.each(['rising', 'falling'])('%s scores leave the leaves full', (scores) => {
  const { arena, tree, make, list } = createTree();
  tree.create();
  const first = make(SCORES[scores](0, 0));
  tree.insert(first.record);
  for (let i = 1; i < 5000; i++) tree.insert(make(SCORES[scores](i, 0)).record);
  expect(tree.overheadBytes() / 5000).toBeLessThan(5);
  const record = list(5000, scores === 'rising' ? 1 : -1)[0];
  expect([scoreOfRecord(arena, record), memberOfRecord(arena, record, new Slice()).toString()]).toEqual([
    first.score,
    first.member,
  ]);
});
