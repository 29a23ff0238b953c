/** SETBIT and GETBIT. */
import { keyAt, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import { byteOfBit, readBits, writeBits } from './bits.ts';
import { bitOffsetAt, lengthOf } from './offsets.ts';

const command = dataCommandGroup('bitmap');

const BAD_BIT = new ReplyError('ERR bit is not an integer or out of range');

const setbit = command({
  name: 'setbit',
  summary: 'Sets or clears one bit of a string, which grows as needed, and returns what the bit was.',
  syntax: 'key offset:integer value:integer',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW access update')],
  isBrief: true,
  run(call) {
    const { db, args, reply } = call;
    const offset = bitOffsetAt(call, 2);
    const bit = args.integerIn(3, 0, 1, BAD_BIT);
    const key = args.at(1);
    const entry = db.write(key);
    const oldLength = lengthOf(db, entry);
    const bytes = db.strings.resize(key, entry, Math.max(oldLength, byteOfBit(offset) + 1));
    const oldBit = readBits(bytes, offset, 1);
    writeBits(bytes, offset, 1, bit);
    if (bit !== oldBit || bytes.length > oldLength) db.changed(key, 'setbit');
    reply.integer(oldBit);
  },
});

const getbit = command({
  name: 'getbit',
  summary: 'Returns one bit of a string, or 0 beyond its end.',
  syntax: 'key offset:integer',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO access')],
  run(call) {
    const offset = bitOffsetAt(call, 2);
    const bytes = call.db.strings.find(call.args.at(1));
    call.reply.integer(bytes === undefined ? 0 : readBits(bytes, offset, 1));
  },
});

export const singleBitCommands = [setbit, getbit];
