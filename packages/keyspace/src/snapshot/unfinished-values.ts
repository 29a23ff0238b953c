import type { ValueRef } from '../value.ts';
import type { Remainder } from './remainder.ts';

const TYPE_COUNT = 8;

/** A value keeps its payload when its key is renamed, moved or deleted, so that is what tells it apart. */
function identityOf({ type, payload }: ValueRef): number {
  return payload * TYPE_COUNT + type;
}

/** The large values that a snapshot has begun to write. */
export class UnfinishedValues {
  private readonly remainders = new Map<number, Remainder>();

  of(ref: ValueRef): Remainder | undefined {
    return this.remainders.size === 0 ? undefined : this.remainders.get(identityOf(ref));
  }
}
