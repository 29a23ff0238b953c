/** The arithmetic of INCRBY and INCRBYFLOAT, which hashes share. */
import {
  addInt64,
  formatLongDoubleSum,
  type Int64,
  type LongDouble,
  parseLongDouble,
  type Slice,
} from '@cinnabar/bytes';
import { NOT_A_FLOAT, ReplyError } from '@cinnabar/kernel';

const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const NOT_FINITE = new ReplyError('ERR increment would produce NaN or Infinity');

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

/** The sum as the text to store. */
export function checkedFloatSum(value: LongDouble, increment: LongDouble): string {
  const sum = formatLongDoubleSum(value, increment);
  if (sum === undefined) throw NOT_FINITE;
  return sum;
}
