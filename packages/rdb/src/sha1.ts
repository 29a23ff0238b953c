/** SHA-1 (FIPS 180-4). A call of Node's costs as much as hashing several blocks, so one block is hashed here. */
import { createHash } from 'node:crypto';
import type { Slice } from '@cinnabar/bytes';

export const SHA1_WORDS = 5;

/** What a block has room for beside the end mark and the length. */
const LONGEST_SHORT = 55;
const END_MARK = 0x80;
const BLOCK_WORDS = 16;
const ROUNDS = 80;

/** Scratch: a block, and the words that are derived from it. */
const schedule = new Int32Array(ROUNDS);

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function clearBlock(): void {
  for (let i = 0; i < BLOCK_WORDS; i++) schedule[i] = 0;
}

function putByte(at: number, byte: number): void {
  schedule[at >> 2]! |= byte << (24 - 8 * (at & 3));
}

/** Ends the message of `length` bytes that is in the block, and hashes it. */
function finish(length: number, hash: Int32Array): void {
  const w = schedule;
  putByte(length, END_MARK);
  w[BLOCK_WORDS - 1] = length * 8;
  for (let i = BLOCK_WORDS; i < ROUNDS; i++) w[i] = rotate(w[i - 3]! ^ w[i - 8]! ^ w[i - 14]! ^ w[i - 16]!, 1);
  let a = 0x67452301;
  let b = 0xefcdab89 | 0;
  let c = 0x98badcfe | 0;
  let d = 0x10325476;
  let e = 0xc3d2e1f0 | 0;
  hash[0] = a;
  hash[1] = b;
  hash[2] = c;
  hash[3] = d;
  hash[4] = e;
  for (let i = 0; i < ROUNDS; i++) {
    let mixed: number;
    if (i < 20) mixed = (((b & c) | (~b & d)) + 0x5a827999) | 0;
    else if (i < 40) mixed = ((b ^ c ^ d) + 0x6ed9eba1) | 0;
    else if (i < 60) mixed = (((b & c) | (d & (b | c))) + (0x8f1bbcdc | 0)) | 0;
    else mixed = ((b ^ c ^ d) + (0xca62c1d6 | 0)) | 0;
    const next = (rotate(a, 5) + mixed + e + w[i]!) | 0;
    e = d;
    d = c;
    c = rotate(b, 30);
    b = a;
    a = next;
  }
  hash[0] += a;
  hash[1] += b;
  hash[2] += c;
  hash[3] += d;
  hash[4] += e;
}

/** Writes the hash as big-endian words. A string holds one byte a character. */
export function sha1(data: Slice | string, hash: Int32Array): void {
  const { length } = data;
  if (length > LONGEST_SHORT) {
    const bytes = typeof data === 'string' ? Buffer.from(data, 'latin1') : data.asBuffer();
    const digest = createHash('sha1').update(bytes).digest();
    for (let i = 0; i < SHA1_WORDS; i++) hash[i] = digest.readInt32BE(4 * i);
    return;
  }
  clearBlock();
  if (typeof data === 'string') for (let i = 0; i < length; i++) putByte(i, data.charCodeAt(i));
  else for (let i = 0; i < length; i++) putByte(i, data.view.getUint8(data.start + i));
  finish(length, hash);
}

/** The hash of a hash. The two may be one array. */
export function sha1OfHash(data: Int32Array, hash: Int32Array): void {
  clearBlock();
  for (let i = 0; i < SHA1_WORDS; i++) schedule[i] = data[i]!;
  finish(4 * SHA1_WORDS, hash);
}
