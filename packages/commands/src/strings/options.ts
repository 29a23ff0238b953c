/** The options that SET, GETEX and MSETEX draw from. */
import type { Int64, NameTable } from '@cinnabar/bytes';
import { type Arguments, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { DataCall } from '../shared/call.ts';
import { positiveDeadlineAt, TIME_UNITS } from '../shared/deadlines.ts';

type Condition = 'nx' | 'xx';
type Comparison = 'ifeq' | 'ifne';
type Expiration = keyof typeof TIME_UNITS | 'keepttl' | 'persist';
type Option = Condition | Comparison | Expiration | 'get';

export class StringOptions {
  condition: Condition | undefined = undefined;
  comparison: Comparison | undefined = undefined;
  /** Where the value to compare with is, for IFEQ and IFNE. */
  comparedAt = 0;
  expiration: Expiration | undefined = undefined;
  timeAt = 0;
  repliesOldValue = false;

  static parse(args: Arguments, first: number, allowed: NameTable<Option>): StringOptions {
    const options = new StringOptions();
    for (let i = first; i < args.count; i++) {
      const option = args.lookUp(i, allowed);
      if (option === undefined) throw SYNTAX_ERROR;
      if (option === 'get') options.repliesOldValue = true;
      else if (option === 'nx' || option === 'xx') options.condition = exclusive(options.condition, option);
      else if (option === 'ifeq' || option === 'ifne') {
        // Redis takes NX or XX after a comparison, but not before one.
        if (options.condition !== undefined) throw SYNTAX_ERROR;
        options.comparison = exclusive(options.comparison, option);
        options.comparedAt = ++i;
      } else {
        options.expiration = exclusive(options.expiration, option);
        if (option !== 'keepttl' && option !== 'persist') options.timeAt = ++i;
      }
      if (i === args.count) throw SYNTAX_ERROR;
    }
    return options;
  }

  /** Undefined unless a time was given. */
  deadline(call: DataCall): Int64 | undefined {
    const { expiration, timeAt } = this;
    return timeAt === 0
      ? undefined
      : positiveDeadlineAt(call, timeAt, TIME_UNITS[expiration as keyof typeof TIME_UNITS]);
  }
}

/** An option may be repeated, but not given with another of its kind. */
function exclusive<Kind extends Option>(earlier: Kind | undefined, option: Kind): Kind {
  if (earlier !== undefined && earlier !== option) throw SYNTAX_ERROR;
  return option;
}
