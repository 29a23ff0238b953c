import type { Arena } from '../arena/arena.ts';
import type { Pointer } from '../arena/pointer.ts';

/** Hears of each allocation that is about to be changed or freed, as a snapshot must. */
export interface ChangeWatcher {
  willChange(allocation: Pointer): void;
}

/** One stream's share of the arena. */
export class StreamMemory {
  readonly arena: Arena;
  bytes = 0;
  watcher: ChangeWatcher | undefined;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  allocate(bytes: number): Pointer {
    return this.count(this.arena.allocate(bytes));
  }

  duplicate(pointer: Pointer): Pointer {
    return this.count(this.arena.duplicate(pointer));
  }

  reallocate(pointer: Pointer, bytes: number, keptBytes: number): Pointer {
    this.willChange(pointer);
    this.bytes -= this.arena.sizeOf(pointer);
    return this.count(this.arena.reallocate(pointer, bytes, keptBytes));
  }

  free(pointer: Pointer): void {
    this.willChange(pointer);
    this.bytes -= this.arena.sizeOf(pointer);
    this.arena.free(pointer);
  }

  /** Counts (or, if negative, discounts) what is held on the V8 heap. */
  charge(bytes: number): void {
    this.bytes += bytes;
    this.arena.charge(bytes);
  }

  willChange(pointer: Pointer): void {
    this.watcher?.willChange(pointer);
  }

  private count(pointer: Pointer): Pointer {
    this.bytes += this.arena.sizeOf(pointer);
    return pointer;
  }
}
