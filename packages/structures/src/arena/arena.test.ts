import { bufferOn } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, Evacuation, offsetOf, SEGMENT_BYTES } from '../index.ts';

const contents = (arena, { pointer, size }) => bufferOn(arena.viewOf(pointer), offsetOf(pointer), size);

function allocateFilled(arena, size, byte) {
  const block = { pointer: arena.allocate(size), size, byte };
  contents(arena, block).fill(byte);
  return block;
}

const isIntact = (arena, block) => contents(arena, block).equals(Buffer.alloc(block.size, block.byte));

function compact(arena, blocks) {
  for (const goal of ['spans', 'segments']) {
    const evacuation = new Evacuation(arena, goal);
    for (const block of blocks) block.pointer = arena.relocate(block.pointer);
    evacuation.finish();
    arena.trim();
  }
}

test('allocations keep their bytes through any mix of operations, and all memory comes back', () => {
  const size = fc.oneof(...[64, 5000, 400_000].map((max) => fc.integer({ min: 1, max })));
  const step = fc.tuple(fc.constantFrom('allocate', 'allocate', 'free', 'resize', 'compact'), size, fc.nat());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
      const arena = new Arena();
      const blocks = [];
      for (const [action, size, pick] of steps) {
        const block = blocks[pick % blocks.length];
        if (action === 'allocate' || block === undefined) blocks.push(allocateFilled(arena, size, pick & 255));
        else if (action === 'free') arena.free(blocks.splice(pick % blocks.length, 1)[0].pointer);
        else if (action === 'compact') compact(arena, blocks);
        else {
          block.size = Math.min(block.size, size);
          block.pointer = arena.reallocate(block.pointer, size, block.size);
        }
      }
      expect(blocks.every((block) => isIntact(arena, block))).toBe(true);
      expect(arena.usedBytes).toBe(blocks.reduce((sum, block) => sum + arena.sizeOf(block.pointer), 0));
      for (const block of blocks) arena.free(block.pointer);
      arena.trim();
      expect([arena.usedBytes, arena.residentBytes]).toEqual([0, 0]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('rounding up wastes at most an eighth, or seven bytes', () => {
  const arena = new Arena();
  for (let size = 1; size < 1_000_000; size += 1 + (size >> 6)) {
    const pointer = arena.allocate(size);
    const waste = arena.sizeOf(pointer) - size;
    expect(waste >= 0 && waste <= Math.max(7, size / 8), `${size} bytes`).toBe(true);
    arena.free(pointer);
  }
});

test('an allocation larger than a segment is contiguous and is dropped when freed', () => {
  const arena = new Arena();
  const block = allocateFilled(arena, SEGMENT_BYTES + 1000, 7);
  expect(isIntact(arena, block)).toBe(true);
  arena.free(block.pointer);
  expect(arena.residentBytes).toBe(0);
  expect(arena.trim()).toBeGreaterThanOrEqual(2 ** 25);
});

test('compaction gives back the segments that scattered survivors held', () => {
  const arena = new Arena();
  const blocks = Array.from({ length: 25_000 }, (_, i) => allocateFilled(arena, 4000, i & 255));
  const survivors = blocks.filter((_, i) => i % 20 === 0);
  for (const [i, block] of blocks.entries()) if (i % 20 !== 0) arena.free(block.pointer);
  compact(arena, survivors);
  expect(arena.residentBytes).toBeLessThan(arena.usedBytes * 1.2);
  expect(survivors.every((block) => isIntact(arena, block))).toBe(true);
});
