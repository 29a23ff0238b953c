/** What the codecs of collections share. */
import { Slice } from '@cinnabar/bytes';
import { validateListpack, withoutPadding, ziplistToListpack } from '@cinnabar/structures';
import { RdbError } from '../format.ts';
import type { RdbReader } from '../reader.ts';

type Steps = Generator<Promise<void> | undefined, void>;

const ELEMENTS_A_STEP = 256;
/** Clearing a larger table at once would be a pause. */
const MOST_RESERVED = 2 ** 19;

/**
 * Calls `read` so many times: at once if they are few, and otherwise in the job that it returns. If the elements come
 * from a `reader`, they must end the value.
 */
export function readEach(count: number, read: (index: number) => void, reader?: RdbReader): Steps | undefined {
  function* inSteps(): Steps {
    for (let i = 0; i < count; ) {
      const arrival = reader === undefined ? void read(i) : reader.tryElement(read, i);
      if (arrival !== undefined || i++ % ELEMENTS_A_STEP === 0) yield arrival;
    }
  }
  if (count > ELEMENTS_A_STEP) return inSteps();
  for (let i = 0; i < count; i++) read(i);
  return undefined;
}

/** Gives a function that reads one member after another, each good until the next. */
export function memberReader(reader: RdbReader): () => Slice {
  const member = new Slice();
  return () => {
    reader.beginElement();
    return reader.string(member);
  };
}

/** Reads a string that should hold a listpack, which is still to be checked. */
export function readListpack(reader: RdbReader): Slice {
  return withoutPadding(reader.string());
}

/** Reads a string that holds a ziplist, and gives the same elements as a listpack. */
export function readZiplist(reader: RdbReader): Slice {
  const listpack = ziplistToListpack(reader.string());
  if (listpack === undefined) throw new RdbError('a ziplist is damaged');
  return listpack;
}

/** How many groups of `stride` elements a listpack holds. */
export function countGroups(bytes: Slice, stride: number): number {
  const count = validateListpack(bytes);
  if (count === undefined || count % stride !== 0) throw new RdbError('a listpack is damaged');
  return count / stride;
}

/** How many of the `count` members that a value claims to have are worth making room for. */
export function roomFor(count: number, reader: RdbReader | undefined): number {
  return reader === undefined ? 0 : Math.min(count, reader.availableBytes / 2, MOST_RESERVED);
}
