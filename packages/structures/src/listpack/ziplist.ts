/**
 * The ziplist, which the listpack replaced in Redis 7. It is only ever read, from older RDB files and DUMP payloads.
 *
 *   | total bytes u32 | offset of the last entry u32 | count u16 | entries | 0xff |
 *
 * An entry is the size of the one before it (one byte, or 0xfe and then 32 bits), a tag, and the data.
 */
import { getInt64, type Int64, Slice } from '@cinnabar/bytes';
import { writeElement, writeIntegerElement } from './element.ts';
import { FIRST_ELEMENT, frameListpack, UNKNOWN_COUNT } from './listpack.ts';

const HEADER_BYTES = 10;
const LONG_SIZE = 0xfe;
const END = 0xff;

const enum Tag {
  String14 = 0x40,
  String32 = 0x80,
  Int16 = 0xc0,
  Int32 = 0xd0,
  Int64 = 0xe0,
  Int24 = 0xf0,
  Zero = 0xf1,
  Twelve = 0xfd,
  Int8 = 0xfe,
}

/** The same elements as a listpack on the heap, or undefined if `ziplist` is damaged. */
export function ziplistToListpack({ view, start, length }: Slice): Slice | undefined {
  const end = start + length - 1;
  if (length <= HEADER_BYTES || view.getUint32(start, true) !== length || view.getUint8(end) !== END) return undefined;
  // Only a string of over a hundred bytes grows, and by less than a sixteenth.
  const listpack = Slice.of(Buffer.allocUnsafe(length + (length >> 4)));
  const text = new Slice();
  let written = FIRST_ELEMENT;
  let count = 0;
  let last = start + HEADER_BYTES;
  for (let at = last; at < end; count++) {
    const first = view.getUint8(at);
    const tagAt = at + (first < LONG_SIZE ? 1 : 5);
    if (first === END || tagAt >= end) return undefined;
    if ((first < LONG_SIZE ? first : view.getUint32(at + 1, true)) !== at - last) return undefined;
    const tag = view.getUint8(tagAt);
    const dataAt = tagAt + tagBytes(tag);
    const dataBytes = dataAt > end ? undefined : dataBytesOf(view, tagAt, tag);
    if (dataBytes === undefined || dataAt + dataBytes > end) return undefined;
    if (tag < Tag.Int16) written = writeElement(listpack.view, written, text.set(view, dataAt, dataBytes));
    else written = writeIntegerElement(listpack.view, written, integerOf(view, dataAt, tag));
    last = at;
    at = dataAt + dataBytes;
  }
  const stated = view.getUint16(start + 8, true);
  if (view.getUint32(start + 4, true) !== last - start) return undefined;
  if (stated !== count && stated !== UNKNOWN_COUNT) return undefined;
  frameListpack(listpack.view, 0, written + 1, count);
  return listpack.set(listpack.view, 0, written + 1);
}

function tagBytes(tag: number): number {
  if (tag < Tag.String14 || tag >= Tag.Int16) return 1;
  return tag < Tag.String32 ? 2 : 5;
}

/** Undefined for a tag that means nothing. */
function dataBytesOf(view: DataView, tagAt: number, tag: number): number | undefined {
  if (tag < Tag.String14) return tag;
  if (tag < Tag.String32) return view.getUint16(tagAt) & 0x3fff;
  if (tag < Tag.Int16) return view.getUint32(tagAt + 1);
  if (tag === Tag.Int8) return 1;
  if (tag === Tag.Int16) return 2;
  if (tag === Tag.Int24) return 3;
  if (tag === Tag.Int32) return 4;
  if (tag === Tag.Int64) return 8;
  return tag >= Tag.Zero && tag <= Tag.Twelve ? 0 : undefined;
}

function integerOf(view: DataView, at: number, tag: number): Int64 {
  if (tag === Tag.Int8) return view.getInt8(at);
  if (tag === Tag.Int16) return view.getInt16(at, true);
  if (tag === Tag.Int24) return view.getInt32(at - 1, true) >> 8;
  if (tag === Tag.Int32) return view.getInt32(at, true);
  return tag === Tag.Int64 ? getInt64(view, at) : tag - Tag.Zero;
}
