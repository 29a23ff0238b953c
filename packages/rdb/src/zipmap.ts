import type { Slice } from '@cinnabar/bytes';
import { RdbError } from './format.ts';
import { RdbReader } from './reader.ts';

const END = 0xff;
/** In place of a one-byte length: four bytes follow. */
const LONG_LENGTH = 0xfe;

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
