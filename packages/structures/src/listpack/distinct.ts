import { hashBytes, hashOf, parseInt64, Slice } from '@cinnabar/bytes';
import { integerAt, isStringTag, skipElement, stringHeaderBytes, stringLength } from './element.ts';
import { FIRST_ELEMENT } from './listpack.ts';

/** Up to this many, comparing each hash with all before it beats making a Set, and a weak hash can do no harm. */
const MOST_COMPARED = 64;
const NINE = 0x39;

/**
 * For a valid listpack of `count` groups of `stride` elements: true only if no two groups start alike. It compares
 * hashes, so it may rarely be false even then.
 */
export function isSurelyDistinct({ view, start }: Slice, count: number, stride: number): boolean {
  const isFew = count <= MOST_COMPARED;
  const hashes = new Array<number>(count);
  for (let group = 0, at = start + FIRST_ELEMENT; group < count; group++) {
    const tag = view.getUint8(at);
    let hash: number;
    if (isStringTag(tag)) {
      const textAt = at + stringHeaderBytes(tag);
      const length = stringLength(view, at, tag);
      // An integer that is stored as text may be there as an integer too.
      if (view.getUint8(textAt) <= NINE && parseInt64(new Slice().set(view, textAt, length)) !== undefined)
        return false;
      hash = isFew ? quickHash(view, textAt, length) : hashBytes(view, textAt, length);
    } else {
      const integer = integerAt(view, at);
      hash = isFew ? Number(integer) | 0 : hashOf(Slice.fromText(String(integer)));
    }
    if (isFew) for (let earlier = 0; earlier < group; earlier++) if (hashes[earlier] === hash) return false;
    hashes[group] = hash;
    for (let i = 0; i < stride; i++) at = skipElement(view, at);
  }
  return isFew || new Set(hashes).size === count;
}

function quickHash(view: DataView, start: number, length: number): number {
  const end = start + length;
  let hash = length;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = Math.imul((hash >>> 15) ^ hash ^ view.getInt32(at, true), 0x9e3779b1);
  for (; at < end; at++) hash = Math.imul((hash >>> 15) ^ hash ^ view.getUint8(at), 0x9e3779b1);
  return hash;
}
