import type { Kernel } from '@cinnabar/kernel';

/**
 * How long to wait, so that `keyCount` keys take what `rdb-key-save-delay` or `key-load-delay` asks. A negative setting
 * is a fraction: -4 is a quarter of a microsecond.
 */
export function testDelayMs({ nowMs }: Kernel, startedMs: number, keyCount: number, microseconds: number): number {
  if (microseconds === 0) return 0;
  return Math.floor(startedMs + (keyCount * (microseconds < 0 ? -1 / microseconds : microseconds)) / 1000 - nowMs);
}
