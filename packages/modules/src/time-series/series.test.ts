import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRange } from './range.ts';
import { Series, Settings } from './series.ts';

const values = fc.oneof(
  fc.integer({ min: -9000, max: 9000 }).map((n) => n / 100),
  fc.constantFrom(0, -0, 1 / 3, 2 ** 49),
  fc.double({ noNaN: true }),
);
const times = fc.oneof({ weight: 9, arbitrary: fc.nat(120) }, fc.maxSafeNat());
const steps = fc.array(fc.tuple(times, values, fc.nat(12)), { maxLength: 150, size: 'max' });

test('a series holds exactly what was put in it and not deleted, in any order', () => {
  const check = (changes, isCompressed) => {
    const series = new Series().configure({ ...new Settings(), chunkSize: 64, isCompressed });
    const model = new Map();
    for (const [time, value, choice] of changes) {
      if (choice > 0) {
        series.put(time, value);
        model.set(time, value);
      } else {
        const doomed = [...model.keys()].filter((other) => other >= time && other <= time + 20);
        expect(series.delete(time, time + 20)).toBe(doomed.length);
        for (const other of doomed) model.delete(other);
      }
    }
    const expected = [...model].sort(([a], [b]) => a - b).map(([time, value]) => ({ time, value }));
    expect(readRange(series, { from: 0, to: Infinity })).toEqual(expected);
    expect(series.memoryBytes).toBe(
      series.chunks.reduce((sum, chunk) => sum + chunk.memoryBytes, new Series().memoryBytes),
    );
    for (const bucketing of [undefined, { aggregator: 'twa', duration: 7, alignment: 2 }]) {
      const query = { from: 10, to: 110, bucketing, reportsEmpty: isCompressed };
      const all = readRange(series, query);
      expect(readRange(series, { ...query, count: 3 })).toEqual(all.slice(0, 3));
      expect(readRange(series, { ...query, count: 3, isReversed: true })).toEqual(all.reverse().slice(0, 3));
    }
  };
  fc.assert(fc.property(steps, fc.boolean(), check), { seed: 11, numRuns: 60 });
});

test('a regular series takes under two bytes a sample', () => {
  const series = new Series();
  for (let i = 0; i < 20_000; i++)
    series.append(1.8e12 + i * 1000, Math.round(2000 + 500 * Math.sin(i / 50) + (i % 7)) / 100);
  expect(series.memoryBytes / 20_000).toBeLessThan(1.5);
});
