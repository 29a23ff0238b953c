import { getHeapStatistics } from 'node:v8';
import type { Arena } from '@cinnabar/structures';

const BYTES_BETWEEN_CHECKS = 4 * 2 ** 20;
/** About how much of V8's limit is for new objects only. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;
const FULLEST_HEAP = 0.8;

/** Counts modules' memory. It is on the V8 heap, which has a limit of its own that would end the process. */
export class HeapAccount {
  private readonly arena: Arena;
  private chargedBytes = 0;
  /** The most that has been seen to fit. Below it a full heap is only garbage, waiting to be collected. */
  private fittingBytes = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  get isFull(): boolean {
    if (this.chargedBytes < this.fittingBytes + BYTES_BETWEEN_CHECKS) return false;
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    if (used > (limit - YOUNG_GENERATION_BYTES) * FULLEST_HEAP) return true;
    this.fittingBytes = this.chargedBytes;
    return false;
  }

  charge(bytes: number): void {
    this.arena.charge(bytes);
    this.chargedBytes += bytes;
  }
}
