import type { Slice } from '@cinnabar/bytes';
import { type Database, listType, setType, sortedSetType, Type } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { Texts } from './texts.ts';

/** What SORT needs of a list, a set or a sorted set. */
export interface Source {
  readonly size: number;
  readonly hasOrder: boolean;
  /** Without an order of its own, any `count` elements will do that are the same for the same `first`. */
  copyRange(first: number, count: number, into: Texts): void;
}

export function findSource(db: Database, key: Slice): Source {
  const entry = db.read(key);
  if (entry === NULL) return { size: 0, hasOrder: true, copyRange() {} };
  if (db.holds(entry, Type.List)) {
    const list = db.valueAs(listType, entry);
    return { size: list.length, hasOrder: true, copyRange: (first, count, into) => list.send(first, count, into) };
  }
  if (db.holds(entry, Type.SortedSet)) {
    const sortedSet = db.valueAs(sortedSetType, entry);
    const copyRange = (first: number, count: number, into: Texts): void => {
      sortedSet.seek(first, count);
      for (let i = 0; i < count; i++) into.bulk(sortedSet.memberAt(sortedSet.next()));
    };
    return { size: sortedSet.size, hasOrder: true, copyRange };
  }
  const set = db.valueAs(setType, entry);
  const copyRange = (first: number, count: number, into: Texts): void => {
    let passed = 0;
    set.some((member) => {
      if (passed++ >= first) into.bulk(member);
      return into.count === count;
    });
  };
  return { size: set.size, hasOrder: false, copyRange };
}
