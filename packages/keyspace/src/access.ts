import type { Kernel } from '@cinnabar/kernel';
import type { Arena, Pointer } from '@cinnabar/structures';
import { setStamp, stampOf } from './entry.ts';

/** In seconds, a stamp comes round again after 194 days. */
const STAMP_MASK = 0xffffff;

/** Keeps each entry's access stamp: when it was last used. */
export class Access {
  private readonly kernel: Kernel;
  private readonly arena: Arena;
  private now = 0;

  constructor(kernel: Kernel, arena: Arena) {
    this.kernel = kernel;
    this.arena = arena;
    this.readClock();
    kernel.everyTick.add(() => this.readClock());
  }

  initialize(entry: Pointer): void {
    this.touch(entry);
  }

  touch(entry: Pointer): void {
    setStamp(this.arena, entry, this.now);
  }

  idleSeconds(entry: Pointer): number {
    return (this.now - stampOf(this.arena, entry)) & STAMP_MASK;
  }

  setIdleSeconds(entry: Pointer, seconds: number): void {
    setStamp(this.arena, entry, (this.now - Math.min(seconds, STAMP_MASK)) & STAMP_MASK);
  }

  private readClock(): void {
    this.now = (this.kernel.nowMs / 1000) & STAMP_MASK;
  }
}
