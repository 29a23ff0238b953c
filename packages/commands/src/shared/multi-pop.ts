/** The arguments that LMPOP, ZMPOP and their blocking forms share: `numkeys key... side [COUNT count]`. */
import { INT64_MAX } from '@cinnabar/bytes';
import { type Arguments, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';

const NO_KEYS = new ReplyError('ERR numkeys should be greater than 0');
const NO_COUNT = new ReplyError('ERR count should be greater than 0');

export interface MultiPop<Side> {
  readonly firstKey: number;
  readonly keysEnd: number;
  readonly side: Side;
  readonly count: number;
}

export function parseMultiPop<Side>(
  args: Arguments,
  keyCountAt: number,
  sideAt: (args: Arguments, index: number) => Side,
): MultiPop<Side> {
  const firstKey = keyCountAt + 1;
  const keysEnd = firstKey + args.integerIn(keyCountAt, 1, INT64_MAX, NO_KEYS);
  if (keysEnd >= args.count) throw SYNTAX_ERROR;
  const side = sideAt(args, keysEnd);
  const hasCount = args.is(keysEnd + 1, 'count') && keysEnd + 2 < args.count;
  const count = hasCount ? args.integerIn(keysEnd + 2, 1, INT64_MAX, NO_COUNT) : 1;
  if (args.count !== keysEnd + (hasCount ? 3 : 1)) throw SYNTAX_ERROR;
  return { firstKey, keysEnd, side, count };
}
