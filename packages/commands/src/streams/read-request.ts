/** The arguments of XREAD and XREADGROUP. */
import { type Arguments, checkTimeout, type KeyUse, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { DataCall } from '../shared/call.ts';

const BAD_TIMEOUT = new ReplyError('ERR timeout is not an integer or out of range');
const NO_GROUP = new ReplyError('ERR Missing GROUP option for XREADGROUP');
const UNBALANCED = new ReplyError(
  "ERR Unbalanced 'xread' list of streams: for each stream key an ID, '+', or '$' must be specified.",
);
const UNBALANCED_FOR_GROUP = new ReplyError(
  "ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be specified.",
);

const OPTIONS = keywords('block', 'count', 'streams', 'group', 'noack');
/** How many words must follow each. */
const OPERANDS = { block: 1, count: 1, streams: 1, group: 2, noack: 0 };

export interface ReadRequest {
  /** Undefined if it is not to block. */
  timeoutMs: number | undefined;
  /** How many entries to give from each stream. */
  most: number;
  /** Where the group's name is. The consumer's follows it. */
  groupAt: number;
  isAcknowledged: boolean;
  /** The keys are followed by as many IDs. */
  firstKey: number;
  keyCount: number;
}

export function parseReadRequest(call: DataCall, isForGroup: boolean): ReadRequest {
  const { args } = call;
  const request: ReadRequest = {
    timeoutMs: undefined,
    most: Infinity,
    groupAt: 0,
    isAcknowledged: false,
    firstKey: 0,
    keyCount: 0,
  };
  for (let i = 1; request.firstKey === 0; ) {
    const option = i < args.count ? args.lookUp(i, OPTIONS) : undefined;
    if (option === undefined || i + OPERANDS[option] >= args.count) throw SYNTAX_ERROR;
    if (option === 'block') request.timeoutMs = checkTimeout(call, args.integer(i + 1, BAD_TIMEOUT));
    else if (option === 'count') request.most = Math.max(0, args.integer(i + 1)) || Infinity;
    else if (option === 'streams') request.firstKey = i + 1;
    else if (!isForGroup) {
      throw new ReplyError(
        `ERR The ${option.toUpperCase()} option is only supported by XREADGROUP. You called XREAD instead.`,
      );
    } else if (option === 'group') request.groupAt = i + 1;
    else request.isAcknowledged = true;
    i += 1 + OPERANDS[option];
  }
  if ((args.count - request.firstKey) % 2 === 1) throw isForGroup ? UNBALANCED_FOR_GROUP : UNBALANCED;
  if (isForGroup && request.groupAt === 0) throw NO_GROUP;
  request.keyCount = (args.count - request.firstKey) >> 1;
  return request;
}

/** A group or a consumer may be named STREAMS, which would mislead a search for the keyword. */
export function findReadKeys(args: Arguments): KeyUse[] | undefined {
  for (let i = 1; i < args.count; ) {
    const option = args.lookUp(i, OPTIONS);
    if (option === undefined) return undefined;
    if (option === 'streams') {
      const length = (args.count - i - 1) / 2;
      if (length === 0 || !Number.isInteger(length)) return undefined;
      return Array.from({ length }, (_, n) => ({ index: i + 1 + n, flags: 'RO access' }));
    }
    i += 1 + OPERANDS[option];
  }
  return undefined;
}
