import type { Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';
import type { Bound } from '@cinnabar/structures';

/** Stands for a member until the set changes: its offset in a listpack, or its record. */
export type Place = number;

export const NO_PLACE: Place = 0;

export type Visitor = (member: Slice, score: number) => boolean | void;

/** How a list of members shows their scores. */
export const enum Scores {
  Omitted,
  /** Each after its member, in one flat array. */
  Flat,
  /** Each in an array with its member. */
  Paired,
}

/** What each encoding of a sorted set does. Ranks count from 0, by score and then by member. */
export interface Members {
  readonly size: number;
  find(member: Slice): Place;
  /** Good until the next call. */
  memberAt(place: Place): Slice;
  scoreAt(place: Place): number;
  rankAt(place: Place): number;
  countBelow(bound: Bound): number;
  /** The same just after a `countBelow` that gave `rank`, for a bound that is likely near. It may give no less than that. */
  countOn(rank: number, bound: Bound): number;
  /** Writes the places of at least one and at most `most` members, from `rank` on, and returns how many. */
  read(rank: number, most: number, into: Int32Array): number;
  /** Replies with `count` members, which is at least one, from `rank` on. */
  send(reply: Reply, rank: number, step: 1 | -1, count: number, scores: Scores): void;
  randomPlace(): Place;
  /** As `HashTable.scan`. */
  scan(cursor: number, wanted: number, places: Place[]): number;

  /** For a member that is not in the set. */
  insert(member: Slice, score: number): void;
  /** Like `delete`, it takes the member at that place, as the caller's own bytes. */
  rescore(place: Place, member: Slice, score: number): void;
  delete(place: Place, member: Slice): void;
  deleteRange(first: number, count: number): void;

  /** These three are those of `Value`. */
  release(): Job | undefined;
  memoryUsage(samples: number): number;
  compact(progress: number): number;
}
