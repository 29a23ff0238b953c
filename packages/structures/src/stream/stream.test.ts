import { Slice } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../arena/arena.ts';
import { Evacuation } from '../arena/evacuation.ts';
import { IdTree } from './id-tree.ts';
import { BlockValidator, baseIdOf, EntryEditor, listpackOf, Stream, StreamId, textBytesOf } from './index.ts';
import { StreamMemory } from './memory.ts';

const idOf = (n) => new StreamId().set(n >> 64n, BigInt.asUintN(64, n));
const numberOf = (id) => (BigInt(id.ms) << 64n) | BigInt(id.seq);
const part = fc.oneof(
  fc.bigInt(0n, 2n ** 64n - 1n),
  fc
    .tuple(fc.constantFrom(0n, 31n, 32n, 53n, 63n, 64n), fc.bigInt(-1n, 1n))
    .map(([bits, by]) => BigInt.asUintN(64, 2n ** bits + by)),
);
const wholeId = fc.tuple(part, part).map(([ms, seq]) => (ms << 64n) | seq);

test('IDs compare, step and subtract as 128-bit numbers do', () => {
  fc.assert(
    fc.property(wholeId, wholeId, (a, b) => {
      const [id, base] = [idOf(a), idOf(b)];
      expect(id.compare(base)).toBe(Math.sign(Number(a - b)));
      expect(numberOf(new StreamId().setOffset(base, id.msSince(base), id.seqSince(base)))).toBe(a);
      expect(id.increment() ? numberOf(id) : 2n ** 128n).toBe(a + 1n);
      expect(base.decrement() ? numberOf(base) : -1n).toBe(b - 1n);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a tree agrees with a set, at three levels deep too', () => {
  const run = fc.record({
    isAdding: fc.boolean(),
    from: fc.nat(9000),
    count: fc.nat(3000),
    step: fc.constantFrom(1, -1, 2, 37),
  });
  fc.assert(
    fc.property(fc.array(run, { minLength: 3, maxLength: 6 }), (runs) => {
      const arena = new Arena();
      const tree = new IdTree(new StreamMemory(arena), 1);
      const model = new Set();
      const id = new StreamId();
      const current = (has) => (has ? tree.value : undefined);
      for (const { isAdding, from, count, step } of [{ isAdding: true, from: 3000, count: 4100, step: 1 }, ...runs]) {
        for (let i = 0, n = from; i < count && n >= 0; i++, n = (n + step) % 9000) {
          if (isAdding && tree.insert(id.set(7, n))) tree.value = n;
          if (isAdding) model.add(n);
          else if (model.delete(n)) tree.remove(id.set(7, n));
        }
        const sorted = [...model].sort((a, b) => a - b);
        const walked = [];
        for (let has = tree.first(); has; has = tree.next()) walked.push(tree.value);
        expect(walked.join()).toBe(sorted.join());
        expect(current(tree.ceiling(id.set(7, from)))).toBe(sorted.find((n) => n >= from));
        expect(current(tree.floor(id.set(7, from)))).toBe(sorted.findLast((n) => n <= from));
      }
      for (const n of model) tree.remove(id.set(7, n));
      expect([tree.size, tree.nodeCount, arena.usedBytes]).toEqual([0, 0, 0]);
    }),
    { seed: 1, numRuns: 6 },
  );
});

function contentsOf(entries, backwards) {
  const rows = [];
  for (
    let has = backwards ? entries.last() : entries.first();
    has;
    has = backwards ? entries.previous() : entries.next()
  ) {
    const words = [];
    entries.sendPairs({ bulk: (bytes) => words.push(bytes.toString()), bulkInteger: (n) => words.push(String(n)) });
    rows.push(`${numberOf(entries.id)} ${words}`);
  }
  return backwards ? rows.reverse() : rows;
}

const word = fc.constantFrom('a', 'a', 'b', '7', '-70000', '', 'x'.repeat(200));
const change = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.tuple(
      fc.constant('add'),
      fc.constantFrom(1, 2, 140),
      fc.constantFrom(1n, 2n ** 63n, 2n ** 64n, 2n ** 100n),
      fc.array(fc.tuple(word, word), { minLength: 1, maxLength: 2 }),
    ),
  },
  fc.tuple(fc.constantFrom('remove', 'removeLast', 'maxlen', 'minid', 'trimOdd', 'copy', 'compact'), fc.nat()),
);

test('a stream agrees with an array, and leaves the arena empty', () => {
  const limits = fc.record({ bytes: fc.constantFrom(100, 4096, 2 ** 30), entries: fc.constantFrom(3, 100, Infinity) });
  fc.assert(
    fc.property(limits, fc.array(change, { maxLength: 12, size: 'max' }), (limit, changes) => {
      const arena = new Arena();
      const entries = new EntryEditor().open(new Stream(arena));
      const exact = (threshold) => ({ threshold, isApproximate: false, limit: Infinity });
      let model = [];
      for (const [kind, n, gap, pairs] of changes) {
        const { stream } = entries;
        const index = n % (model.length || 1);
        const chosen = model[index]?.id ?? 0n;
        if (kind === 'add') {
          const words = pairs.flat().map((text) => Slice.fromText(text));
          const source = { count: words.length, at: (i) => words[i] };
          for (let i = 0; i < n; i++) {
            model.push({ id: numberOf(stream.lastId) + gap, pairs });
            entries.append(idOf(model.at(-1).id), source, 0, textBytesOf(source, 0), limit);
          }
        } else if (kind === 'remove') expect(entries.remove(idOf(chosen))).toBe(model.splice(index, 1).length === 1);
        else if (kind === 'removeLast') {
          for (const { id } of model.splice(index)) entries.remove(idOf(id));
          entries.setLastId(idOf(model.at(-1)?.id ?? 0n));
        } else if (kind === 'maxlen')
          expect(entries.trim(exact(model.length - index))).toBe(model.splice(0, index).length);
        else if (kind === 'minid') expect(entries.trim(exact(idOf(chosen)))).toBe(model.splice(0, index).length);
        else if (kind === 'trimOdd') {
          entries.trim(exact(idOf(chosen)), (id) => numberOf(id) % 3n === 1n);
          model = model.filter(({ id }) => id >= chosen || id % 3n !== 1n);
        } else if (kind === 'copy') {
          entries.open(new Stream(arena)).stream.copyFrom(stream);
          Array.from(stream.release() ?? []);
        } else {
          const evacuation = new Evacuation(arena);
          for (let isStarting = true; stream.compact(isStarting); ) isStarting = false;
          evacuation.finish();
        }
        expect(entries.stream.length).toBe(model.length);
        expect(numberOf(entries.stream.firstId)).toBe(model[0]?.id ?? 0n);
        const found = (has) => (has ? numberOf(entries.id) : undefined);
        expect(found(entries.ceiling(idOf(chosen + 1n)))).toBe(model.find(({ id }) => id > chosen)?.id);
        expect(found(entries.floor(idOf(chosen)))).toBe(model.findLast(({ id }) => id <= chosen)?.id);
      }
      const rows = model.map(({ id, pairs }) => `${id} ${pairs}`).join('\n');
      expect(contentsOf(entries, false).join('\n')).toBe(rows);
      expect(contentsOf(entries, true).join('\n')).toBe(rows);
      const validator = new BlockValidator();
      for (const block of entries.stream.blockList()) {
        expect(validator.accepts(baseIdOf(arena, block, new StreamId()), listpackOf(arena, block, new Slice()))).toBe(
          true,
        );
      }
      expect(entries.stream.memory.bytes).toBe(arena.usedBytes);
      Array.from(entries.stream.release() ?? []);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a group's pending entries agree with a map, in a copy too", () => {
  const step = fc.tuple(
    fc.constantFrom('deliver', 'deliver', 'acknowledge', 'dismiss'),
    fc.nat(300),
    fc.nat(150),
    fc.constantFrom('a', 'b', 'c'),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 12, size: 'max' }), (steps) => {
      const arena = new Arena();
      const [stream, copy] = [new Stream(arena), new Stream(arena)];
      const group = stream.addGroup(Slice.fromText('g'));
      const model = new Map();
      const id = new StreamId();
      for (const [kind, from, count, name] of steps) {
        const consumer = group.consumers.get(Slice.fromText(name)) ?? group.addConsumer(Slice.fromText(name), 0);
        for (let n = from; n < from + count; n++) {
          if (kind === 'deliver') group.deliver(id.set(n, 0), consumer, from, count);
          if (kind === 'deliver') model.set(n, [name, from, count]);
          else if (kind === 'acknowledge') expect(group.acknowledge(id.set(n, 0))).toBe(model.delete(n));
        }
        if (kind !== 'dismiss') continue;
        group.removeConsumer(consumer);
        for (const [n, [owner]] of model) if (owner === name) model.delete(n);
      }
      copy.copyFrom(stream);
      Array.from(stream.release() ?? []);
      const copied = copy.groups.get(Slice.fromText('g'));
      const rows = [];
      for (let has = copied.pending.first(); has; has = copied.pending.next()) {
        const { owner, deliveryTime, deliveryCount } = copied;
        if (owner.pending.find(copied.pending.readId(id))) rows.push([id.ms, owner.name, deliveryTime, deliveryCount]);
      }
      expect(rows.join(' ')).toBe([...model].sort(([a], [b]) => a - b).join(' '));
      expect(copied.consumers.list().reduce((sum, { pending }) => sum + pending.size, 0)).toBe(model.size);
      Array.from(copy.release() ?? []);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('groups are found by name, however many there are, and leave nothing behind', () => {
  const name = fc.nat(40).map((n) => 'g'.repeat(n % 7) + (n === 0 ? '' : n));
  fc.assert(
    fc.property(fc.array(name, { maxLength: 120, size: 'max' }), (names) => {
      const arena = new Arena();
      const stream = new Stream(arena);
      const model = new Set();
      // Names of one length get one hash, so that they collide.
      const nameOf = (text) => Object.assign(Slice.fromText(text), { knownHash: 1 + text.length });
      for (const text of names) {
        const group = stream.groups.get(nameOf(text));
        expect(group !== undefined).toBe(model.has(text));
        if (model.delete(text)) stream.removeGroup(group);
        else model.add(stream.addGroup(nameOf(text)).name.toString());
      }
      expect(stream.groups.sortedByName().map((group) => group.name.toString())).toEqual([...model].sort());
      Array.from(stream.release() ?? []);
      expect(arena.usedBytes).toBe(0);
    }),
    { numRuns: 20, seed: 1 },
  );
});
