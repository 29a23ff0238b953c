import type { Slice } from '@cinnabar/bytes';
import type { Reply } from '@cinnabar/resp';
import type { Pointer } from '@cinnabar/structures';

/** A place is a field's offset in a listpack, or its record. It is good until the hash changes. */
export const NO_FIELD = 0;
/** Any other deadline is in milliseconds since the epoch. */
export const NO_DEADLINE = 0;
/** The latest that Redis lets a field expire. */
export const LATEST_FIELD_DEADLINE = 2 ** 46 - 1;

/** What a listing of a hash gives for each field. */
export const enum Listing {
  Fields = 1,
  Values = 2,
  Both = 3,
}

/**
 * One way to store a hash, open on one. It knows nothing of limits or of the time, and records in the hash's ref
 * wherever the hash moves to. The slices that it gives out are good until the next call of the same method.
 */
export interface Fields {
  readonly size: number;
  /** The hash's place among the FieldTimers, or NULL. */
  timer: Pointer;
  /** False only if no field has a deadline and there is no timer. */
  readonly hasTimedState: boolean;

  find(field: Slice): number;
  fieldAt(place: number): Slice;
  valueAt(place: number): Slice;
  deadlineAt(place: number): number;
  /** Infinity if no field has one. */
  earliestDeadline(): number;
  randomPlace(): number;
  /** As `HashTable.scan`. A small hash comes whole, whatever the cursor. */
  scan(cursor: number, wanted: number, places: number[]): number;
  /** Writes the elements, without a header. */
  list(reply: Reply, listing: Listing): void;

  add(field: Slice, value: Slice): void;
  replace(place: number, field: Slice, value: Slice, keepsDeadline: boolean): void;
  setDeadline(place: number, field: Slice, deadline: number): void;
  delete(place: number, field: Slice): void;
  /** Deletes up to `limit` fields whose deadline is before `nowMs`, showing each to `visit` first. */
  deleteOverdue(nowMs: number, limit: number, visit: (field: Slice) => void): void;
}
