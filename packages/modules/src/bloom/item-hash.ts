import type { Bytes } from '../api/index.ts';

/** MurmurHash3's finaliser. */
function scramble(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

/** 64 bits of hash, in a reused object. It has no secret key, since replicas and snapshots must agree on it. */
export class ItemHash {
  low = 0;
  high = 0;

  of({ view, start, length }: Bytes): this {
    const end = start + length;
    let low = 0x243f6a88 ^ length;
    let high = 0x13198a2e;
    for (let at = start; at < end; at += 4) {
      let word = 0;
      if (at + 4 <= end) word = view.getInt32(at, true);
      else for (let i = end - 1; i >= at; i--) word = (word << 8) | view.getUint8(i);
      low = scramble(low ^ word);
      high = (Math.imul((high << 13) | (high >>> 19), 0x9e3779b1) + low) | 0;
    }
    this.high = scramble(high);
    this.low = scramble(low + this.high);
    return this;
  }
}
