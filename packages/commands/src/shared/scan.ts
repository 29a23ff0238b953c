/** What SCAN, HSCAN, SSCAN and ZSCAN have in common. */
import { Glob, parseInt64 } from '@cinnabar/bytes';
import { type Call, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { Reply } from '@cinnabar/resp';

const OPTIONS = keywords('match', 'count', 'type', 'novalues');
const INVALID_CURSOR = new ReplyError('ERR invalid cursor');
const NO_VALUES_ELSEWHERE = new ReplyError('ERR NOVALUES option can only be used in HSCAN');
const DEFAULT_COUNT = 10;

export const SCAN_SYNTAX = 'cursor:integer [MATCH pattern:pattern] [COUNT count:integer]';

export interface ScanOptions {
  count: number;
  /** Undefined matches everything. */
  glob: Glob | undefined;
  /** In lower case. */
  typeName: string | undefined;
  omitsValues: boolean;
}

/** Any unsigned 64-bit number. One that we never gave out lies past the end of every table. */
export function cursorAt({ args }: Call, index: number): number {
  const usual = parseInt64(args.at(index));
  if (typeof usual === 'number' && usual >= 0) return usual;
  const text = args.excerpt(index);
  if (!/^\+?\d+$/.test(text) || BigInt(text) >= 2n ** 64n) throw INVALID_CURSOR;
  return Number(text);
}

/** Reads the options from `first` on. `extra` is the one that only this command has. */
export function scanOptionsAt({ args }: Call, first: number, extra?: 'type' | 'novalues'): ScanOptions {
  const options: ScanOptions = { count: DEFAULT_COUNT, glob: undefined, typeName: undefined, omitsValues: false };
  for (let i = first; i < args.count; i++) {
    const option = args.lookUp(i, OPTIONS);
    if (option === 'novalues') {
      if (extra !== option) throw NO_VALUES_ELSEWHERE;
      options.omitsValues = true;
    } else if (++i === args.count) throw SYNTAX_ERROR;
    else if (option === 'match') {
      const glob = new Glob(args.at(i));
      options.glob = glob.matchesEverything ? undefined : glob;
    } else if (option === 'count') {
      options.count = args.integer(i);
      if (options.count < 1) throw SYNTAX_ERROR;
    } else if (option === 'type' && extra === option) options.typeName = args.excerpt(i).toLowerCase();
    else throw SYNTAX_ERROR;
  }
  return options;
}

/** Starts the reply. The caller writes the elements, then ends the array that this began. */
export function beginScanReply(reply: Reply, nextCursor: number): number {
  reply.array(2);
  reply.bulkInteger(nextCursor);
  return reply.begin();
}
