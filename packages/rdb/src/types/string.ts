import { Slice } from '@cinnabar/bytes';
import { stringOf, Type, type Value } from '@cinnabar/keyspace';
import type { ValueCodec } from '../codec.ts';
import { RdbType } from '../format.ts';

function bytesOf({ ref }: Value): Slice {
  return stringOf(ref.arena, ref.entry, new Slice());
}

/** A string lives in its key's entry, not behind a cursor, so `ValueLoader` reads it without a codec. */
export const stringCodec: Omit<ValueCodec, 'load' | 'rdbTypes'> = {
  type: Type.String,
  rdbTypeOf: () => RdbType.String,
  save(value, writer) {
    writer.string(bytesOf(value));
    return undefined;
  },
  digest: (value, digest) => digest.mix(bytesOf(value)),
};
