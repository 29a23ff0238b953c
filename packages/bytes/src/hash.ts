/**
 * HalfSipHash-1-3 under a key drawn once a process. Clients choose the keys that we hash, and the cheaper
 * multiply-and-shift hashes have inputs that collide under every seed.
 */
import { getRandomValues } from 'node:crypto';
import type { Slice } from './slice.ts';

const SECRET = getRandomValues(new Int32Array(2));
const KEY_0 = SECRET[0]!;
const KEY_1 = SECRET[1]!;
const FINAL_ROUNDS = 3;

/** A signed 32-bit hash, remembered in the slice so that a key is hashed once a command. */
export function hashOf(slice: Slice): number {
  if (slice.knownHash === 0) slice.knownHash = hashBytes(slice.view, slice.start, slice.length);
  return slice.knownHash;
}

export function hashBytes(view: DataView, start: number, length: number): number {
  let v0 = KEY_0;
  let v1 = KEY_1;
  let v2 = KEY_0 ^ 0x6c796765;
  let v3 = KEY_1 ^ 0x74656462;
  const words = length >> 2;
  let lastWord = length << 24;
  for (let i = words << 2; i < length; i++) lastWord |= view.getUint8(start + i) << ((i & 3) << 3);

  // One loop serves the whole words, the last word and the final rounds, since a round cannot be a function of
  // four variables without allocating.
  for (let left = words, at = start | 0; left >= -FINAL_ROUNDS; left = (left - 1) | 0, at = (at + 4) | 0) {
    let word = lastWord;
    if (left > 0) word = view.getInt32(at, true);
    else {
      lastWord = 0;
      if (left === -1) v2 ^= 0xff;
    }
    v3 ^= word;
    v0 = (v0 + v1) | 0;
    v1 = ((v1 << 5) | (v1 >>> 27)) ^ v0;
    v0 = (v0 << 16) | (v0 >>> 16);
    v2 = (v2 + v3) | 0;
    v3 = ((v3 << 8) | (v3 >>> 24)) ^ v2;
    v0 = (v0 + v3) | 0;
    v3 = ((v3 << 7) | (v3 >>> 25)) ^ v0;
    v2 = (v2 + v1) | 0;
    v1 = ((v1 << 13) | (v1 >>> 19)) ^ v2;
    v2 = (v2 << 16) | (v2 >>> 16);
    v0 ^= word;
  }
  return v1 ^ v3;
}
