/**
 * Keeps a runaway script from exhausting the V8 heap, which would end the process.
 *
 * Nothing counts each allocation. The heap is measured now and then: as the script runs, and after every few megabytes
 * of the strings and tables that are made in bulk.
 */
import { constants } from 'node:buffer';
import { collectGarbage, heapLimitBytes, usedHeapBytes } from '@cinnabar/structures';
import { LuaError, NO_MEMORY_MESSAGE } from './errors.ts';

const DEFAULT_GROWTH_LIMIT = 2 ** 30;
const BYTES_BETWEEN_CHECKS = 8 * 2 ** 20;
/** A script that holds nearly all it may would otherwise force a full collection at every check. */
const SHARE_AFTER_COLLECTION = 0.8;
/** A library's variables outlive a run, so many runs together must also stop short of V8's limit. */
const FULLEST_HEAP = 0.85;
/** Compiled scripts are kept, so they stop sooner, which leaves room to run them. */
const FULLEST_HEAP_TO_COMPILE = 0.8;
const FULLEST_COLLECTED_HEAP_TO_COMPILE = 0.77;
/** Shorter strings are not counted: a script cannot make many before it runs out of fuel and the heap is measured. */
export const LONGEST_LAZY_STRING = 1024;
/** A table's object and its first few slots. */
export const TABLE_BYTES = 200;
/** A place in a list of values. */
export const SLOT_BYTES = 8;
/** What V8 takes to link one more piece into a string. */
export const LINK_BYTES = 32;

export class MemoryGuard {
  /** How much the heap may grow during one run. It never gets more than half of what V8 has left. */
  readonly #growthLimit: number;
  #credit = BYTES_BETWEEN_CHECKS;
  /** The size of the heap at this run's first check; 0 until then. */
  #baseline = 0;

  constructor(growthLimit = DEFAULT_GROWTH_LIMIT) {
    this.#growthLimit = growthLimit;
  }

  beginRun(): void {
    this.#baseline = 0;
  }

  /** For a chunk of the host's, which is no part of any run. */
  beginCompiling(): void {
    this.beginRun();
    if (usedHeapBytes() <= heapLimitBytes() * FULLEST_HEAP_TO_COMPILE) return;
    collectGarbage();
    if (usedHeapBytes() > heapLimitBytes() * FULLEST_COLLECTED_HEAP_TO_COMPILE) throw new LuaError(NO_MEMORY_MESSAGE);
  }

  /** To be called before making something of this size. */
  reserve(bytes: number): void {
    this.#credit -= bytes;
    if (this.#credit < 0) this.check(bytes);
  }

  /** Counts a string that was just made of pieces, and gives it its memory now, where V8 would wait until it is read. */
  settle(text: string): string {
    if (text.length <= LONGEST_LAZY_STRING) return text;
    this.reserve(text.length);
    // Reading a character joins the pieces; using what was read keeps the optimiser from dropping that.
    this.#credit -= text.charCodeAt(0);
    return text;
  }

  check(comingBytes: number): void {
    this.#credit = BYTES_BETWEEN_CHECKS;
    if (comingBytes > constants.MAX_STRING_LENGTH) throw new LuaError(NO_MEMORY_MESSAGE);
    const used = usedHeapBytes();
    if (this.#baseline === 0 || used < this.#baseline) this.#baseline = used;
    if (used - this.#baseline + comingBytes <= this.#allowance) return;

    collectGarbage();
    const live = usedHeapBytes();
    this.#baseline = Math.min(this.#baseline, live);
    if (live - this.#baseline + comingBytes > this.#allowance * SHARE_AFTER_COLLECTION)
      throw new LuaError(NO_MEMORY_MESSAGE);
  }

  /** Modules' values, or a host program's, may fill much of the heap already. */
  get #allowance(): number {
    return Math.min(this.#growthLimit, (heapLimitBytes() * FULLEST_HEAP - this.#baseline) / 2);
  }
}
