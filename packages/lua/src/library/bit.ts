/** LuaBitOp: operations on signed 32-bit integers. */
import { type Arguments, numberAt } from './arguments.ts';
import type { Library } from './natives.ts';

/** Adding this rounds to the nearest integer, and leaves it in the low bits of the double. */
const ROUNDER = 2 ** 52 + 2 ** 51;
const DOUBLE = new DataView(new ArrayBuffer(8));

function bitsAt(args: Arguments, index: number): number {
  const value = numberAt(args, index);
  if ((value | 0) === value) return value | 0;
  DOUBLE.setFloat64(0, value + ROUNDER, true);
  return DOUBLE.getInt32(0, true);
}

function rotateLeft(bits: number, count: number): number {
  return (bits << count) | (bits >>> -count);
}

export const bitLibrary: Library = {
  tobit: (...args) => bitsAt(args, 0),
  bnot: (...args) => ~bitsAt(args, 0),
  band(...args) {
    let bits = bitsAt(args, 0);
    for (let index = args.length - 1; index > 0; index--) bits &= bitsAt(args, index);
    return bits;
  },
  bor(...args) {
    let bits = bitsAt(args, 0);
    for (let index = args.length - 1; index > 0; index--) bits |= bitsAt(args, index);
    return bits;
  },
  bxor(...args) {
    let bits = bitsAt(args, 0);
    for (let index = args.length - 1; index > 0; index--) bits ^= bitsAt(args, index);
    return bits;
  },
  lshift: (...args) => bitsAt(args, 0) << bitsAt(args, 1),
  rshift: (...args) => (bitsAt(args, 0) >>> bitsAt(args, 1)) | 0,
  arshift: (...args) => bitsAt(args, 0) >> bitsAt(args, 1),
  rol: (...args) => rotateLeft(bitsAt(args, 0), bitsAt(args, 1)),
  ror: (...args) => rotateLeft(bitsAt(args, 0), -bitsAt(args, 1)),
  bswap(...args) {
    const bits = bitsAt(args, 0);
    return rotateLeft(bits & 0x00ff00ff, 24) | rotateLeft(bits & 0xff00ff00, 8);
  },
  tohex(...args) {
    const digits = (bitsAt(args, 0) >>> 0).toString(16).padStart(8, '0');
    const count = args.length > 1 ? bitsAt(args, 1) : 8;
    const kept = digits.slice(Math.max(8 - Math.abs(count), 0));
    return count < 0 ? kept.toUpperCase() : kept;
  },
};
