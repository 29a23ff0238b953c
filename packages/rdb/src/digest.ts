import type { Slice } from '@cinnabar/bytes';
import { SHA1_WORDS, sha1, sha1OfHash } from './sha1.ts';

/** A string holds one byte a character. */
type Data = Slice | string;

/** Scratch: the hash of the element that is being added. */
const element = new Int32Array(SHA1_WORDS);

/** The fingerprint that DEBUG DIGEST gives, computed as Redis does so that the two can be compared. */
export class Digest {
  private readonly words = new Int32Array(SHA1_WORDS);

  /** Adds an element whose place does not matter. */
  xor(data: Data | Digest): this {
    if (data instanceof Digest) sha1OfHash(data.words, element);
    else sha1(data, element);
    for (let i = 0; i < SHA1_WORDS; i++) this.words[i]! ^= element[i]!;
    return this;
  }

  /** Adds an element whose place matters. */
  mix(data: Data): this {
    sha1OfHash(this.xor(data).words, this.words);
    return this;
  }

  toHex(): string {
    return Array.from(this.words, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  }
}
