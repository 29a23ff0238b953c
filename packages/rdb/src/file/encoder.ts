import { Slice } from '@cinnabar/bytes';
import { REDIS_VERSION } from '@cinnabar/kernel';
import {
  deadlineOf,
  type Keyspace,
  maxmemoryPolicy,
  type Remainder,
  stringOf,
  Type,
  typeOfEntry,
  type ValueRef,
} from '@cinnabar/keyspace';
import type { Arena, Pointer } from '@cinnabar/structures';
import type { Codecs } from '../codecs.ts';
import { RdbType } from '../format.ts';
import type { RdbWriter } from '../writer.ts';
import { FileExtensions, type SnapshotPurpose } from './extensions.ts';
import { Opcode } from './opcodes.ts';

/** Turns a snapshot into bytes. It is made at the moment that the snapshot is of. */
export interface SnapshotEncoder {
  /** Whether the bytes must be followed by their checksum. */
  readonly endsInChecksum: boolean;
  begin(writer: RdbWriter): void;
  /** Entries may come in any order. A remainder goes on writing to `writer`, so later entries need another. */
  entry(writer: RdbWriter, databaseIndex: number, entry: Pointer): Remainder | undefined;
  end(writer: RdbWriter): void;
}

export class RdbEncoder implements SnapshotEncoder {
  readonly endsInChecksum = true;
  private readonly codecs: Codecs;
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  private readonly purpose: SnapshotPurpose;
  /** By database, its counts of keys and of deadlines, until they have been written. */
  private readonly sizes: number[][];
  /** By type. */
  private readonly refs: ValueRef[] = [];
  private readonly bytes = new Slice();
  /** Eviction goes by how keys have been used, so that must survive a restart. */
  private readonly notesUse: boolean;
  private selected = -1;

  constructor(codecs: Codecs, purpose: SnapshotPurpose) {
    this.codecs = codecs;
    this.keyspace = codecs.keyspace;
    this.arena = codecs.keyspace.arena;
    this.purpose = purpose;
    this.notesUse = /lru|lfu/.test(codecs.keyspace.kernel.config.get(maxmemoryPolicy));
    this.sizes = codecs.keyspace.databases.map((db) => [db.size, db.keys.deadlines.size]);
  }

  begin(writer: RdbWriter): void {
    const { kernel } = this.keyspace;
    const { fieldSources, sections } = kernel.get(FileExtensions);
    const own = {
      'redis-ver': REDIS_VERSION,
      'redis-bits': 64,
      ctime: Math.floor(kernel.nowMs / 1000),
      'used-mem': this.arena.usedBytes,
      'aof-base': Number(this.purpose === 'aof'),
    };
    writer.raw(Slice.fromText(`REDIS${String(this.codecs.fileVersion).padStart(4, '0')}`));
    for (const [name, value] of [own, ...fieldSources.map((source) => source(this.purpose))].flatMap(Object.entries)) {
      writer.byte(Opcode.Field);
      writer.text(name);
      writer.text(String(value));
    }
    for (const section of sections) section.save(writer);
  }

  entry(writer: RdbWriter, databaseIndex: number, entry: Pointer): Remainder | undefined {
    const { arena, bytes } = this;
    if (databaseIndex !== this.selected) this.select(writer, databaseIndex);
    const deadline = deadlineOf(arena, entry);
    if (deadline !== undefined) {
      writer.byte(Opcode.DeadlineMs);
      writer.int64(deadline);
    }
    if (this.notesUse) this.writeUse(writer, entry);
    const type = typeOfEntry(arena, entry);
    if (type !== Type.String) return this.collection(writer, type, entry);
    writer.byte(RdbType.String);
    writer.string(this.keyspace.keyOf(entry, bytes));
    writer.string(stringOf(arena, entry, bytes));
    return undefined;
  }

  end(writer: RdbWriter): void {
    writer.byte(Opcode.End);
  }

  private writeUse(writer: RdbWriter, entry: Pointer): void {
    const { access } = this.keyspace;
    writer.byte(access.countsFrequency ? Opcode.Frequency : Opcode.IdleSeconds);
    if (access.countsFrequency) writer.byte(access.frequency(entry));
    else writer.size(access.idleSeconds(entry));
  }

  private collection(writer: RdbWriter, type: Type, entry: Pointer): Remainder | undefined {
    const { values } = this.keyspace;
    this.refs[type] ??= values.createRef(type);
    const { cursor } = values.point(this.refs[type], entry);
    const codec = this.codecs.of(cursor);
    writer.byte(codec.rdbTypeOf(cursor));
    writer.string(this.keyspace.keyOf(entry, this.bytes));
    return codec.save(cursor, writer);
  }

  private select(writer: RdbWriter, databaseIndex: number): void {
    const sizes = this.sizes[databaseIndex]!;
    this.selected = databaseIndex;
    writer.byte(Opcode.Select);
    writer.size(databaseIndex);
    if (sizes.length > 0) writer.byte(Opcode.Resize);
    for (const size of sizes.splice(0)) writer.size(size);
  }
}
