import { type Int64, Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import type { Database, Value, ValueRef } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { ValueCodec } from './codec.ts';
import type { Codecs } from './codecs.ts';
import { RdbType } from './format.ts';
import type { RdbReader } from './reader.ts';

/** The encoding of a cursor that has no value yet. */
const NO_ENCODING = -1;

/** Reads one value at a time, and holds it until it is stored or discarded. Discard it after an error too. */
export class ValueLoader {
  /** The value, if it is a string. */
  readonly string = new Slice();
  private readonly codecs: Codecs;
  /** By type. */
  private readonly refs: ValueRef[] = [];
  /** Both are undefined for a string. */
  private codec: ValueCodec | undefined;
  private value: Value | undefined;

  constructor(codecs: Codecs) {
    this.codecs = codecs;
  }

  get isEmpty(): boolean {
    const { value } = this;
    return value !== undefined && (value.ref.encoding === NO_ENCODING || this.codec!.isEmpty?.(value) === true);
  }

  /** If it returns a job, the value is whole once that has finished. */
  read(rdbType: RdbType, reader: RdbReader): Job | undefined {
    if (rdbType === RdbType.String) return void reader.string(this.string);
    const codec = this.codecs.thatReads(rdbType);
    this.refs[codec.type] ??= this.codecs.keyspace.values.createRef(codec.type);
    const ref = this.refs[codec.type]!;
    ref.entry = NULL;
    ref.update(NO_ENCODING, NULL);
    this.codec = codec;
    this.value = ref.cursor;
    reader.beginValue();
    return codec.load(rdbType, reader, ref.cursor);
  }

  /** `entry` is what a lookup of `key` for writing gave. Returns the new entry. */
  store(db: Database, key: Slice, entry: Pointer, deadline: Int64 | undefined): Pointer {
    const { value } = this;
    this.value = undefined;
    return value === undefined
      ? db.strings.set(key, entry, this.string, deadline)
      : db.store(key, entry, value, deadline);
  }

  discard(): void {
    const { value } = this;
    this.value = undefined;
    if (value !== undefined && value.ref.encoding !== NO_ENCODING) this.codecs.keyspace.reclaimer.discard(value);
  }
}
