/**
 * Visits every entry as it was at one moment, while commands go on between the steps.
 *
 * Each entry has a mark, which equals its table's once it has been visited. Starting a walk flips the table's mark, and
 * new entries are born with that. The barrier, in the database's paths for writing and deleting, visits an unmarked
 * entry before it changes. The walk holds tables rather than databases, so a swap does not concern it, and a flushed
 * table is freed only once it has been walked.
 */
import type { Arena, Pointer } from '@cinnabar/structures';
import { kindOf, metaOf, payloadOf, SNAPSHOT_MARK, Type, typeOfKind } from '../entry.ts';
import type { KeyTable } from '../key-table.ts';
import type { Keyspace } from '../keyspace.ts';
import type { Remainder } from './remainder.ts';

/** Must change nothing. For a large value, it returns what is still to do. */
export type Visit = (databaseIndex: number, entry: Pointer) => Remainder | undefined;

/** About a page of the table. */
const ENTRIES_A_GATHERING = 512;

/** Brings entries into the cache, and then the first 256 bytes of their collections, which for a small one is most of it. */
export function touchEntries(arena: Arena, entries: readonly Pointer[]): void {
  arena.touch(entries);
  let sum = 0;
  for (let i = 0; i < entries.length; i++) {
    const type = typeOfKind(kindOf(arena, entries[i]!));
    if (type === Type.String || type === Type.Stream || type === Type.Module) continue;
    const payload = payloadOf(arena, entries[i]!);
    for (let word = 0; word < 64; word += 16) sum ^= arena.getWord(payload, word);
  }
  arena.touchedSum = sum & 1;
}

/** The part of a walk that concerns one table. */
export class TableWalk {
  /** Frees the table, if it has been flushed meanwhile. */
  release: (() => void) | undefined;
  visit: Visit | undefined;
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  private readonly keys: KeyTable;
  private readonly databaseIndex: number;
  private readonly entries: Pointer[] = [];
  private cursor = 0;

  constructor(keyspace: Keyspace, keys: KeyTable, databaseIndex: number, visit: Visit) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.keys = keys;
    this.databaseIndex = databaseIndex;
    this.visit = visit;
    keys.mark ^= SNAPSHOT_MARK;
    keys.walk = this;
  }

  get isOver(): boolean {
    return this.keys.walk !== this;
  }

  /** The barrier: visits the entry, unless that has been done. */
  secure(entry: Pointer): void {
    const { arena } = this;
    const meta = metaOf(arena, entry);
    if ((meta & SNAPSHOT_MARK) === this.keys.mark) return;
    arena.setWord(entry, 0, meta ^ SNAPSHOT_MARK);
    const remainder = this.visit?.(this.databaseIndex, entry);
    if (remainder === undefined) return;
    this.keyspace.unfinishedValues.add(typeOfKind(kindOf(arena, entry)), payloadOf(arena, entry), remainder);
  }

  /** Passes about `wanted` entries, and returns how many that was. */
  step(wanted = ENTRIES_A_GATHERING): number {
    const { entries } = this;
    entries.length = 0;
    this.cursor = this.keys.table.scan(this.cursor, wanted, entries);
    touchEntries(this.arena, entries);
    for (let i = 0; i < entries.length; i++) this.secure(entries[i]!);
    if (this.cursor === 0) this.end();
    return entries.length;
  }

  end(): void {
    this.keys.walk = undefined;
    this.release?.();
  }
}

/** One runs at a time, and it must be taken to its end even if it is abandoned. */
export class Walk {
  /** How many entries the steps have passed. */
  passedCount = 0;
  private readonly keyspace: Keyspace;
  private tables: TableWalk[];
  private isAbandoned = false;

  constructor(keyspace: Keyspace, visit: Visit) {
    this.keyspace = keyspace;
    this.tables = keyspace.databases
      .filter((db) => db.size > 0)
      .map((db) => new TableWalk(keyspace, db.keys, db.index, visit))
      .reverse();
  }

  get isOver(): boolean {
    return this.tables.length === 0 && this.unfinished === undefined;
  }

  /** Once it is abandoned, any that there are belong to the next walk. */
  private get unfinished(): Remainder | undefined {
    return this.isAbandoned ? undefined : this.keyspace.unfinishedValues.oldest;
  }

  /** Goes on with a large value if one has been begun, or else passes about so many entries. */
  step(entryCount = ENTRIES_A_GATHERING): void {
    const { unfinished } = this;
    const table = this.tables.at(-1);
    if (unfinished !== undefined) unfinished.step();
    else if (table !== undefined) {
      // The reclaimer may have hurried a flushed table to its end.
      if (!table.isOver) this.passedCount += table.step(entryCount);
      if (table.isOver) this.tables.pop();
    }
  }

  /** Visits nothing more. The remaining steps only set marks, so that the next walk finds them all alike. */
  abandon(): void {
    this.isAbandoned = true;
    this.keyspace.unfinishedValues.abandonAll();
    for (const table of this.tables) {
      table.visit = undefined;
      if (table.release !== undefined && !table.isOver) table.end();
    }
    this.tables = this.tables.filter((table) => !table.isOver);
  }
}
