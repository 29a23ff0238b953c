/**
 * How one type of value is written to and read from RDB. To add a type, write a `ValueCodec` in types/ and list it in
 * types/index.ts. DUMP, RESTORE, MIGRATE, snapshots, loading and DEBUG DIGEST then all work on it.
 *
 * A snapshot runs between commands, without a fork. A value that `save` writes whole needs nothing more: the keyspace
 * has it saved before a lookup for writing returns it. So that a large one stalls nobody, `save` writes its header and
 * returns one of these, and the value's own code reports each change first:
 *
 *   held as             `save` returns      before each change, the value calls
 *   a HashTable         saveTable(...)      ref.willChange(hashOf(member)), to add, change or remove a member
 *   a run of blocks     saveBlocks(...)     ref.willChange(block), to change, reallocate or free a block
 *
 * Both call `ref.willChangeAll()` before they convert to another encoding, and otherwise keep their payload. `release`
 * and `compact` need neither call: they wait for the snapshot. Code that changes a value which it did not look up for
 * writing, as the expiry of fields does, must look it up with `db.write` first.
 */
import type { Job } from '@cinnabar/kernel';
import type { Keyspace, Remainder, Type, Value } from '@cinnabar/keyspace';
import type { Digest } from './digest.ts';
import type { RdbType } from './format.ts';
import type { RdbReader } from './reader.ts';
import type { RdbWriter } from './writer.ts';

export interface ValueCodec<Cursor extends Value = Value> {
  readonly type: Type;
  /** Every layout that `load` reads. */
  readonly rdbTypes: readonly RdbType[];

  /** The layout that `save` will write: one of version 11, unless the value cannot be said in that. */
  rdbTypeOf(value: Cursor): RdbType;

  /** Must not change the value. The cursor is reused as soon as this returns, so a remainder must not keep it. */
  save(value: Cursor, writer: RdbWriter): Remainder | undefined;

  /**
   * Reads a value into a cursor that has none: begin with `value.initialize()` or `value.ref.update(...)`, and choose
   * the encoding by this server's settings. Trust nothing: throw an RdbError for a damaged listpack, a repeated
   * member or a NaN score. The caller then releases whatever the cursor holds, so keep it whole at each read.
   * For a large value, return a job that reads some hundreds of elements a step; it has the cursor to itself.
   */
  load(rdbType: RdbType, reader: RdbReader, value: Cursor): Job | undefined;

  /** Whether a loaded value has no elements, and so may not be a key. A type that may be empty leaves this out. */
  isEmpty?(value: Cursor): boolean;

  /** Adds the elements, as Redis does. The caller adds the key, the type and the deadline. */
  digest(value: Cursor, digest: Digest): void;

  /** A file states its version first. For a type that may need more than 11, this says whether any value does. */
  fileVersion?(keyspace: Keyspace): number;
}
