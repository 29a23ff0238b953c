/** The stack of a suspended script or coroutine. */
import type { LuaError } from './errors.ts';
import { FOR_ITERATOR, type Site } from './site.ts';
import type { LuaObject, LuaValue, Outcome, Results } from './values.ts';

/** A call that is waiting for the one it made. */
export interface Frame {
  /** Of a native function, where it was called from. */
  readonly site: Site | undefined;
  readonly isNative: boolean;
  resume(results: Results): Outcome;
  /** Present if the frame catches errors. */
  readonly recover?: ((error: LuaError) => Outcome) | undefined;
}

/** A local variable that closures share and assign. */
interface Box {
  v: LuaValue;
}

export class LuaFrame implements Frame {
  readonly site: Site;
  readonly isNative = false;
  readonly saved: unknown[] = [];

  constructor(site: Site) {
    this.site = site;
  }

  resume(results: Results): Outcome {
    const { chunk, functionId, id } = this.site;
    return chunk.resumerOf(functionId)(id, results, ...this.saved);
  }

  /** In the order of their declarations. Known only in code compiled for stepping. */
  locals(): { name: string; value: LuaValue }[] {
    return (this.site.locals ?? []).map(({ name, slot, isBoxed }) => ({
      name,
      value: isBoxed ? (this.saved[slot] as Box).v : (this.saved[slot] as LuaValue),
    }));
  }
}

function blocksYield(frame: Frame): boolean {
  return frame.isNative || frame.site?.left === FOR_ITERATOR;
}

export class Thread implements LuaObject {
  readonly type = 'thread';
  address: number | undefined = undefined;
  status: 'suspended' | 'active' | 'dead' = 'suspended';
  /** Outermost first. */
  readonly #frames: Frame[] = [];
  #yieldBlockers = 0;

  get depth(): number {
    return this.#frames.length;
  }

  get canYield(): boolean {
    return this.#yieldBlockers === 0;
  }

  /** The innermost frame is at level 1. */
  frameAt(level: number): Frame | undefined {
    return this.#frames.at(-level);
  }

  /** Innermost first. */
  luaFrames(): LuaFrame[] {
    return this.#frames.filter((frame) => frame instanceof LuaFrame).reverse();
  }

  push(frame: Frame): void {
    if (blocksYield(frame)) this.#yieldBlockers++;
    this.#frames.push(frame);
  }

  pop(): Frame | undefined {
    const frame = this.#frames.pop();
    if (frame !== undefined && blocksYield(frame)) this.#yieldBlockers--;
    return frame;
  }

  /** Abandons the calls. No `pcall` among them gets to see it. */
  clear(): void {
    this.#frames.length = 0;
    this.#yieldBlockers = 0;
  }
}
