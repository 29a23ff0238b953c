import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Backlog } from './backlog.ts';

test('the backlog gives any tail that it claims to have, and holds little more than its size', () => {
  const step = fc.tuple(fc.boolean(), fc.nat(70_000), fc.double({ min: 0, max: 1, noNaN: true }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 15 }), (steps) => {
      const backlog = new Backlog();
      let all = Buffer.alloc(0);
      let size = 16384;
      for (const [resizes, count, share] of steps) {
        const bytes = Buffer.alloc(resizes ? 0 : count, `${all.length},`);
        if (resizes) size = Math.max(count, 16384);
        const before = backlog.length;
        backlog.resize(size);
        backlog.append(bytes);
        all = Buffer.concat([all, bytes]);
        const wanted = Math.floor(backlog.length * share);
        expect(backlog.length).toBeGreaterThanOrEqual(Math.min(before + bytes.length, size));
        expect(Buffer.concat([...backlog.last(wanted)]).equals(all.subarray(all.length - wanted))).toBe(true);
        expect(backlog.memoryBytes).toBeLessThanOrEqual(size + 2 * 16384);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
