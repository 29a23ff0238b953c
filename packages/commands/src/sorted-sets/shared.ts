import type { Slice } from '@cinnabar/bytes';
import { type Database, dataCommandGroup, type KeyEvent, Scores, type SortedSet } from '@cinnabar/keyspace';
import type { Reply } from '@cinnabar/resp';

export const command = dataCommandGroup('sorted-set');

/** What WITHSCORES means in the client's protocol. */
export function scoresFor(reply: Reply, withScores: boolean): Scores {
  if (!withScores) return Scores.Omitted;
  return reply.protocol === 3 ? Scores.Paired : Scores.Flat;
}

export function beginMembers(reply: Reply, count: number, scores: Scores): void {
  reply.array(scores === Scores.Flat ? count * 2 : count);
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
  beginMembers(reply, count, scores);
  if (count > 0) set.members.send(reply, isReversed ? first + count - 1 : first, isReversed ? -1 : 1, count, scores);
}

/** Removes a run of members, or the key if that is all of them, which leaves a large set to the background. */
export function removeRanks(db: Database, key: Slice, set: SortedSet, first: number, count: number, event: KeyEvent) {
  const isAll = count === set.size;
  if (isAll) db.remove(key, set.ref.entry);
  else set.members.deleteRange(first, count);
  db.changed(key, event, count);
  if (isAll) db.notify(key, 'del');
}
