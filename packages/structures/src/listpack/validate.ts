import { Slice } from '@cinnabar/bytes';
import { isStringTag, skipElement, stringHeaderBytes, stringLength, Tag } from './element.ts';
import { EMPTY_LISTPACK_BYTES, FIRST_ELEMENT, UNKNOWN_COUNT } from './listpack.ts';

/**
 * How many elements `bytes` holds, or undefined if it is not a listpack that can be walked safely both ways. What
 * the elements must be (pairs, distinct, in order) is for each type to check.
 */
export function validateListpack({ view, start, length }: Slice): number | undefined {
  const end = start + length - 1;
  if (length < EMPTY_LISTPACK_BYTES || view.getInt32(start, true) !== length) return undefined;
  if (view.getUint8(end) !== Tag.End) return undefined;
  let count = 0;
  for (let at = start + FIRST_ELEMENT; at < end; count++) {
    const tag = view.getUint8(at);
    if (tag < Tag.Int13) {
      // A small integer or a short string, whose trailer is one byte.
      const size = tag < Tag.String6 ? 1 : tag - Tag.String6 + 1;
      at += size + 1;
      if (at > end || view.getUint8(at - 1) !== size) return undefined;
      continue;
    }
    const isLongString = tag >= Tag.String12 && isStringTag(tag);
    if (tag > Tag.Int64 || (isLongString && at + stringHeaderBytes(tag) > end)) return undefined;
    const size = isLongString ? stringHeaderBytes(tag) + stringLength(view, at, tag) : skipElement(view, at) - at - 1;
    if (at + size >= end) return undefined;
    const next = skipElement(view, at);
    if (next > end || !isTrailer(view, at + size, next, size)) return undefined;
    at = next;
  }
  const stated = view.getUint16(start + 4, true);
  return stated === count || stated === UNKNOWN_COUNT ? count : undefined;
}

/** The smallest element that can have a padded trailer, and how any such trailer starts. */
const SMALLEST_PADDED = 0x3fff;
const PADDED_TRAILER = Buffer.of(0, 0xff, 0xff);

/** Drops the zeros with which Redis 7.2 pads a full trailer, since later versions refuse them. Damage is left as it is. */
export function withoutPadding(listpack: Slice): Slice {
  if (listpack.length < SMALLEST_PADDED) return listpack;
  const { view, start, length } = listpack;
  const bytes = listpack.asBuffer();
  if (!bytes.includes(PADDED_TRAILER) || validateListpack(listpack) === undefined) return listpack;
  const parts: Buffer[] = [];
  let keptFrom = 0;
  for (let at = start + FIRST_ELEMENT; at < start + length - 1; at = skipElement(view, at)) {
    const tag = view.getUint8(at);
    if (tag !== Tag.String32) continue;
    const trailer = at - start + stringHeaderBytes(tag) + stringLength(view, at, tag);
    if (bytes[trailer] !== 0) continue;
    parts.push(bytes.subarray(keptFrom, trailer));
    keptFrom = trailer + 1;
    parts.push(Buffer.of(bytes[keptFrom++]! & 0x7f));
  }
  const joined = Buffer.concat([...parts, bytes.subarray(keptFrom)]);
  joined.writeInt32LE(joined.length);
  return Slice.of(joined);
}

/** Seven bits a byte, highest first; every byte but the first has its top bit set. */
function isTrailer(view: DataView, start: number, end: number, size: number): boolean {
  let rest = size;
  for (let at = end - 1; at > start; at--, rest >>>= 7) if (view.getUint8(at) !== ((rest & 0x7f) | 0x80)) return false;
  return view.getUint8(start) === rest;
}
