/** Reading a time to live, or a moment, as a deadline in milliseconds since the epoch. */
import { addInt64, type Int64, multiplyInt64 } from '@cinnabar/bytes';
import { type Call, ReplyError } from '@cinnabar/kernel';

export interface TimeUnit {
  readonly milliseconds: 1 | 1000;
  readonly isRelative: boolean;
}

/** By the option that introduces such a time. */
export const TIME_UNITS = {
  ex: { milliseconds: 1000, isRelative: true },
  px: { milliseconds: 1, isRelative: true },
  exat: { milliseconds: 1000, isRelative: false },
  pxat: { milliseconds: 1, isRelative: false },
} as const satisfies Record<string, TimeUnit>;

export const EXPIRATION_SYNTAX =
  'EX seconds:integer | PX milliseconds:integer | EXAT unix-time-seconds:unix-time | PXAT unix-time-milliseconds:unix-time';

/** For a declaration. */
export function describeUnit({ milliseconds, isRelative }: TimeUnit): { unitName: string; argument: string } {
  const unitName = milliseconds === 1 ? 'milliseconds' : 'seconds';
  return { unitName, argument: isRelative ? `${unitName}:integer` : `unix-time-${unitName}:unix-time` };
}

export function invalidExpireTime({ command }: Call): ReplyError {
  return new ReplyError(`ERR invalid expire time in '${command.name}' command`);
}

export function toDeadline(call: Call, amount: Int64, { milliseconds, isRelative }: TimeUnit): Int64 {
  const scaled = multiplyInt64(amount, milliseconds);
  const deadline = isRelative && scaled !== undefined ? addInt64(scaled, call.kernel.nowMs) : scaled;
  if (deadline === undefined) throw invalidExpireTime(call);
  return deadline;
}

/** As SET and its kin read one: the amount must be positive. */
export function positiveDeadlineAt(call: Call, index: number, unit: TimeUnit): Int64 {
  const amount = call.args.int64(index);
  if (amount <= 0) throw invalidExpireTime(call);
  return toDeadline(call, amount, unit);
}
