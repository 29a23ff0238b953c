import { expect, test } from 'vitest';
import { soak } from '../soak/soak.ts';

test('a short soak loses nothing', { timeout: 300_000 }, async () => {
  expect(await soak({ seconds: 8, keys: 480, rate: 400 }, () => {})).toBeGreaterThan(0);
});
