/** V8's heap, where scripts and modules keep their data. Passing its limit ends the process, so they watch it. */
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** About how much of V8's limit is for new objects only. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;

/** Garbage included. */
export function usedHeapBytes(): number {
  return getHeapStatistics().used_heap_size;
}

/** The most that lasting objects can take. */
export function heapLimitBytes(): number {
  return getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES;
}

/** A full collection, which leaves V8's flags as they were. */
export function collectGarbage(): void {
  const wasExposed = runInNewContext('typeof gc') === 'function';
  if (!wasExposed) setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  if (!wasExposed) setFlagsFromString('--no-expose-gc');
}
