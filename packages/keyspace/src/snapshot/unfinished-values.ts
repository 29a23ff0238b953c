import type { Type } from '../entry.ts';
import type { ValueRef } from '../value.ts';
import type { Remainder } from './remainder.ts';

const TYPE_COUNT = 8;

/** A value keeps its payload when its key is renamed, moved or deleted, so that is what tells it apart. */
function identityOf(type: Type, payload: number): number {
  return payload * TYPE_COUNT + type;
}

/** A remainder that tidies up after itself, whoever takes its last step. */
class UnfinishedValue implements Remainder {
  /** Frees the value, if it has been deleted meanwhile. */
  release: (() => void) | undefined;
  private readonly remainder: Remainder;
  private readonly forget: () => void;

  constructor(remainder: Remainder, forget: () => void) {
    this.remainder = remainder;
    this.forget = forget;
  }

  step(): boolean {
    const isLast = this.remainder.step();
    if (isLast) this.end();
    return isLast;
  }

  preserve(part: number): void {
    this.remainder.preserve(part);
  }

  abandon(): void {
    this.remainder.abandon();
    this.end();
  }

  private end(): void {
    this.forget();
    this.release?.();
  }
}

/** The large values that a snapshot has begun to write, oldest first. They may be changed, but not moved or freed. */
export class UnfinishedValues {
  private readonly values = new Map<number, UnfinishedValue>();

  get oldest(): Remainder | undefined {
    return this.values.values().next().value;
  }

  of({ type, payload }: ValueRef): UnfinishedValue | undefined {
    return this.values.size === 0 ? undefined : this.values.get(identityOf(type, payload));
  }

  add(type: Type, payload: number, remainder: Remainder): void {
    const identity = identityOf(type, payload);
    this.values.set(identity, new UnfinishedValue(remainder, () => this.values.delete(identity)));
  }

  abandonAll(): void {
    for (const value of this.values.values()) value.abandon();
  }
}
