import { Slice } from '@cinnabar/bytes';
import { deadlineOf, followedBy, type Keyspace, type Remainder, stringOf, Type, typeOfEntry } from '@cinnabar/keyspace';
import {
  type Codecs,
  FileExtensions,
  RdbWriter,
  type SnapshotEncoder,
  sealPayload,
  versionForType,
} from '@cinnabar/rdb';
import { RespWriter, type Word } from '@cinnabar/resp';
import type { Pointer } from '@cinnabar/structures';
import { writesTimestamps } from './parameters.ts';

/** A snapshot as commands, for `aof-use-rdb-preamble no`: SET for a string, and RESTORE for anything else. */
export class CommandEncoder implements SnapshotEncoder {
  readonly endsInChecksum = false;
  private readonly codecs: Codecs;
  private readonly keyspace: Keyspace;
  private readonly frame = new RespWriter();
  private selected = -1;

  constructor(codecs: Codecs) {
    this.codecs = codecs;
    this.keyspace = codecs.keyspace;
  }

  begin(writer: RdbWriter): void {
    const { kernel } = this.keyspace;
    const { fieldSources, sections } = kernel.get(FileExtensions);
    const annotations = fieldSources.flatMap((source) => Object.entries(source('aof')));
    if (kernel.config.get(writesTimestamps)) annotations.unshift(['TS', Math.floor(kernel.nowMs / 1000)]);
    for (const [name, value] of annotations) writer.raw(Slice.fromText(`#${name}:${value}\r\n`));
    for (const words of sections.flatMap((section) => section.toCommands())) this.write(writer, words);
  }

  entry(writer: RdbWriter, databaseIndex: number, entry: Pointer): Remainder | undefined {
    const { arena, values } = this.keyspace;
    const key = this.keyspace.keyOf(entry, new Slice()).clone();
    const deadline = deadlineOf(arena, entry);
    const type = typeOfEntry(arena, entry);
    const writeKey = (words: Word[]): void => {
      this.write(writer, words);
      if (deadline !== undefined) this.write(writer, ['PEXPIREAT', key, deadline]);
    };
    if (databaseIndex !== this.selected) this.write(writer, ['SELECT', databaseIndex]);
    this.selected = databaseIndex;
    if (type === Type.String) return void writeKey(['SET', key, stringOf(arena, entry, new Slice())]);

    const { cursor } = values.point(values.createRef(type), entry);
    const codec = this.codecs.of(cursor);
    const rdbType = codec.rdbTypeOf(cursor);
    const payload = new RdbWriter(this.codecs.compressor);
    const end = (): void => writeKey(['RESTORE', key, 0, sealPayload(payload, versionForType(rdbType))]);
    payload.byte(rdbType);
    const remainder = codec.save(cursor, payload);
    return remainder === undefined ? void end() : followedBy(remainder, end);
  }

  end(): void {
    this.frame.detach();
  }

  private write(writer: RdbWriter, words: readonly Word[]): void {
    const { frame } = this;
    frame.length = 0;
    frame.command(words);
    writer.raw(Slice.of(frame.bytes));
  }
}
