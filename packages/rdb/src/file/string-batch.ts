import { hashOf, type Int64, Slice } from '@cinnabar/bytes';
import { KeyHints } from '@cinnabar/kernel';
import type { Database } from '@cinnabar/keyspace';
import type { Pointer } from '@cinnabar/structures';
import type { RdbReader } from '../reader.ts';

const CAPACITY = 64;

/** Strings that have been read and wait to be stored, so that their keys' cache misses can overlap. */
export class StringBatch {
  private readonly hints = new KeyHints();
  private readonly keys = Array.from({ length: CAPACITY }, () => new Slice());
  private readonly values = Array.from({ length: CAPACITY }, () => new Slice());
  private readonly deadlines = new Array<Int64 | undefined>(CAPACITY).fill(undefined);

  get isFull(): boolean {
    return this.hints.count === CAPACITY;
  }

  /** Reads a key and its value. */
  read(reader: RdbReader, deadline: Int64 | undefined): void {
    const { hints } = this;
    const i = hints.count;
    hints.keyHashes[i] = hashOf(reader.string(this.keys[i]));
    reader.string(this.values[i]);
    this.deadlines[i] = deadline;
    hints.count++;
  }

  /** `vacancy` gives the entry that a key is to replace. */
  store(db: Database, vacancy: (key: Slice) => Pointer): void {
    const { hints, keys, values, deadlines } = this;
    if (hints.count > 1) db.prefetch(hints);
    for (let i = 0; i < hints.count; i++) db.strings.set(keys[i]!, vacancy(keys[i]!), values[i]!, deadlines[i]);
    hints.count = 0;
  }
}
