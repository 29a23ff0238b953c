import { getHeapStatistics } from 'node:v8';
import type { Arena } from '@cinnabar/structures';

const BYTES_BETWEEN_CHECKS = 4 * 2 ** 20;
const FULLEST_HEAP = 0.8;

/** Counts modules' memory. It is on the V8 heap, which has a limit of its own that would end the process. */
export class HeapAccount {
  private readonly arena: Arena;
  private uncheckedBytes = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  get isFull(): boolean {
    if (this.uncheckedBytes < BYTES_BETWEEN_CHECKS) return false;
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    if (used > limit * FULLEST_HEAP) return true;
    this.uncheckedBytes = 0;
    return false;
  }

  charge(bytes: number): void {
    this.arena.charge(bytes);
    if (bytes > 0) this.uncheckedBytes += bytes;
  }
}
