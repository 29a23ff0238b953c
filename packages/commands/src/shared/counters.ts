/** The arithmetic of INCRBY and INCRBYFLOAT, which hashes share. */
import {
  addInt64,
  formatLongDoubleSum,
  formatShortSum,
  type Int64,
  type LongDouble,
  parseLongDouble,
  Slice,
} from '@cinnabar/bytes';
import { NOT_A_FLOAT, ReplyError } from '@cinnabar/kernel';

const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const NOT_FINITE = new ReplyError('ERR increment would produce NaN or Infinity');
const ZERO = Slice.fromText('0');

export function checkedSum(value: Int64, increment: Int64): Int64 {
  const sum = addInt64(value, increment);
  if (sum === undefined) throw OVERFLOW;
  return sum;
}

export function longDoubleOf(text: Slice, error = NOT_A_FLOAT): LongDouble {
  const value = parseLongDouble(text);
  if (value === undefined) throw error;
  return value;
}

/** The sum as the text to store. A missing value counts as 0, and `badValue` is the error for one that is no number. */
export function checkedFloatSum(value: Slice | undefined, increment: Slice, badValue = NOT_A_FLOAT): Slice {
  const start = value ?? ZERO;
  const sum =
    formatShortSum(start, increment) ?? formatLongDoubleSum(longDoubleOf(start, badValue), longDoubleOf(increment));
  if (sum === undefined) throw NOT_FINITE;
  return Slice.fromText(sum);
}
