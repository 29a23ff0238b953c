import { Block, Slice } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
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

/** A load takes no command of 2 GiB, and the key needs room too. */
const LONGEST_PAYLOAD = 2000 * 2 ** 20;
const TOO_LARGE = new ReplyError("ERR A value is too large for RESTORE, so the AOF needs 'aof-use-rdb-preamble yes'");

/** A snapshot as commands, for `aof-use-rdb-preamble no`: SET for a string, and RESTORE for anything else. */
export class CommandEncoder implements SnapshotEncoder {
  readonly endsInChecksum = false;
  private readonly codecs: Codecs;
  private readonly keyspace: Keyspace;
  private readonly frame = new RespWriter();
  private readonly longestPayload: number;
  private selected = -1;
  /** A value's saving cannot be broken off, so `end` is what fails. */
  private isSpoilt = false;

  constructor(codecs: Codecs, longestPayload = LONGEST_PAYLOAD) {
    this.longestPayload = longestPayload;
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
    const payload = new RdbWriter(this.codecs.compressor, (_, bytes) => this.makeRoom(payload, bytes));
    const end = (): void => {
      if (!this.isSpoilt) writeKey(['RESTORE', key, 0, sealPayload(payload, versionForType(rdbType))]);
    };
    payload.byte(rdbType);
    const remainder = codec.save(cursor, payload);
    return remainder === undefined ? void end() : followedBy(remainder, end);
  }

  end(): void {
    this.frame.detach();
    if (this.isSpoilt) throw TOO_LARGE;
  }

  /** Once a payload is longer than a load could take, its bytes are dropped as they come. */
  private makeRoom(payload: RdbWriter, bytes: number): void {
    this.isSpoilt ||= payload.length + bytes > this.longestPayload;
    if (this.isSpoilt) payload.length = 0;
    const { block, length } = payload;
    if (length + bytes <= block.capacity) return;
    const larger = new Block(Math.max(256, Math.min(length * 2, this.longestPayload), length + bytes));
    block.bytes.copy(larger.bytes, 0, 0, length);
    payload.continueIn(larger, length);
  }

  private write(writer: RdbWriter, words: readonly Word[]): void {
    const { frame } = this;
    frame.length = 0;
    frame.command(words);
    writer.raw(Slice.of(frame.bytes));
  }
}
