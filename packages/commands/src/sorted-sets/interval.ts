/** The two ends of a range of a sorted set, whether ranks, scores or members. Every kind comes down to a run of ranks. */
import { parseDouble, Slice } from '@cinnabar/bytes';
import { type Arguments, ReplyError } from '@cinnabar/kernel';
import type { SortedSet } from '@cinnabar/keyspace';
import type { Bound } from '@cinnabar/structures';

export type RangeKind = 'rank' | 'score' | 'lex';

const BAD_SCORE = new ReplyError('ERR min or max is not a float');
const BAD_MEMBER = new ReplyError('ERR min or max not valid string range item');

const EXCLUSIVE = 0x28;
const INCLUSIVE = 0x5b;
const PLUS = 0x2b;
const MINUS = 0x2d;
const LONGEST_ODD_SCORE = 1024;
const BELOW_ALL: Bound = { score: Number.NEGATIVE_INFINITY, member: undefined, passesTies: false };
const ABOVE_ALL: Bound = { score: Number.POSITIVE_INFINITY, member: undefined, passesTies: true };

function afterFirstByte({ view, start, length }: Slice): Slice {
  return new Slice().set(view, start + 1, length - 1);
}

/** Unlike a stored score, a bound may be empty, start with spaces, end at a zero byte, or be beyond a double's range. */
function parseOddScore(slice: Slice): number {
  if (slice.length === 0 || slice.byteAt(0) === 0) return 0;
  if (slice.length > LONGEST_ODD_SCORE) throw BAD_SCORE;
  const text = slice
    .toString()
    .split('\0', 1)[0]!
    .replace(/^[ \t-\r]+/, '');
  const score = /^[\d.e+-]+$/i.test(text) ? Number(text) : parseDouble(Slice.fromText(text));
  if (Number.isNaN(score)) throw BAD_SCORE;
  return score;
}

function scoreBound(word: Slice, isUpper: boolean): Bound {
  const isExclusive = word.length > 0 && word.byteAt(0) === EXCLUSIVE;
  const text = isExclusive ? afterFirstByte(word) : word;
  const score = parseDouble(text);
  return {
    score: Number.isNaN(score) ? parseOddScore(text) : score,
    member: undefined,
    passesTies: isExclusive !== isUpper,
  };
}

function memberBound(word: Slice, isUpper: boolean): Bound {
  const mark = word.length > 0 ? word.byteAt(0) : 0;
  if (word.length === 1 && (mark === MINUS || mark === PLUS)) return mark === MINUS ? BELOW_ALL : ABOVE_ALL;
  if (mark !== EXCLUSIVE && mark !== INCLUSIVE) throw BAD_MEMBER;
  return { score: Number.NaN, member: afterFirstByte(word), passesTies: (mark === EXCLUSIVE) !== isUpper };
}

function boundAt(args: Arguments, index: number, kind: RangeKind, isUpper: boolean): Bound | number {
  if (kind === 'rank') return args.integer(index);
  return kind === 'score' ? scoreBound(args.at(index), isUpper) : memberBound(args.at(index), isUpper);
}

/** It is parsed first, since a bad range is an error even for a missing key, and then located in a set. */
export class Interval {
  /** The run of ranks, once located. */
  first = 0;
  count = 0;
  readonly isReversed: boolean;
  private readonly low: Bound | number;
  private readonly high: Bound | number;

  /** The ends are the arguments at `index` and after it. Reversed ranks count from the top; other ends swap places. */
  constructor(args: Arguments, index: number, kind: RangeKind, isReversed = false) {
    const isSwapped = isReversed && kind !== 'rank';
    this.isReversed = isReversed;
    this.low = boundAt(args, isSwapped ? index + 1 : index, kind, false);
    this.high = boundAt(args, isSwapped ? index : index + 1, kind, true);
  }

  locateIn({ members }: SortedSet): this {
    const { low, high } = this;
    if (typeof low === 'number' || typeof high === 'number') {
      this.count = members.size;
      return this.keepIndexes(low as number, high as number);
    }
    // Most ranges are open at one end, which needs no search.
    const isOpenBelow = !low.passesTies && low.score === Number.NEGATIVE_INFINITY;
    const isOpenAbove = high.passesTies && high.score === Number.POSITIVE_INFINITY;
    const first = isOpenBelow ? 0 : members.countBelow(low);
    let end = members.size;
    if (!isOpenAbove) end = isOpenBelow ? members.countBelow(high) : members.countOn(first, high);
    this.first = first;
    this.count = Math.max(end - first, 0);
    return this;
  }

  /** Skips `offset` members from the end where reading starts, and keeps `most`, or all if that is negative. */
  limit(offset: number, most: number): this {
    const left = offset < 0 ? 0 : Math.max(this.count - offset, 0);
    const kept = most < 0 ? left : Math.min(left, most);
    if (kept > 0) this.first += this.isReversed ? left - kept : offset;
    this.count = kept;
    return this;
  }

  /** Both are inclusive, and a negative one counts from the far end. */
  private keepIndexes(start: number, stop: number): this {
    const offset = start < 0 ? Math.max(start + this.count, 0) : start;
    return this.limit(offset, Math.max((stop < 0 ? stop + this.count : stop) - offset + 1, 0));
  }
}
