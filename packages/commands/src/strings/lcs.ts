/** LCS: the longest common subsequence of two strings. */
import { copyBytes, Slice } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, Type } from '@cinnabar/keyspace';
import { writeValue } from '@cinnabar/resp';
import { type Arena, NULL, wordIndexOf } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';

const command = dataCommandGroup('string');

const OPTIONS = keywords('len', 'idx', 'minmatchlen', 'withmatchlen');
const NOT_STRINGS = new ReplyError('ERR The specified keys must contain string values');
const LENGTH_AND_INDEXES = new ReplyError('ERR If you want both the length and indexes, please just use IDX.');
const TOO_LARGE = new ReplyError('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');

/** A stretch that the two strings share. */
interface Run {
  startInA: number;
  startInB: number;
  length: number;
}

const BYTE_VALUES = 256;

/**
 * The runs that make up a longest common subsequence, last first. A row of the textbook table rises by 0 or 1 at each
 * step, so it is kept as bits, with a 0 where it rises, and an addition works out 32 steps at once (Hyyrö, 2004).
 */
function commonRuns(arena: Arena, a: Slice, b: Slice): Run[] {
  const runs: Run[] = [];
  if (a.length === 0 || b.length === 0) return runs;
  const width = (b.length + 31) >> 5;
  const maskCount = Math.min(BYTE_VALUES, a.length) + 1;
  const scratch = arena.allocate((BYTE_VALUES + (maskCount + a.length + 1) * width) * 4);
  const words = arena.wordsOf(scratch);
  // It holds an offset for each value of a byte; then masks of where b has each byte of a, after a spare one; then rows.
  const offsets = wordIndexOf(scratch);
  const masks = offsets + BYTE_VALUES;
  const rows = masks + maskCount * width;
  words.fill(0, offsets, rows);
  for (let word = 0; word < width; word++) words[rows + word] = -1;
  for (let i = 0, count = 0; i < a.length; i++) words[offsets + a.byteAt(i)] ||= ++count * width;
  for (let j = 0; j < b.length; j++) words[masks + words[offsets + b.byteAt(j)]! + (j >> 5)]! |= 1 << j;
  for (let i = 0, at = rows; i < a.length; i++) {
    const matchesAt = masks + words[offsets + a.byteAt(i)]!;
    for (let word = 0, carry = 0; word < width; word++, at++) {
      const above = words[at]!;
      const matched = above & words[matchesAt + word]!;
      const sum = (above + matched + carry) | 0;
      carry = (matched | (above & ~sum)) >>> 31;
      words[at + width] = sum | (above ^ matched);
    }
  }

  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    const end = i;
    for (; i > 0 && j > 0 && a.byteAt(i - 1) === b.byteAt(j - 1); i--) j--;
    if (i < end) runs.push({ startInA: i, startInB: j, length: end - i });
    else if ((words[rows + i * width + ((j - 1) >> 5)]! & (1 << (j - 1))) === 0) i--;
    else j--;
  }
  arena.free(scratch);
  return runs;
}

function stringAt({ db, args }: DataCall, index: number): Slice {
  const entry = db.read(args.at(index));
  if (entry === NULL) return new Slice();
  if (!db.holds(entry, Type.String)) throw NOT_STRINGS;
  return db.strings.bytesOf(entry, new Slice());
}

function joined(a: Slice, runs: Run[], length: number): Slice {
  const text = Slice.of(Buffer.allocUnsafe(length));
  let at = length;
  for (const run of runs) {
    at -= run.length;
    copyBytes(a.view, a.start + run.startInA, text.view, at, run.length);
  }
  return text;
}

export const lcs = command({
  name: 'lcs',
  summary: 'Finds the longest common subsequence of two strings.',
  syntax: 'key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:integer] [WITHMATCHLEN]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access', { last: 1 })],
  run(call) {
    const { db, args, reply, kernel } = call;
    const a = stringAt(call, 1);
    const b = stringAt(call, 2);
    const given: string[] = [];
    let shortestRun = 0;
    for (let i = 3; i < args.count; i++) {
      const option = args.lookUp(i, OPTIONS);
      if (option === undefined || (option === 'minmatchlen' && i + 1 === args.count)) throw SYNTAX_ERROR;
      if (option === 'minmatchlen') shortestRun = args.integer(++i);
      if (!given.includes(option)) given.push(option);
    }
    if (given.includes('len') && given.includes('idx')) throw LENGTH_AND_INDEXES;
    if ((a.length + 1) * (b.length + 1) * Int32Array.BYTES_PER_ELEMENT > kernel.clients.longestBulk) throw TOO_LARGE;

    const runs = commonRuns(db.keyspace.arena, a, b);
    const len = runs.reduce((sum, run) => sum + run.length, 0);
    if (given.includes('len')) return reply.integer(len);
    if (!given.includes('idx')) return reply.bulk(joined(a, runs, len));
    const matches = runs
      .filter(({ length }) => length >= shortestRun)
      .map(({ startInA, startInB, length }) => [
        [startInA, startInA + length - 1],
        [startInB, startInB + length - 1],
        ...(given.includes('withmatchlen') ? [length] : []),
      ]);
    writeValue(reply, { matches, len });
  },
});
