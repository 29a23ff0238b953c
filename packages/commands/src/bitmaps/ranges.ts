/** BITCOUNT and BITPOS. */
import { type Arguments, keyAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { fromEnd } from '../strings/ranges.ts';
import { findBit } from './bits.ts';
import { BitCounter } from './counter.ts';

const command = dataCommandGroup('bitmap');

const BAD_BIT = new ReplyError('ERR The bit argument must be 1 or 0.');

/** How many bits a position stands for. If the unit is given, it is the last argument. */
function unitAt(args: Arguments, index: number): number {
  if (index >= args.count || args.is(index, 'byte')) return 8;
  if (args.is(index, 'bit')) return 1;
  throw SYNTAX_ERROR;
}

function firstBit(position: number, unit: number, length: number): number {
  return fromEnd(position, (length * 8) / unit) * unit;
}

function lastBit(position: number, unit: number, length: number): number {
  return Math.min(firstBit(position, unit, length) + unit, length * 8) - 1;
}

const bitcount = command({
  name: 'bitcount',
  summary: 'Counts the set bits of a string, or of a range of its bytes or bits.',
  syntax: 'key [start:integer end:integer [BYTE | BIT]]',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run({ kernel, db, args, reply }) {
    if (args.count === 3 || args.count > 5) throw SYNTAX_ERROR;
    const from = args.count > 2 ? args.int64(2) : 0;
    const to = args.count > 2 ? args.int64(3) : -1;
    const unit = unitAt(args, 4);
    const bytes = db.strings.find(args.at(1));
    if (bytes === undefined || (from < 0 && to < 0 && from > to)) return reply.integer(0);
    const first = firstBit(Number(from), unit, bytes.length);
    const last = lastBit(Number(to), unit, bytes.length);
    reply.integer(first > last ? 0 : kernel.get(BitCounter).count(bytes, first, last));
  },
});

const bitpos = command({
  name: 'bitpos',
  summary: 'Finds the first set or clear bit of a string, or of a range of its bytes or bits.',
  syntax: 'key bit:integer [start:integer [end:integer [BYTE | BIT]]]',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO access')],
  run({ db, args, reply }) {
    const bit = args.integer(2);
    if (bit !== 0 && bit !== 1) throw BAD_BIT;
    if (args.count > 6) throw SYNTAX_ERROR;
    const from = args.count > 3 ? args.integer(3) : 0;
    const unit = unitAt(args, 5);
    const hasEnd = args.count > 4;
    const to = hasEnd ? args.integer(4) : -1;
    const bytes = db.strings.find(args.at(1));
    if (bytes === undefined) return reply.integer(bit === 1 ? -1 : 0);
    const first = firstBit(from, unit, bytes.length);
    const last = lastBit(to, unit, bytes.length);
    if (first > last) return reply.integer(-1);
    const found = findBit(bytes, bit, first, last);
    // With no end given, the string counts as followed by zeros.
    reply.integer(found === -1 && bit === 0 && !hasEnd ? last + 1 : found);
  },
});

export const rangeCommands = [bitcount, bitpos];
