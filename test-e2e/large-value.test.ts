import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { launch } from './support/index.ts';

const LARGEST = 512 * 2 ** 20;

test('a 512 MB value comes back whole under the default limits, and can grow no further', async () => {
  const client = await (await launch()).connect();
  // The pattern's length is prime, so a block that is lost or misplaced shows.
  const value = Buffer.allocUnsafe(LARGEST).fill(randomBytes(1_000_003));
  client.write(`*3\r\n$3\r\nSET\r\n$3\r\nbig\r\n$${LARGEST}\r\n`).write(value).write('\r\n');
  expect((await client.read()).type).toBe('simple');
  const reply = await client.send('GET', 'big');
  expect('bytes' in reply && reply.bytes.equals(value)).toBe(true);
  await expect(client.call('APPEND', 'big', 'x')).rejects.toThrow('string exceeds maximum allowed size');
  expect(await client.call('STRLEN', 'big')).toBe(LARGEST);
});

test('a client is still answered after a long value that the socket took at once', async () => {
  const client = await (await launch()).connect();
  const value = 'v'.repeat(71_000);
  await client.call('SET', 'long', value);
  expect(await client.call('GET', 'long')).toBe(value);
  expect(await client.call('PING')).toBe('PONG');
});
