/** IDs as arguments. */
import { bufferOn, INT64_MIN, type Slice } from '@cinnabar/bytes';
import { type Arguments, ReplyError } from '@cinnabar/kernel';
import { StreamId, type UInt64 } from '@cinnabar/structures';

export const BAD_ID = new ReplyError('ERR Invalid stream ID specified as stream command argument');
const BAD_START = new ReplyError('ERR invalid start ID for the interval');
const BAD_END = new ReplyError('ERR invalid end ID for the interval');

const LONGEST_ID = 127;
const ALWAYS_SAFE_DIGITS = 15;
const HYPHEN = 0x2d;
const OPENING_BRACKET = 0x28;
/** Wraps to the greatest value that a part can have. */
const GREATEST = -1;

function parsePart(view: DataView, start: number, end: number): UInt64 | undefined {
  if (end === start || end - start > ALWAYS_SAFE_DIGITS) return parseUnusualPart(view, start, end);
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = view.getUint8(at) - 0x30;
    if (digit < 0 || digit > 9) return parseUnusualPart(view, start, end);
    value = value * 10 + digit;
  }
  return value;
}

/** Redis refuses a plain negative integer, and takes whatever else C's `strtoull` does. */
function parseUnusualPart(view: DataView, start: number, end: number): UInt64 | undefined {
  const text = bufferOn(view, start, end - start).toString('latin1');
  const [, sign, digits] = /^[ \t-\r]*([+-]?)(\d+)$/.exec(text) ?? [];
  if (digits === undefined || BigInt(digits) >= 2n ** 64n) return undefined;
  const value = sign === '-' ? -BigInt(digits) : BigInt(digits);
  return value < 0 && value >= INT64_MIN && String(value) === text ? undefined : value;
}

/** "ms-seq", or "ms" with `missingSeq`. */
export function parseId({ view, start, length }: Slice, missingSeq = 0): StreamId | undefined {
  if (length > LONGEST_ID) return undefined;
  const end = start + length;
  let hyphenAt = start;
  while (hyphenAt < end && view.getUint8(hyphenAt) !== HYPHEN) hyphenAt++;
  const ms = parsePart(view, start, hyphenAt);
  const seq = hyphenAt === end ? missingSeq : parsePart(view, hyphenAt + 1, end);
  return ms === undefined || seq === undefined ? undefined : new StreamId().set(ms, seq);
}

function checked(id: StreamId | undefined): StreamId {
  if (id === undefined) throw BAD_ID;
  return id;
}

export function idAt(args: Arguments, index: number): StreamId {
  return checked(parseId(args.at(index)));
}

export function idsAt(args: Arguments, first: number, end = args.count): StreamId[] {
  const ids: StreamId[] = [];
  for (let i = first; i < end; i++) ids.push(idAt(args, i));
  return ids;
}

/** Also takes "-" and "+" for the least and the greatest. */
export function boundAt(args: Arguments, index: number, missingSeq = 0): StreamId {
  if (args.is(index, '-')) return new StreamId();
  if (args.is(index, '+')) return new StreamId().set(GREATEST, GREATEST);
  return checked(parseId(args.at(index), missingSeq));
}

/** The ID after a "(", if the word has one. */
function exclusiveIdOf(word: Slice, missingSeq: number): StreamId | undefined {
  if (word.length < 2 || word.byteAt(0) !== OPENING_BRACKET) return undefined;
  return checked(parseId(word.set(word.view, word.start + 1, word.length - 1), missingSeq));
}

/** The first ID of an interval. */
export function startAt(args: Arguments, index: number): StreamId {
  const id = exclusiveIdOf(args.at(index), 0);
  if (id?.increment() === false) throw BAD_START;
  return id ?? boundAt(args, index);
}

/** The last ID of an interval. */
export function endAt(args: Arguments, index: number): StreamId {
  const id = exclusiveIdOf(args.at(index), GREATEST);
  if (id?.decrement() === false) throw BAD_END;
  return id ?? boundAt(args, index, GREATEST);
}
