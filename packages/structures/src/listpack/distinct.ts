import { hashBytes, hashOf, parseInt64, Slice } from '@cinnabar/bytes';
import { integerAt, isStringTag, skipElement, stringHeaderBytes, stringLength } from './element.ts';
import { FIRST_ELEMENT } from './listpack.ts';

/** Up to this many, a weak hash can do no harm. */
const MOST_WEAKLY_HASHED = 512;
/** Scratch: a table of the hashes seen, with 0 for an empty slot. */
const SEEN = new Int32Array(4 * MOST_WEAKLY_HASHED);
const SCRAMBLER = 0x9e3779b1 | 0;
const NINE = 0x39;

/**
 * For a valid listpack of `count` groups of `stride` elements: true only if no two groups start alike. It compares
 * hashes, so it may rarely be false even then.
 */
export function isSurelyDistinct({ view, start }: Slice, count: number, stride: number): boolean {
  const isFew = count <= MOST_WEAKLY_HASHED;
  const shift = Math.clz32(count | 1) - 1;
  const mask = -1 >>> shift;
  const seen = isFew ? SEEN : new Int32Array(mask + 1);
  for (let slot = 0; slot <= mask; slot++) seen[slot] = 0;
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
      hash = isFew ? Math.imul(Number(integer), SCRAMBLER) : hashOf(Slice.fromText(String(integer)));
    }
    hash ||= 1;
    let slot = hash >>> shift;
    for (; seen[slot] !== 0; slot = (slot + 1) & mask) if (seen[slot] === hash) return false;
    seen[slot] = hash;
    for (let i = 0; i < stride; i++) at = skipElement(view, at);
  }
  return true;
}

function quickHash(view: DataView, start: number, length: number): number {
  const end = start + length;
  let hash = length;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = Math.imul((hash >>> 15) ^ hash ^ view.getInt32(at, true), SCRAMBLER);
  for (; at < end; at++) hash = Math.imul((hash >>> 15) ^ hash ^ view.getUint8(at), SCRAMBLER);
  return hash;
}
