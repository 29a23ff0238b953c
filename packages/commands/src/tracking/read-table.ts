/**
 * Which clients have read which keys. It may hold millions, so it is off the V8 heap, in an arena of its own that is
 * dropped whole. A record's tail is the id of the key's one reader, as a double, or SEVERAL.
 */
import { hashOf, Slice } from '@cinnabar/bytes';
import { Arena, HashTable, NULL, type Pointer } from '@cinnabar/structures';

const ID_BYTES = 8;
const SEVERAL = 0;

export class ReadTable {
  /** How many pairs of key and reader there are. */
  readCount = 0;
  private readonly arena = new Arena();
  private readonly table = new HashTable(this.arena, 0);
  private readonly readersOfShared = new Map<Pointer, Set<number>>();

  constructor() {
    this.table.create();
  }

  get keyCount(): number {
    return this.table.size;
  }

  add(key: Slice, clientId: number): void {
    let record = this.table.find(key);
    if (record === NULL) {
      record = this.table.createRecord(key, ID_BYTES);
      this.table.insert(hashOf(key), record);
      this.setReader(record, clientId);
    } else if (!this.join(record, clientId)) return;
    this.readCount++;
  }

  /** Forgets the key, and returns the ids of its readers if it had any. */
  take(key: Slice): Iterable<number> | undefined {
    const record = this.table.find(key);
    if (record === NULL) return undefined;
    const shared = this.readersOfShared.get(record);
    const readers = shared ?? [this.readerOf(record)];
    if (shared !== undefined) this.readersOfShared.delete(record);
    this.readCount -= shared?.size ?? 1;
    this.table.remove(hashOf(key), record);
    this.arena.free(record);
    return readers;
  }

  /** A copy of one of the keys. There must be one. */
  randomKey(): Slice {
    return this.table.keyOf(this.table.sample(), new Slice()).clone();
  }

  /** Returns whether the client is new to the record. */
  private join(record: Pointer, clientId: number): boolean {
    const reader = this.readerOf(record);
    if (reader === clientId) return false;
    if (reader !== SEVERAL) {
      this.readersOfShared.set(record, new Set([reader]));
      this.setReader(record, SEVERAL);
    }
    const readers = this.readersOfShared.get(record)!;
    return readers.size < readers.add(clientId).size;
  }

  private readerOf(record: Pointer): number {
    return this.arena.viewOf(record).getFloat64(this.table.tailOf(record), true);
  }

  private setReader(record: Pointer, clientId: number): void {
    this.arena.viewOf(record).setFloat64(this.table.tailOf(record), clientId, true);
  }
}
