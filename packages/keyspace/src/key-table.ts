import { hashOf, type Int64, type Slice, setInt64 } from '@cinnabar/bytes';
import {
  type Arena,
  DeadlineIndex,
  type DeadlineOwner,
  HashTable,
  NULL,
  offsetOf,
  type Pointer,
  writeKey,
} from '@cinnabar/structures';
import {
  DEADLINE_BYTES,
  deadlineOf,
  ENTRY_PREFIX_BYTES,
  HAS_DEADLINE,
  metaOf,
  SNAPSHOT_MARK,
  setValueLength,
  TRAILER_BYTES,
  trailerAt,
  valueAt,
  valueLengthOf,
} from './entry.ts';
import type { Keyspace } from './keyspace.ts';
import { SlotIndex } from './slot-index.ts';
import type { TableWalk } from './snapshot/walk.ts';

/**
 * The entries of one database, and the only code that allocates, moves or frees one, which keeps the hash table and
 * the deadline index pointing at them. It knows nothing of what their values are.
 */
export class KeyTable implements DeadlineOwner {
  readonly table: HashTable;
  readonly deadlines: DeadlineIndex;
  /** Only in a cluster. */
  readonly slots: SlotIndex | undefined;
  /** The snapshot that is walking this table, and the mark of the entries that it has no need to visit. */
  walk: TableWalk | undefined;
  mark = 0;
  private readonly arena: Arena;
  private readonly keyspace: Keyspace;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
    this.table = new HashTable(this.arena, ENTRY_PREFIX_BYTES);
    this.deadlines = new DeadlineIndex(this.arena, this);
    this.slots = keyspace.kernel.mode === 'cluster' ? new SlotIndex(this.arena, this.table) : undefined;
  }

  deadlineOf(entry: Pointer): number {
    return Number(deadlineOf(this.arena, entry));
  }

  ticketOf(entry: Pointer): number {
    return trailerAt(this.arena.viewOf(entry), entry) + DEADLINE_BYTES;
  }

  /** A new entry for a key that has none. It is an inline string, of garbage, until the caller fills it in. */
  add(key: Slice, valueBytes: number, deadline: Int64 | undefined): Pointer {
    const entry = this.createUnlisted(key, valueBytes, deadline);
    this.table.insert(hashOf(key), entry);
    return entry;
  }

  /** Like `add`, but it is for the caller to insert the entry in `table`. */
  createUnlisted(key: Slice, valueBytes: number, deadline: Int64 | undefined): Pointer {
    const { arena, table } = this;
    const entry = table.createRecord(key, valueBytes + (deadline === undefined ? 0 : TRAILER_BYTES));
    arena.setWord(entry, 0, this.mark);
    setValueLength(arena.viewOf(entry), entry, valueBytes);
    this.index(key, entry, deadline);
    return entry;
  }

  /** Takes over an entry of `source`, where it is, under a key of the same length that has none here. */
  takeOver(source: KeyTable, key: Slice, entry: Pointer, newKey: Slice): void {
    const { arena, table } = this;
    const deadline = deadlineOf(arena, entry);
    source.unlist(key, entry);
    arena.setWord(entry, 0, (metaOf(arena, entry) & ~SNAPSHOT_MARK) | this.mark);
    writeKey(arena.viewOf(entry), offsetOf(entry) + ENTRY_PREFIX_BYTES, newKey);
    this.index(newKey, entry, deadline);
    table.insert(hashOf(newKey), entry);
  }

  /** Gives an entry a new deadline and value length, keeping `keptBytes` of its value. Returns where it now is. */
  reshape(key: Slice, entry: Pointer, valueBytes: number, keptBytes: number, deadline: Int64 | undefined): Pointer {
    const view = this.arena.viewOf(entry);
    const current = deadlineOf(this.arena, entry);
    if (valueLengthOf(view, entry) === valueBytes) {
      if (deadline === current) return entry;
      // The index needs no word of a postponement.
      if (deadline !== undefined && current !== undefined && deadline > current) {
        setInt64(view, trailerAt(view, entry), deadline);
        return entry;
      }
    }
    return this.rebuild(key, entry, valueBytes, keptBytes, deadline);
  }

  /** Frees the entry, but not what its payload points to. */
  remove(key: Slice, entry: Pointer): void {
    this.unlist(key, entry);
    this.arena.free(entry);
  }

  /** For `table.compact`, which updates the table itself. */
  relocate(entry: Pointer): Pointer {
    const moved = this.arena.relocate(entry);
    if (moved !== entry && (metaOf(this.arena, moved) & HAS_DEADLINE) !== 0) this.deadlines.moved(moved);
    return moved;
  }

  /** Relocates those of the cells that are entries of this table, each under the hash beside it. */
  relocateAmong(cells: Int32Array, hashes: Int32Array, count: number): void {
    const { table } = this;
    table.touchSlots(hashes, 0, count);
    for (let i = 0; i < count; i++) {
      const cell = cells[i]!;
      if (cell !== NULL && table.contains(hashes[i]!, cell)) table.replace(hashes[i]!, cell, this.relocate(cell));
    }
  }

  /** All that a new entry needs but its place in `table`. */
  private index(key: Slice, entry: Pointer, deadline: Int64 | undefined): void {
    // An empty database holds no memory, which lets a flush give every segment back.
    if (this.table.header === NULL) this.table.create();
    this.slots?.add(this.keyspace.routedKey.slotOf(key), hashOf(key));
    if (deadline !== undefined) this.addDeadline(entry, deadline);
  }

  private unlist(key: Slice, entry: Pointer): void {
    this.table.remove(hashOf(key), entry);
    this.slots?.remove(this.keyspace.routedKey.slotOf(key), hashOf(key));
    this.dropDeadline(entry);
  }

  private rebuild(
    key: Slice,
    entry: Pointer,
    valueBytes: number,
    keptBytes: number,
    deadline: Int64 | undefined,
  ): Pointer {
    const { arena } = this;
    this.dropDeadline(entry);
    const headBytes = valueAt(arena.viewOf(entry), entry) - offsetOf(entry);
    const bytes = headBytes + valueBytes + (deadline === undefined ? 0 : TRAILER_BYTES);
    const moved = arena.reallocate(entry, bytes, headBytes + keptBytes);
    if (moved !== entry) this.table.replace(hashOf(key), entry, moved);
    setValueLength(arena.viewOf(moved), moved, valueBytes);
    if (deadline !== undefined) this.addDeadline(moved, deadline);
    return moved;
  }

  private addDeadline(entry: Pointer, deadline: Int64): void {
    const { arena, keyspace } = this;
    const view = arena.viewOf(entry);
    arena.setWord(entry, 0, metaOf(arena, entry) | HAS_DEADLINE);
    setInt64(view, trailerAt(view, entry), deadline);
    this.deadlines.add(entry, Number(deadline), keyspace.kernel.nowMs);
    keyspace.expiry.watch();
  }

  private dropDeadline(entry: Pointer): void {
    const meta = metaOf(this.arena, entry);
    if ((meta & HAS_DEADLINE) === 0) return;
    this.deadlines.remove(entry);
    this.arena.setWord(entry, 0, meta & ~HAS_DEADLINE);
  }
}
