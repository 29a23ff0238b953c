import { createHash } from 'node:crypto';
import { Slice } from '@cinnabar/bytes';

const DIGEST_BYTES = 20;

/** A string holds one byte a character. */
type Data = Slice | string;

function sha1(data: Data): Buffer {
  const hash = createHash('sha1');
  return (typeof data === 'string' ? hash.update(data, 'latin1') : hash.update(data.asBuffer())).digest();
}

/** The fingerprint that DEBUG DIGEST gives, computed as Redis does so that the two can be compared. */
export class Digest {
  readonly bytes = Slice.of(new Uint8Array(DIGEST_BYTES));

  /** Adds an element whose place does not matter. */
  xor(data: Data): this {
    const own = this.bytes.asBuffer();
    for (const [i, byte] of sha1(data).entries()) own[i]! ^= byte;
    return this;
  }

  /** Adds an element whose place matters. */
  mix(data: Data): this {
    sha1(this.xor(data).bytes).copy(this.bytes.asBuffer());
    return this;
  }

  /** Adds a group, such as a field and its value, that is ordered within but whose place does not matter. */
  xorGroup(...elements: Data[]): this {
    const group = new Digest();
    for (const element of elements) group.mix(element);
    return this.xor(group.bytes);
  }
}
