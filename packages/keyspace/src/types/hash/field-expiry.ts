import type { Slice } from '@cinnabar/bytes';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Database } from '../../database.ts';
import { Type } from '../../entry.ts';
import type { Keyspace } from '../../keyspace.ts';
import type { ValueRef } from '../../value.ts';
import { FieldTimers } from './field-timers.ts';
import type { HashValue } from './hash-value.ts';

const TURNS_A_STEP = 16;
const FIELDS_A_TURN = 32;
/** How long to leave the timer of a hash that is on its way out, which will cancel it. */
const RETRY_MS = 1000;

/** Removes the fields of hashes whose deadline has passed: when they are named, and on time if they are not. */
export class FieldExpiry {
  expiredCount = 0;
  /** Of those, how many nobody had asked for. */
  unreadCount = 0;
  readonly timers: FieldTimers;
  private readonly keyspace: Keyspace;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.timers = new FieldTimers(keyspace);
  }

  nextWorkMs({ keys }: Database, mayExpire: boolean): number {
    return this.timers.indexOf(keys)?.nextWorkMs(mayExpire) ?? Number.POSITIVE_INFINITY;
  }

  /** Does a step of the work that is due in the database. Returns false if there was none. */
  advance(db: Database, mayExpire: boolean): boolean {
    const { values, kernel } = this.keyspace;
    let ref: ValueRef | undefined;
    const onDue = (timer: Pointer): void => {
      ref ??= values.createRef(Type.Hash);
      this.expireUnread(db, timer, ref);
    };
    return this.timers.indexOf(db.keys)?.advance(kernel.nowMs, TURNS_A_STEP, mayExpire ? onDue : undefined) ?? false;
  }

  /** Removes those of `fields` that are overdue, and the key too if none is left. Returns whether the key remains. */
  expireNamed(db: Database, key: Slice, hash: HashValue, fields: readonly Slice[]): boolean {
    // A read has not made the lookup for writing by which a snapshot hears of a change.
    db.keys.walk?.secure(hash.ref.entry);
    const overdue = fields.filter((field) => hash.isOverdue(field) && hash.delete(field));
    return overdue.length === 0 || this.announce(db, key, hash, overdue, overdue.length);
  }

  /** Like `expireNamed`, for up to `limit` of all the overdue fields. */
  expireAny(db: Database, key: Slice, hash: HashValue, limit: number): boolean {
    const { effects, fieldEvent } = this.keyspace;
    const overdue: Slice[] = [];
    const sizeBefore = hash.size;
    db.keys.walk?.secure(hash.ref.entry);
    hash.deleteOverdue(limit, (field) => (effects.isActive || fieldEvent.isHeard) && overdue.push(field.clone()));
    return this.announce(db, key, hash, overdue, sizeBefore - hash.size);
  }

  private expireUnread(db: Database, timer: Pointer, ref: ValueRef): void {
    const { values, effects, kernel } = this.keyspace;
    const key = this.timers.keyOf(timer).clone();
    const entry = db.keys.table.find(key);
    const isHash = entry !== NULL && !db.isOverdue(entry) && db.holds(entry, Type.Hash);
    const hash = isHash ? (values.point(ref, entry).cursor as HashValue) : undefined;
    if (hash?.timer !== timer) return this.timers.reset(timer, kernel.nowMs + RETRY_MS);
    const countBefore = this.expiredCount;
    this.expireAny(db, key, hash, FIELDS_A_TURN);
    this.unreadCount += this.expiredCount - countBefore;
    effects.endUnit();
  }

  private announce(db: Database, key: Slice, hash: HashValue, fields: readonly Slice[], count: number): boolean {
    this.expiredCount += count;
    this.keyspace.effects.add(db.index, ['HDEL', key, ...fields]);
    const remains = hash.size > 0;
    if (remains) hash.updateTimer(db, key);
    else db.remove(key, hash.ref.entry);
    // Not a change of the command that came upon the fields, which would otherwise enter the effect stream.
    db.changed(key, 'hexpired', 0);
    this.keyspace.fieldEvent.emit(db, key, { event: 'hexpired', fields });
    if (!remains) db.notify(key, 'del');
    return remains;
  }
}
