import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, End, ListContext, NULL, Quicklist, validateListpack } from '../index.ts';
import { BlockRing } from './block-ring.ts';

const arena = new Arena();

function createList(limit, compressDepth) {
  const context = Object.assign(new ListContext(arena), { compressDepth });
  context.setBlockLimit(limit);
  const home = {
    update: (encoding, payload) => Object.assign(home, { encoding, payload }),
    willChange() {},
    willChangeAll() {},
  };
  const list = new Quicklist(context, home);
  list.blocks.create();
  return list;
}

function release(list) {
  for (const _ of list.blocks.open().release() ?? []);
}

function collect(send) {
  const texts = [];
  send({ bulk: (text) => texts.push(text.toString()), bulkInteger: (value) => texts.push(String(value)) });
  return texts;
}

const matchesIn = (model, text, end) => {
  const indexes = model.flatMap((held, i) => (held === text ? [i] : []));
  return end === End.Head ? indexes : indexes.reverse();
};

/** Each does the same to a list and to an array that is not empty. */
const operations = {
  push(list, model, { end, text, count }) {
    for (let i = 0; i <= count; i++) {
      list.push(end, Slice.fromText(text));
      model.splice(end === End.Head ? 0 : model.length, 0, text);
    }
  },
  pop(list, model, { end, count }) {
    const want = end === End.Head ? model.splice(0, count + 1) : model.splice(-count - 1).reverse();
    expect(collect((sink) => list.pop(end, want.length, sink))).toEqual(want);
  },
  trim(list, model, { end, index }) {
    list.pop(end, model.splice(end === End.Head ? 0 : model.length - index, index).length);
  },
  rotate(list, model) {
    list.rotate(End.Tail, End.Head);
    model.unshift(model.pop());
  },
  set(list, model, { index, text }) {
    expect(collect((sink) => list.send(index, 1, sink))).toEqual([model[index]]);
    list.set(index, Slice.fromText(text));
    model[index] = text;
  },
  insert(list, model, { index, end, text }) {
    list.insert(index, end === End.Tail, Slice.fromText(text));
    model.splice(index + (end === End.Tail ? 1 : 0), 0, text);
  },
  remove(list, model, { end, text, count }) {
    const doomed = matchesIn(model, text, end).slice(0, count + 1);
    expect(list.remove(Slice.fromText(text), end, count + 1)).toBe(doomed.length);
    for (const index of doomed.sort((a, b) => b - a)) model.splice(index, 1);
  },
  search(list, model, { end, text }) {
    const found = [];
    list.search(Slice.fromText(text), end, Number.POSITIVE_INFINITY, (index) => found.push(index) > 0);
    expect(found).toEqual(matchesIn(model, text, end));
  },
};

test('a list agrees with an array, and leaves the arena empty', () => {
  const step = fc.record({
    name: fc.constantFrom('push', 'push', 'insert', ...Object.keys(operations)),
    end: fc.constantFrom(End.Head, End.Tail),
    text: fc.constantFrom('', 'a', '7', '-70000', ...[70, 900, 1500, 9000].map((length) => 'x'.repeat(length))),
    count: fc.nat(9),
    place: fc.nat(),
  });
  const steps = fc.array(step, { maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(fc.constantFrom(-1, 0, 2, 5, 128), fc.nat(2), steps, (limit, compressDepth, steps) => {
      const [list, model] = [createList(limit, compressDepth), []];
      for (const { name, place, ...step } of steps) {
        operations[model.length === 0 ? 'push' : name](list, model, { ...step, index: place % model.length });
        expect(list.length).toBe(model.length);
      }
      const copy = createList(limit, compressDepth);
      release(copy);
      copy.blocks.copyFrom(list.blocks.open());
      release(list);
      if (model.length > 0) expect(collect((sink) => copy.send(0, model.length, sink))).toEqual(model);
      const blocks = copy.blocks.open();
      for (let i = 0; i < blocks.size; i++) expect(validateListpack(blocks.read(i).contents())).toBe(blocks.countAt(i));
      release(copy);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  { name: 'wastes little', depth: 0, mostBytes: 19 },
  { name: 'is smaller when compressed', depth: 1, mostBytes: 9 },
])('a long list $name', ({ depth, mostBytes }) => {
  const list = createList(-2, depth);
  for (let i = 0; i < 20_000; i++) list.push(End.Head, Slice.fromText(`job:${String(i).padStart(12, '0')}`));
  expect(arena.usedBytes / list.length).toBeLessThan(mostBytes);
  expect(list.blocks.memoryUsage(0)).toBe(arena.usedBytes);
  release(list);
});

test('a ring counts more elements than fit a word', () => {
  const ring = new BlockRing(arena).create();
  for (let i = 0; i < 100_000; i++) ring.insert(i, NULL, 60_000);
  expect([ring.length, ring.locate(4_500_000_007), ring.indexInBlock]).toEqual([6e9, 75_000, 7]);
  for (let i = 1; i < 100_000; i++) ring.set(i, NULL, 0);
  expect(ring.length).toBe(60_000);
  ring.free();
});
