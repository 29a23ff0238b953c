import { INT64_MAX } from '@cinnabar/bytes';
import { ReplyError } from '../errors.ts';
import type { Call } from './call.ts';

const NEGATIVE_TIMEOUT = new ReplyError('ERR timeout is negative');
const TIMEOUT_OUT_OF_RANGE = new ReplyError('ERR timeout is out of range');

export function checkTimeout({ kernel }: Call, timeoutMs: number): number {
  if (timeoutMs < 0) throw NEGATIVE_TIMEOUT;
  if (timeoutMs + kernel.nowMs >= INT64_MAX) throw TIMEOUT_OUT_OF_RANGE;
  return timeoutMs;
}
