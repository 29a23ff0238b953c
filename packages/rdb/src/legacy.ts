/** The containers that listpacks replaced. They are only read, and come out as the strings that they hold. */
import { getInt64, type Int64, type Slice } from '@cinnabar/bytes';
import { RdbError } from './format.ts';
import { RdbReader } from './reader.ts';

const END = 0xff;
/** In place of a one-byte length: four bytes follow. */
const LONG_LENGTH = 0xfe;
const UNKNOWN_COUNT = 0xffff;

/**
 * Reads a string that holds a ziplist.
 *
 *   bytes u32 | offset of the last entry u32 | count u16 | entries | 0xff
 *   entry:  length of the one before | encoding | data
 */
export function readZiplist(outer: RdbReader): Slice[] {
  const bytes = outer.string();
  const reader = new RdbReader(bytes);
  const declaredBytes = reader.int32();
  reader.int32();
  const count = reader.byte() | (reader.byte() << 8);
  const entries: Slice[] = [];
  for (let first = reader.byte(); first !== END; first = reader.byte()) {
    if (first === LONG_LENGTH) reader.int32();
    entries.push(readZiplistEntry(reader));
  }
  if (declaredBytes !== bytes.length || !reader.isAtEnd || (count !== UNKNOWN_COUNT && count !== entries.length))
    throw new RdbError('a ziplist does not match its header');
  return entries;
}

function readZiplistEntry(reader: RdbReader): Slice {
  const encoding = reader.byte();
  if (encoding < 0x40) return reader.raw(encoding);
  if (encoding < 0x80) return reader.raw(((encoding & 0x3f) << 8) | reader.byte());
  if (encoding >= 0xc0) return reader.digitsOf(readZiplistInteger(reader, encoding));
  const { view, start } = reader.raw(4);
  return reader.raw(view.getUint32(start));
}

const INTEGER_WIDTHS: Readonly<Record<number, number>> = { 254: 1, 192: 2, 240: 3, 208: 4, 224: 8 };

function readZiplistInteger(reader: RdbReader, encoding: number): Int64 {
  if (encoding > 0xf0 && encoding < 0xfe) return encoding - 0xf1;
  const width = INTEGER_WIDTHS[encoding];
  if (width === undefined) throw new RdbError(`the byte ${encoding} does not start a ziplist entry`);
  const bytes = reader.raw(width);
  return width === 8 ? getInt64(bytes.view, bytes.start) : bytes.asBuffer().readIntLE(0, width);
}

/**
 * Reads a string that holds a zipmap, giving fields and values in turn.
 *
 *   count u8 | (length | field | length | padding u8 | value | padding)... | 0xff
 */
export function readZipmap(outer: RdbReader): Slice[] {
  const reader = new RdbReader(outer.string());
  const lengthFrom = (first: number): number => (first < LONG_LENGTH ? first : reader.int32() >>> 0);
  const count = reader.byte();
  const entries: Slice[] = [];
  for (let first = reader.byte(); first !== END; first = reader.byte()) {
    const field = reader.raw(lengthFrom(first));
    const valueLength = lengthFrom(reader.byte());
    const padding = reader.byte();
    entries.push(field, reader.raw(valueLength));
    reader.raw(padding);
  }
  if (!reader.isAtEnd || (count < LONG_LENGTH && count * 2 !== entries.length))
    throw new RdbError('a zipmap does not match its header');
  return entries;
}
