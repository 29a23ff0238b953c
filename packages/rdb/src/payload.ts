/**
 * What DUMP and FUNCTION DUMP give:
 *
 *   body | version u16 | CRC-64 of all before it
 */
import { Slice } from '@cinnabar/bytes';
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
  writer.int64(BigInt.asIntN(64, new Crc64().add(writer.block.view, 0, writer.length).value));
  return writer.written;
}

/** A reader of the body, or undefined if the version or the checksum is wrong. */
export function openPayload(
  { view, start, length }: Slice,
  checksChecksum = true,
): { reader: RdbReader; version: number } | undefined {
  if (length < FOOTER_BYTES) return undefined;
  const version = view.getUint16(start + length - FOOTER_BYTES, true);
  const checked = length - CHECKSUM_BYTES;
  if (!isKnownVersion(version)) return undefined;
  if (checksChecksum && new Crc64().add(view, start, checked).value !== view.getBigUint64(start + checked, true))
    return undefined;
  return { reader: new RdbReader(new Slice().set(view, start, length - FOOTER_BYTES)), version };
}

export function dumpValue(codecs: Codecs, value: Value): Slice {
  const codec = codecs.of(value);
  const rdbType = codec.rdbTypeOf(value);
  const writer = new RdbWriter(codecs.compressor, (_, bytes) => {
    if (writer.length + bytes > LONGEST_PAYLOAD) throw TOO_LARGE;
    growByDoubling(writer, bytes);
  });
  writer.byte(rdbType);
  finish(codec.save(value, writer));
  return sealPayload(writer, versionForType(rdbType));
}
