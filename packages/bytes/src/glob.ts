/**
 * Redis's glob patterns: `*`, `?`, `[a-z]`, `[^a]` and backslash escapes.
 *
 * Every token but `*` matches exactly one byte, so a mismatch only ever has to return to the latest `*`. That bounds
 * the time by pattern length times text length, with no recursion.
 */
import { slotOf } from './key-slot.ts';
import { Slice, toLowerAscii } from './slice.ts';

const STAR = 0x2a;
const DASH = 0x2d;
const QUESTION_MARK = 0x3f;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const CARET = 0x5e;
const MISMATCH = -1;
const SPECIAL = [STAR, QUESTION_MARK, OPEN_BRACKET, BACKSLASH];
const HASH_TAG = /^[^{]*\{[^}]+\}/;

export class Glob {
  /** The pattern is a lone `*`. */
  readonly matchesEverything: boolean;
  private readonly pattern: Uint8Array;
  private readonly ignoresCase: boolean;
  /** How many plain bytes the pattern starts and ends with, which rule out most texts quickly. */
  private readonly headBytes: number;
  private readonly tailBytes: number;

  /** Keeps a copy of `pattern`. */
  constructor(pattern: Slice, ignoresCase = false) {
    this.pattern = Buffer.from(pattern.asBuffer());
    this.ignoresCase = ignoresCase;
    this.matchesEverything = pattern.length === 1 && this.pattern[0] === STAR;
    const { pattern: bytes } = this;
    const isSpecial = (byte: number): boolean => ignoresCase || SPECIAL.includes(byte);
    const firstSpecial = bytes.findIndex(isSpecial);
    this.headBytes = firstSpecial === -1 ? bytes.length : firstSpecial;
    // A class that is never closed has no plain end.
    this.tailBytes = bytes.includes(OPEN_BRACKET) ? 0 : bytes.length - 1 - bytes.findLastIndex(isSpecial);
  }

  /** The cluster slot of every key that matches, if the plain start of the pattern settles it. */
  get onlySlot(): number | undefined {
    const head = Slice.of(this.pattern.subarray(0, this.headBytes));
    return head.length === this.pattern.length || HASH_TAG.test(head.toString()) ? slotOf(head) : undefined;
  }

  matches(text: Slice): boolean {
    const { pattern } = this;
    const { view, start, length } = text;
    // As in Redis, not even `*` matches the empty string; commands that mean "all" ask `matchesEverything`.
    if (length === 0) return pattern.length === 0;
    const { headBytes, tailBytes } = this;
    if (length < headBytes || length < tailBytes) return false;
    for (let i = 1; i <= tailBytes; i++)
      if (view.getUint8(start + length - i) !== pattern[pattern.length - i]) return false;
    for (let i = 0; i < headBytes; i++) if (view.getUint8(start + i) !== pattern[i]) return false;
    let token = headBytes;
    let tokenAfterStar = MISMATCH;
    let starEnd = 0;
    for (let i = headBytes; i < length; ) {
      if (token < pattern.length && pattern[token] === STAR) {
        tokenAfterStar = ++token;
        if (token === pattern.length) return true;
        starEnd = i;
        continue;
      }
      token = token < pattern.length ? this.matchToken(token, this.fold(view.getUint8(start + i++))) : MISMATCH;
      if (token !== MISMATCH) continue;
      if (tokenAfterStar === MISMATCH) return false;
      token = tokenAfterStar;
      i = ++starEnd;
    }
    while (token < pattern.length && pattern[token] === STAR) token++;
    return token === pattern.length;
  }

  /** Where the next token starts, if the one at `at` matches `byte`. */
  private matchToken(at: number, byte: number): number {
    const { pattern } = this;
    const first = pattern[at];
    if (first === QUESTION_MARK) return at + 1;
    if (first === OPEN_BRACKET) return this.matchClass(at + 1, byte);
    const literal = first === BACKSLASH && at + 1 < pattern.length ? at + 1 : at;
    return this.fold(pattern[literal]!) === byte ? literal + 1 : MISMATCH;
  }

  /** A class that is never closed runs to the end of the pattern. */
  private matchClass(start: number, byte: number): number {
    const { pattern } = this;
    const isNegated = pattern[start] === CARET;
    let isListed = false;
    let at = isNegated ? start + 1 : start;
    for (; at < pattern.length && pattern[at] !== CLOSE_BRACKET; at++) {
      const isEscape = pattern[at] === BACKSLASH && at + 1 < pattern.length;
      if (isEscape) at++;
      const from = this.fold(pattern[at]!);
      if (!isEscape && at + 2 < pattern.length && pattern[at + 1] === DASH) at += 2;
      const to = this.fold(pattern[at]!);
      isListed ||= byte >= Math.min(from, to) && byte <= Math.max(from, to);
    }
    return isListed === isNegated ? MISMATCH : Math.min(at + 1, pattern.length);
  }

  private fold(byte: number): number {
    return this.ignoresCase ? toLowerAscii(byte) : byte;
  }
}

export function matchesGlob(pattern: string, text: string, ignoresCase = false): boolean {
  return new Glob(Slice.fromText(pattern), ignoresCase).matches(Slice.fromText(text));
}
