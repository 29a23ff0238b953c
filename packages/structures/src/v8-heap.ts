/** V8's heap, where scripts and modules keep their data. Passing its limit ends the process, so they watch it. */
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** V8's limit includes the space for new objects, and it does not say how much that is. This is the most. */
const YOUNG_GENERATION_BYTES = (Number.parseInt(process.versions.node, 10) <= 22 ? 48 : 192) * 2 ** 20;

/** Garbage included. */
export function usedHeapBytes(): number {
  return getHeapStatistics().used_heap_size;
}

/** The most that lasting objects can take. */
export function heapLimitBytes(): number {
  const limit = getHeapStatistics().heap_size_limit;
  return Math.max(limit - YOUNG_GENERATION_BYTES, limit / 5);
}

/** A full collection, which leaves V8's flags as they were. */
export function collectGarbage(): void {
  const wasExposed = runInNewContext('typeof gc') === 'function';
  if (!wasExposed) setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  if (!wasExposed) setFlagsFromString('--no-expose-gc');
}
