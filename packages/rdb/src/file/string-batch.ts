import { hashOf, type Int64, Slice } from '@cinnabar/bytes';
import { KeyHints } from '@cinnabar/kernel';
import type { Database } from '@cinnabar/keyspace';
import type { Pointer } from '@cinnabar/structures';

const CAPACITY = 64;

/** What a file says of one key. `value` serves only strings. */
export class KeyRecord {
  readonly key = new Slice();
  readonly value = new Slice();
  deadline: Int64 | undefined;
  idleSeconds: number | undefined;
  frequency: number | undefined;

  /** Gives the key's new entry its history of use. */
  stamp({ keyspace }: Database, entry: Pointer): void {
    if (this.idleSeconds !== undefined) keyspace.access.setIdleSeconds(entry, this.idleSeconds);
    if (this.frequency !== undefined) keyspace.access.setFrequency(entry, this.frequency);
  }

  clear(): void {
    this.deadline = this.idleSeconds = this.frequency = undefined;
  }
}

/** Strings that have been read and wait to be stored, so that their keys' cache misses can overlap. */
export class StringBatch {
  private readonly hints = new KeyHints();
  private readonly records = Array.from({ length: CAPACITY }, () => new KeyRecord());

  get isFull(): boolean {
    return this.hints.count === CAPACITY;
  }

  /** Keeps the record, and returns a clear one in exchange. */
  add(record: KeyRecord): KeyRecord {
    const { hints, records } = this;
    const spare = records[hints.count]!;
    records[hints.count] = record;
    hints.keyHashes[hints.count++] = hashOf(record.key);
    spare.clear();
    return spare;
  }

  /** `vacancy` gives the entry that a key is to replace. */
  store(db: Database, vacancy: (key: Slice) => Pointer): void {
    const { hints, records } = this;
    if (hints.count > 1) db.prefetch(hints);
    for (let i = 0; i < hints.count; i++) {
      const record = records[i]!;
      record.stamp(db, db.strings.set(record.key, vacancy(record.key), record.value, record.deadline));
    }
    hints.count = 0;
  }
}
