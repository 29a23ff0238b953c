import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Repeats `check` until it neither throws nor returns false, and gives its result.
 *
 *     await eventually(async () => expect(await client.call('DBSIZE')).toBe(0));
 */
export async function eventually<T>(check: () => T | false | Promise<T | false>, timeoutMs = 20_000): Promise<T> {
  const startMs = performance.now();
  for (;;) {
    const waitedMs = performance.now() - startMs;
    try {
      const result = await check();
      if (result !== false) return result;
      throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (waitedMs > timeoutMs) throw error;
    }
    // Backing off in proportion keeps short waits exact and long ones cheap.
    await sleep(Math.min(100, waitedMs / 20));
  }
}
