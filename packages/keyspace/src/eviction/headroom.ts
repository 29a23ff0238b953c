import type { Arena } from '@cinnabar/structures';

/** How far resident memory may pass the limit before keys are given up for it. */
const TOLERATED_SHARE = 0.03;
const TOLERATED_BYTES = 2 ** 21;
const BYTES_FREED_FOR_EACH_GROWN = 8;
const LARGEST_SHARE = 0.25;
const LEFT_AFTER_A_SECOND = 0.8;

/**
 * How much to evict beyond the limit. When values change their size, the free pages may be too scattered for the new
 * ones, and the arena grows although its data does not. Evicting more for a while lets the holes run together.
 */
export class Headroom {
  bytes = 0;
  private readonly arena: Arena;
  private seenResidentBytes = 0;
  private seenSpanBytes = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  update(limitBytes: number): void {
    const { arena } = this;
    if (arena.spanBytes === this.seenSpanBytes) return;
    const { residentBytes } = arena;
    const grown =
      residentBytes - Math.max(this.seenResidentBytes, limitBytes * (1 + TOLERATED_SHARE) + TOLERATED_BYTES);
    if (grown > 0) this.bytes = Math.min(this.bytes + grown * BYTES_FREED_FOR_EACH_GROWN, limitBytes * LARGEST_SHARE);
    this.seenSpanBytes = arena.spanBytes;
    this.seenResidentBytes = residentBytes;
  }

  /** Once a second. */
  relax(): void {
    this.bytes = Math.floor(this.bytes * LEFT_AFTER_A_SECOND);
  }

  /** For a new limit: what is resident already is no growth. */
  reset(): void {
    this.bytes = 0;
    this.seenResidentBytes = this.arena.residentBytes;
  }
}
