/** The two ways in which a large value is saved across slices while it changes; see codec.ts. */
import type { Remainder } from '@cinnabar/keyspace';
import { type Arena, type HashTable, NULL, type Pointer } from '@cinnabar/structures';

/** A value with no more than this is written at once. */
const MOST_RECORDS_AT_ONCE = 1024;
const MOST_BLOCKS_AT_ONCE = 8;
/** What a write to the value may have to save first. */
const RECORDS_A_RANGE = 16;

/**
 * Passes each record that `table` has now to `write`, in any order. `table` must be a new cursor, which this keeps,
 * and `write` must read the record by nothing that is shared, such as the value's cursor.
 */
export function saveTable(table: HashTable, write: (record: Pointer) => void): Remainder | undefined {
  if (table.size > MOST_RECORDS_AT_ONCE) return new TableRemainder(table, write);
  table.walk(write);
  return undefined;
}

/**
 * Passes each of `blocks` to `write`, in order, with the contents that it has now: what `write` gets may be a copy, so
 * a block must be one allocation that describes itself. `end` then writes whatever follows, from data that it owns.
 */
export function saveBlocks(
  arena: Arena,
  blocks: Pointer[],
  write: (block: Pointer, index: number) => void,
  end?: () => void,
): Remainder | undefined {
  if (blocks.length > MOST_BLOCKS_AT_ONCE) return new BlocksRemainder(arena, blocks, write, end);
  blocks.forEach(write);
  end?.();
  return undefined;
}

/** Cuts the hashes into equal ranges, and writes each once: in its turn, or just before something in it changes. */
class TableRemainder implements Remainder {
  private readonly table: HashTable;
  private readonly write: (record: Pointer) => void;
  private readonly shift: number;
  private readonly isWritten: Uint8Array;
  private next = 0;
  private readonly writeIfDue = (record: Pointer, hash: number): void => {
    if (this.isWritten[hash >>> this.shift] === 0) this.write(record);
  };

  constructor(table: HashTable, write: (record: Pointer) => void) {
    this.table = table;
    this.write = write;
    this.shift = Math.clz32(table.size / RECORDS_A_RANGE);
    this.isWritten = new Uint8Array(2 ** (32 - this.shift));
  }

  /** Takes a page of the table, or as many as it needs to end where a range does. */
  step(): boolean {
    const { table, isWritten, shift } = this;
    const width = 2 ** shift;
    let cursor = this.next * width;
    table.open(table.header);
    do cursor = table.walkPageAt(cursor, this.writeIfDue);
    while (cursor % width !== 0);
    const end = cursor === 0 ? isWritten.length : cursor / width;
    isWritten.fill(1, this.next, end);
    this.next = end;
    return cursor === 0;
  }

  preserve(hash: number): void {
    const range = hash >>> this.shift;
    const { table, write } = this;
    if (this.isWritten[range] === 1) return;
    this.isWritten[range] = 1;
    const width = 2 ** this.shift;
    const records: Pointer[] = [];
    table.open(table.header).collectRange(range * width, (range + 1) * width, records);
    table.arena.touch(records);
    for (const record of records) write(record);
  }

  abandon(): void {
    this.isWritten.fill(1);
  }
}

/** Holds the blocks' addresses, and copies a block that is about to change before its turn. */
class BlocksRemainder implements Remainder {
  private readonly arena: Arena;
  private readonly blocks: Pointer[];
  private readonly write: (block: Pointer, index: number) => void;
  private readonly end: (() => void) | undefined;
  /** The places of the blocks that have not been copied. It is made at the first change. */
  private places: Map<Pointer, number> | undefined;
  private readonly copies = new Map<number, Pointer>();
  private next = 0;

  constructor(arena: Arena, blocks: Pointer[], write: (block: Pointer, index: number) => void, end?: () => void) {
    this.arena = arena;
    this.blocks = blocks;
    this.write = write;
    this.end = end;
  }

  step(): boolean {
    const index = this.next++;
    const copy = this.copies.get(index) ?? NULL;
    this.write(copy === NULL ? this.blocks[index]! : copy, index);
    if (this.copies.delete(index)) this.arena.free(copy);
    if (this.next < this.blocks.length) return false;
    this.end?.();
    return true;
  }

  preserve(block: Pointer): void {
    this.places ??= new Map(this.blocks.map((original, index) => [original, index]));
    const index = this.places.get(block);
    if (index === undefined || index < this.next) return;
    this.places.delete(block);
    this.copies.set(index, this.arena.duplicate(block));
  }

  abandon(): void {
    for (const copy of this.copies.values()) this.arena.free(copy);
    this.copies.clear();
  }
}
