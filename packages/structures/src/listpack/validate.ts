import type { Slice } from '@cinnabar/bytes';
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

/** Seven bits a byte, highest first; every byte but the first has its top bit set. */
function isTrailer(view: DataView, start: number, end: number, size: number): boolean {
  let rest = size;
  for (let at = end - 1; at > start; at--, rest >>>= 7) if (view.getUint8(at) !== ((rest & 0x7f) | 0x80)) return false;
  return view.getUint8(start) === rest;
}
