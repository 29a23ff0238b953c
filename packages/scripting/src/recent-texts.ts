import { bytesEqual, type Slice } from '@cinnabar/bytes';

const SLOT_BITS = 10;
const SLOT_COUNT = 2 ** SLOT_BITS;
const LONGEST_TEXT = 64;
const MIXER = 0x9e3779b1 | 0;

/** Quick, and no more than a hint: a collision only costs a string. */
function tagOf({ view, start, length }: Slice): number {
  if (length < 4) return Math.imul(view.getUint16(start) | (view.getUint8(start + length - 1) << 16), MIXER);
  const last = start + length - 4;
  let tag = length;
  for (let at = start; at < last; at += 4) tag = Math.imul(tag ^ (tag >>> 15) ^ view.getInt32(at, true), MIXER);
  return Math.imul(tag ^ (tag >>> 15) ^ view.getInt32(last, true), MIXER);
}

/**
 * Turns bytes into Lua strings. Scripts get much the same keys, arguments and replies each time, and the string that was
 * made before costs less than a new one, and then compares by address.
 */
export class RecentTexts {
  private readonly texts = new Array<string>(SLOT_COUNT).fill('');
  private readonly bytes = new DataView(new ArrayBuffer(SLOT_COUNT * LONGEST_TEXT));
  /**
   * For each slot, the tag of its text and then that of its latest miss. A text is kept only once it comes again, so a
   * unique one displaces nothing, and touches nothing but this.
   */
  private readonly tags = new Int32Array(2 * SLOT_COUNT);

  textOf(slice: Slice): string {
    const { view, start, length } = slice;
    if (length === 1) return String.fromCharCode(view.getUint8(start));
    if (length === 0 || length > LONGEST_TEXT) return slice.toString();
    const tag = tagOf(slice);
    const slot = tag >>> (32 - SLOT_BITS);
    const { tags, texts, bytes } = this;
    if (tags[2 * slot] === tag) {
      const known = texts[slot]!;
      if (known.length === length && bytesEqual(view, start, bytes, slot * LONGEST_TEXT, length)) return known;
    }
    const text = slice.toString();
    if (tags[2 * slot + 1] === tag) {
      tags[2 * slot] = tag;
      texts[slot] = text;
      slice.copyTo(bytes, slot * LONGEST_TEXT);
    } else tags[2 * slot + 1] = tag;
    return text;
  }
}
