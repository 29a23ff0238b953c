import type { Slice } from '@cinnabar/bytes';
import { type Arguments, keywords, SYNTAX_ERROR } from '@cinnabar/kernel';
import { type Database, dataCommandGroup, type KeyEvent, type List } from '@cinnabar/keyspace';
import { End } from '@cinnabar/structures';

export const command = dataCommandGroup('list');

const ENDS = keywords('left', 'right');

export function endAt(args: Arguments, index: number): End {
  const name = args.lookUp(index, ENDS);
  if (name === undefined) throw SYNTAX_ERROR;
  return name === 'left' ? End.Head : End.Tail;
}

export function pushEvent(end: End): KeyEvent {
  return end === End.Head ? 'lpush' : 'rpush';
}

export function popEvent(end: End): KeyEvent {
  return end === End.Head ? 'lpop' : 'rpop';
}

/** Reports that `count` elements have gone, and removes the key if they were the last. */
export function removed(db: Database, key: Slice, list: List, event: KeyEvent, count: number): void {
  const isEmpty = list.length === 0;
  if (isEmpty) db.remove(key, list.ref.entry);
  db.changed(key, event, count);
  if (isEmpty) db.notify(key, 'del');
}
