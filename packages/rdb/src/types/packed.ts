/** What the codecs of sets and hashes share. */
import { hashOf, type Slice } from '@cinnabar/bytes';
import type { Job } from '@cinnabar/kernel';
import { FIRST_ELEMENT, type Listpack, validateListpack } from '@cinnabar/structures';
import { RdbError } from '../format.ts';

const ELEMENTS_A_STEP = 256;
/** Up to this many, comparing each hash with all before it beats making a Set. */
const MOST_COMPARED = 16;

/** Calls `read` so many times: at once if they are few, and otherwise in the job that it returns. */
export function readEach(count: number, read: (index: number) => void): Job | undefined {
  function* inSteps(): Job {
    for (let i = 0; i < count; i++) {
      read(i);
      if (i % ELEMENTS_A_STEP === 0) yield;
    }
  }
  if (count > ELEMENTS_A_STEP) return inSteps();
  for (let i = 0; i < count; i++) read(i);
  return undefined;
}

/** How many groups of `stride` elements a listpack holds. */
export function countGroups(bytes: Slice, stride: number): number {
  const count = validateListpack(bytes);
  if (count === undefined || count % stride !== 0) throw new RdbError('a listpack is damaged');
  return count / stride;
}

/** True only if no two groups start alike. It compares hashes, so it may rarely be false even then. */
export function isSurelyDistinct(pack: Listpack, stride: number): boolean {
  const hashes: number[] = [];
  for (let at = FIRST_ELEMENT, { end } = pack; at < end; at = pack.skip(at, stride)) hashes.push(hashOf(pack.read(at)));
  if (hashes.length > MOST_COMPARED) return new Set(hashes).size === hashes.length;
  return hashes.every((hash, i) => hashes.indexOf(hash) === i);
}
