import { type Int64, quote, Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { type Database, type Keyspace, StringLoader } from '@cinnabar/keyspace';
import { NULL, type Pointer } from '@cinnabar/structures';
import type { Codecs } from '../codecs.ts';
import { isKnownVersion, RdbError, RdbType, typeOfByte } from '../format.ts';
import { ValueLoader } from '../value-loader.ts';
import { FileExtensions, type SectionLoad } from './extensions.ts';
import { FIRST_OPCODE, FIRST_VERSION_WITH_CHECKSUM, HEADER_BYTES, Opcode } from './opcodes.ts';
import type { ByteSource } from './source.ts';
import { SourceReader, Starved } from './source-reader.ts';

const RECORDS_A_STEP = 256;
const LONGEST_QUOTED_KEY = 128;
const LONGEST_FIELD = 2 ** 20;
/** A type, and an empty key and value. */
const SHORTEST_KEY_BYTES = 3;

export interface LoadOptions {
  /** Leaves out the keys that are overdue, unless the file is of a replication history, whose replicas must hear. */
  readonly dropsOverdue?: boolean;
  readonly ignoresChecksum?: boolean;
  /** Loads straight into the server's databases, over the keys that they have. */
  readonly isMerging?: boolean;
  /** The most databases that the file may use, if not as many as the server has. */
  readonly databaseCount?: number;
  /** A slow load, for tests, takes one record a step. */
  readonly isSlow?: boolean;
}

/** Reads an RDB file into databases of its own. Run it, then `commit` or `discard` it. */
export class RdbLoad {
  readonly fields = new Map<string, string>();
  /** Whatever the file holds that has been passed over. */
  readonly warnings: string[] = [];
  version = 0;
  keyCount = 0;
  deadlineCount = 0;
  overdueCount = 0;
  emptyCount = 0;
  private readonly keyspace: Keyspace;
  private readonly options: LoadOptions;
  private readonly reader: SourceReader;
  private readonly values: ValueLoader;
  private readonly sections: Map<Opcode, SectionLoad>;
  private readonly databases = new Map<number, Database>();
  /** Its database is the one that is selected. */
  private readonly strings: StringLoader;
  /** Room is made only for as many keys as the bytes that are there could hold. */
  private reservedCount = 0;
  private hasEnded = false;
  /** What is known of the key that is being read. */
  private readonly key = new Slice();
  private deadline: Int64 | undefined;
  private idleSeconds: number | undefined;
  private frequency: number | undefined;
  private isInKey = false;

  constructor(codecs: Codecs, source: ByteSource, options: LoadOptions = {}) {
    const { sections } = codecs.keyspace.kernel.get(FileExtensions);
    this.keyspace = codecs.keyspace;
    this.options = options;
    this.reader = new SourceReader(source, !options.ignoresChecksum);
    this.values = new ValueLoader(codecs);
    this.sections = new Map(sections.map((section) => [section.opcode, section.beginLoad()]));
    this.strings = new StringLoader(this.databaseNumbered(0));
  }

  /** How many bytes have been read. The source may go on after the file's end. */
  get offset(): number {
    return this.reader.offset;
  }

  /** A job. If the file is bad, it throws an RdbError that says where and why. */
  *run(): Generator<Promise<unknown> | void, void> {
    while (!this.hasEnded) {
      try {
        const large = this.readRecords(this.options.isSlow ? 1 : RECORDS_A_STEP);
        if (large !== undefined) {
          for (let step = large.next(); !step.done; step = large.next()) yield step.value;
          this.storeValue(false);
        }
        yield;
      } catch (error) {
        this.values.discard();
        if (!(error instanceof Starved)) throw error instanceof RdbError ? this.located(error) : error;
        this.isInKey = false;
        this.reader.rewind();
        yield error.arrival;
      }
    }
    while (this.strings.flushSome()) yield;
    this.refuseTwin(this.strings.twin);
  }

  /** Puts the data in place of the server's, all at once. */
  commit(): void {
    const { keyspace, databases } = this;
    const isMerging = this.options.isMerging === true;
    for (const db of databases.values()) db.keys.table.mergeSparsePages();
    if (!isMerging) for (const db of keyspace.databases) keyspace.flush(db, databases.get(db.index)?.keys);
    for (const section of this.sections.values()) section.commit(isMerging);
  }

  discard(): void {
    this.values.discard();
    this.strings.flush();
    if (this.options.isMerging) return;
    for (const db of this.databases.values()) this.keyspace.reclaimer.releaseKeys(db.keys);
  }

  /** Stops early at a large value, and returns the job that reads the rest of it. */
  private readRecords(count: number): Job | undefined {
    const { reader } = this;
    if (this.version === 0) this.readHeader();
    for (let i = 0; i < count && !this.hasEnded; i++) {
      reader.beginRecord();
      const byte = reader.byte();
      if (byte >= FIRST_OPCODE) this.readOpcode(byte);
      else if (byte === RdbType.String && this.isPlain) this.readPlainString();
      else {
        reader.string(this.key);
        this.isInKey = true;
        const large = this.values.read(typeOfByte(byte, this.version), reader);
        if (large !== undefined) return large;
        this.storeValue(byte === RdbType.String);
      }
    }
    return undefined;
  }

  /** Whether the coming key needs nothing but to be added. */
  private get isPlain(): boolean {
    return (this.deadline ?? this.idleSeconds ?? this.frequency) === undefined && !this.options.isMerging;
  }

  /** The usual record, by a shorter way. */
  private readPlainString(): void {
    const { reader, key } = this;
    const { string } = this.values;
    reader.string(key);
    this.isInKey = true;
    reader.string(string);
    if (!StringLoader.takes(string)) return this.storeValue(true);
    this.isInKey = false;
    this.keyCount++;
    this.strings.add(key, string, undefined);
  }

  private readHeader(): void {
    const match = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(this.reader.raw(HEADER_BYTES).toString());
    if (match === null) throw new RdbError('it does not start as an RDB file does');
    const version = Number(match[1] ?? match[2]);
    if (!isKnownVersion(version)) throw new RdbError(`Can't handle RDB format version ${version}`);
    this.version = version;
  }

  private readOpcode(opcode: Opcode): void {
    const { reader } = this;
    if (opcode === Opcode.DeadlineMs) this.deadline = reader.int64();
    else if (opcode === Opcode.DeadlineSeconds) this.deadline = reader.int32() * 1000;
    else if (opcode === Opcode.IdleSeconds) this.idleSeconds = reader.size();
    else if (opcode === Opcode.Frequency) this.frequency = reader.byte();
    else this.readStructure(opcode);
  }

  private readStructure(opcode: Opcode): void {
    const { reader } = this;
    const section = this.sections.get(opcode);
    if (section !== undefined) return section.read(reader, this.warnings);
    switch (opcode) {
      case Opcode.Select:
        this.strings.flush();
        this.refuseTwin(this.strings.twin);
        this.strings.db = this.databaseNumbered(reader.size());
        return;
      case Opcode.Resize: {
        const keyCount = reader.size();
        reader.size();
        const { table } = this.strings.db.keys;
        const count = Math.min(
          keyCount,
          (reader.availableBytes - this.reservedCount * SHORTEST_KEY_BYTES) / SHORTEST_KEY_BYTES,
        );
        if (table.header !== NULL || count < 1 || this.options.isMerging) return;
        this.reservedCount += count;
        table.create();
        return table.reserve(count);
      }
      case Opcode.SlotInfo:
        for (let i = 0; i < 3; i++) reader.size();
        return;
      case Opcode.Field: {
        const [name, value] = [reader.string(), reader.string()];
        if (name.length + value.length <= LONGEST_FIELD) this.fields.set(name.toString(), value.toString());
        return;
      }
      case Opcode.End:
        if (this.version >= FIRST_VERSION_WITH_CHECKSUM && !reader.checksumMatches())
          throw new RdbError('RDB CRC error');
        this.hasEnded = true;
        return;
      default:
        throw new RdbError(`it has a record of kind ${opcode}, which this server cannot hold`);
    }
  }

  private storeValue(isString: boolean): void {
    const { values, deadline } = this;
    const isOverdue = deadline !== undefined && deadline < this.keyspace.kernel.nowMs && this.options.dropsOverdue;
    this.isInKey = false;
    if (values.isEmpty) this.emptyCount++;
    else if (isOverdue) {
      this.overdueCount++;
      if (this.fields.has('repl-id')) this.addKey(isString);
    } else {
      this.keyCount++;
      if (deadline !== undefined) this.deadlineCount++;
      this.addKey(isString);
    }
    values.discard();
    this.deadline = this.idleSeconds = this.frequency = undefined;
  }

  private addKey(isString: boolean): void {
    const { values, strings, key, deadline, idleSeconds, frequency } = this;
    const isBatched = isString && StringLoader.takes(values.string) && !this.options.isMerging;
    const entry = isBatched
      ? strings.add(key, values.string, deadline)
      : values.store(strings.db, key, this.replacedEntry(), deadline);
    if (idleSeconds !== undefined) this.keyspace.access.setIdleSeconds(entry, idleSeconds);
    if (frequency !== undefined) this.keyspace.access.setFrequency(entry, frequency);
  }

  private replacedEntry(): Pointer {
    const { db } = this.strings;
    if (this.options.isMerging) return db.write(this.key);
    this.refuseTwin(db.keys.table.find(this.key));
    return NULL;
  }

  private refuseTwin(entry: Pointer): void {
    if (entry === NULL) return;
    const key = quoteKey(this.keyspace.keyOf(entry, new Slice()));
    throw new RdbError(`the key ${key} comes twice in database ${this.strings.db.index}`);
  }

  private databaseNumbered(index: number): Database {
    const { keyspace, databases, options } = this;
    const count = options.databaseCount ?? keyspace.databases.length;
    if (index >= count) throw new RdbError(`it uses database ${index}, and 'databases' is ${count}`);
    if (options.isMerging) return keyspace.databases[index]!;
    if (!databases.has(index)) databases.set(index, keyspace.createSideDatabase(index));
    return databases.get(index)!;
  }

  private located({ message }: RdbError): RdbError {
    return new RdbError(
      `at offset ${this.offset}${this.isInKey ? `, in the key ${quoteKey(this.key)}` : ''}: ${message}`,
    );
  }
}

function quoteKey({ view, start, length }: Slice): string {
  return quote(new Slice().set(view, start, Math.min(length, LONGEST_QUOTED_KEY)).toString());
}
