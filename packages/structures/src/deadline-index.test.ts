import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena, DeadlineIndex, offsetOf, TICKET_BYTES } from './index.ts';

test('items expire after their deadline and within 16 ms of it, however the clock jumps', () => {
  const span = fc.oneof(...[40, 2000, 1e5, 1e12].map((max) => fc.integer({ min: 0, max })));
  const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'remove', 'postpone', 'wait', 'hold'), span, fc.nat());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 400, size: 'max' }), (steps) => {
      const arena = new Arena();
      const deadlines = new Map();
      const index = new DeadlineIndex(arena, { deadlineOf: (item) => deadlines.get(item), ticketOf: offsetOf });
      let now = 1.8e12;
      const remove = (item) => {
        index.remove(item);
        deadlines.delete(item);
        arena.free(item);
      };
      const expire = (item) => {
        expect(deadlines.get(item)).toBeLessThan(now);
        remove(item);
      };
      for (const [action, ms, pick] of steps) {
        const item = [...deadlines.keys()][pick % deadlines.size];
        if (action === 'add' || item === undefined) {
          const added = arena.allocate(TICKET_BYTES);
          deadlines.set(added, now + ms);
          index.add(added, now + ms, now);
        } else if (action === 'remove') remove(item);
        else if (action === 'postpone') deadlines.set(item, deadlines.get(item) + ms);
        else if (action === 'hold') {
          now += ms;
          while (index.advance(now, 3, undefined));
          expect(index.nextWorkMs(false)).toBeGreaterThan(now);
        } else {
          now += ms;
          while (index.advance(now, 3, expire));
          expect(Math.min(...deadlines.values())).toBeGreaterThanOrEqual(now - 16);
        }
      }
      expect(index.size).toBe(deadlines.size);
      for (const item of [...deadlines.keys()]) remove(item);
      expect(arena.usedBytes).toBe(0);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('an index that is not advanced for longer than it has bucket numbers loses no item', () => {
  const arena = new Arena();
  const deadlines = new Map();
  const index = new DeadlineIndex(arena, { deadlineOf: (item) => deadlines.get(item), ticketOf: offsetOf });
  let now = 1.8e12;
  for (let i = 0; i < 70_000; i++, now += 16) {
    const item = arena.allocate(TICKET_BYTES);
    deadlines.set(item, now + 100);
    index.add(item, now + 100, now);
  }
  const expire = (item) => {
    index.remove(item);
    deadlines.delete(item);
  };
  while (index.advance(now, 100, expire));
  expect(deadlines.size).toBe(6);
  while (index.advance(now + 200, 100, expire));
  expect([deadlines.size, index.size]).toEqual([0, 0]);
});
