/** LCS: the longest common subsequence of two strings, by the textbook table. */
import { Slice } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, Type } from '@cinnabar/keyspace';
import { writeValue } from '@cinnabar/resp';
import { NULL } from '@cinnabar/structures';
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

/** The runs that make up a longest common subsequence, last first. */
function commonRuns(a: Uint8Array, b: Uint8Array): Run[] {
  const width = b.length + 1;
  const lengths = new Int32Array((a.length + 1) * width);
  for (let i = 0, row = width; i < a.length; i++, row += width) {
    const byte = a[i];
    for (let j = 0, left = 0; j < b.length; j++) {
      left = byte === b[j] ? lengths[row - width + j]! + 1 : Math.max(left, lengths[row - width + j + 1]!);
      lengths[row + j + 1] = left;
    }
  }

  const runs: Run[] = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    const end = i;
    for (; i > 0 && j > 0 && a[i - 1] === b[j - 1]; i--) j--;
    if (i < end) runs.push({ startInA: i, startInB: j, length: end - i });
    else if (lengths[(i - 1) * width + j]! > lengths[i * width + j - 1]!) i--;
    else j--;
  }
  return runs;
}

function stringAt({ db, args }: DataCall, index: number): Uint8Array {
  const entry = db.read(args.at(index));
  if (entry === NULL) return new Uint8Array(0);
  if (!db.holds(entry, Type.String)) throw NOT_STRINGS;
  return db.strings.bytesOf(entry).asBuffer();
}

export const lcs = command({
  name: 'lcs',
  summary: 'Finds the longest common subsequence of two strings.',
  syntax: 'key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:integer] [WITHMATCHLEN]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access', { last: 1 })],
  run(call) {
    const { args, reply, kernel } = call;
    const a = stringAt(call, 1);
    const b = stringAt(call, 2);
    const given = new Set<string>();
    let shortestRun = 0;
    for (let i = 3; i < args.count; i++) {
      const option = args.lookUp(i, OPTIONS);
      if (option === undefined || (option === 'minmatchlen' && i + 1 === args.count)) throw SYNTAX_ERROR;
      if (option === 'minmatchlen') shortestRun = args.integer(++i);
      given.add(option);
    }
    if (given.has('len') && given.has('idx')) throw LENGTH_AND_INDEXES;
    if ((a.length + 1) * (b.length + 1) * Int32Array.BYTES_PER_ELEMENT > kernel.clients.longestBulk) throw TOO_LARGE;

    const runs = commonRuns(a, b);
    const len = runs.reduce((sum, run) => sum + run.length, 0);
    if (given.has('len')) return reply.integer(len);
    if (!given.has('idx')) {
      const parts = runs.reverse().map(({ startInA, length }) => a.subarray(startInA, startInA + length));
      return reply.bulk(Slice.of(Buffer.concat(parts)));
    }
    const matches = runs
      .filter(({ length }) => length >= shortestRun)
      .map(({ startInA, startInB, length }) => [
        [startInA, startInA + length - 1],
        [startInB, startInB + length - 1],
        ...(given.has('withmatchlen') ? [length] : []),
      ]);
    writeValue(reply, { matches, len });
  },
});
