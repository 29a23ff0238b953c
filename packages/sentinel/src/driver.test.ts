import { expect, test } from 'vitest';
import { resolveHost } from './driver.ts';

test('a name that a peer has announced with a zero byte in it has no address', async () => {
  expect(await resolveHost('localhost\0x')).toBeUndefined();
});
