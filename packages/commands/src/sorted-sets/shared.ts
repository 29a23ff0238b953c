import type { Slice } from '@cinnabar/bytes';
import { type Database, dataCommandGroup, type KeyEvent, NO_PLACE, type SortedSet } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';

export const command = dataCommandGroup('sorted-set');

/** How a list of members shows their scores. */
export const enum Scores {
  Omitted,
  /** Each after its member, in one flat array. */
  Flat,
  /** Each in an array with its member. */
  Paired,
}

/** What WITHSCORES means in the client's protocol. */
export function scoresFor(reply: Reply, withScores: boolean): Scores {
  if (!withScores) return Scores.Omitted;
  return reply.protocol === 3 ? Scores.Paired : Scores.Flat;
}

/** Replies with the `count` members from rank `first` up, the highest first if `isReversed`. */
export function replyRanks(
  reply: Reply,
  set: SortedSet,
  first: number,
  count: number,
  isReversed: boolean,
  scores: Scores,
): void {
  reply.array(scores === Scores.Flat ? count * 2 : count);
  if (scores === Scores.Omitted) return set.replyMembers(reply, first, count, isReversed);
  set.seek(first, count, isReversed);
  for (let place = set.next(); place !== NO_PLACE; place = set.next()) {
    if (scores === Scores.Paired) reply.array(2);
    set.replyMember(reply, place);
    set.replyValue(reply, place);
  }
}

/** Removes a run of members, or the key if that is all of them, which leaves a large set to the background. */
export function removeRanks(db: Database, key: Slice, set: SortedSet, first: number, count: number, event: KeyEvent) {
  const isAll = count === set.size;
  if (isAll) db.remove(key, set.ref.entry);
  else set.members.deleteRange(first, count);
  db.changed(key, event, count);
  if (isAll) db.notify(key, 'del');
}
