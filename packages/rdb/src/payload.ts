/**
 * What DUMP and FUNCTION DUMP give:
 *
 *   body | version u16 | CRC-64 of all before it
 */
import { Block, Slice } from '@cinnabar/bytes';
import { ReplyError } from '@cinnabar/kernel';
import { finish, type Value } from '@cinnabar/keyspace';
import type { Codecs } from './codecs.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { isKnownVersion, versionForType } from './format.ts';
import { RdbReader } from './reader.ts';
import { growByDoubling, RdbWriter } from './writer.ts';

const FOOTER_BYTES = 2 + CHECKSUM_BYTES;
/** No argument can be longer, so RESTORE could not take it. */
const LONGEST_PAYLOAD = 2 ** 30;
const TOO_LARGE = new ReplyError('ERR The value is too large to dump: its payload would pass 1 GB');

/** Adds the footer to the body that `writer` holds, and returns the whole. */
export function sealPayload(writer: RdbWriter, version: number): Slice {
  writer.byte(version);
  writer.byte(version >> 8);
  const { low, high } = new Crc64().add(writer.block.view, 0, writer.length);
  writer.int64(0);
  writer.block.view.setInt32(writer.length - CHECKSUM_BYTES, low, true);
  writer.block.view.setInt32(writer.length - CHECKSUM_BYTES / 2, high, true);
  return writer.written;
}

function hasRightChecksum({ view, start, length }: Slice): boolean {
  const { low, high } = new Crc64().add(view, start, length - CHECKSUM_BYTES);
  const end = start + length;
  return low === view.getInt32(end - CHECKSUM_BYTES, true) && high === view.getInt32(end - CHECKSUM_BYTES / 2, true);
}

/** A reader of the body, or undefined if the version or the checksum is wrong. */
export function openPayload(
  payload: Slice,
  checksChecksum = true,
  scratch?: Block,
): { reader: RdbReader; version: number } | undefined {
  const { view, start, length } = payload;
  if (length < FOOTER_BYTES) return undefined;
  const version = view.getUint16(start + length - FOOTER_BYTES, true);
  if (!isKnownVersion(version) || (checksChecksum && !hasRightChecksum(payload))) return undefined;
  return { reader: new RdbReader(new Slice().set(view, start, length - FOOTER_BYTES), scratch), version };
}

/** The payload is written in `scratch.block`, which is replaced if it is too short. That saves making a buffer for each. */
export function dumpValue(codecs: Codecs, value: Value, scratch = { block: Block.EMPTY }): Slice {
  const codec = codecs.of(value);
  const rdbType = codec.rdbTypeOf(value);
  const writer = new RdbWriter(codecs.compressor, (_, bytes) => {
    if (writer.length + bytes > LONGEST_PAYLOAD) throw TOO_LARGE;
    growByDoubling(writer, bytes);
    scratch.block = writer.block;
  });
  writer.continueIn(scratch.block);
  writer.byte(rdbType);
  finish(codec.save(value, writer));
  return sealPayload(writer, versionForType(rdbType));
}
