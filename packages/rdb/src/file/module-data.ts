/** What modules write is tagged item by item, so it can be passed over without the module. */
import { RdbError } from '../format.ts';
import type { RdbReader } from '../reader.ts';

const NAME_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

const enum Tag {
  End,
  Signed,
  Unsigned,
  Float,
  Double,
  String,
}

/** An id is nine characters of six bits each, then ten bits of version. */
export function moduleNameOf(id: number | bigint): string {
  return Array.from({ length: 9 }, (_, i) => NAME_ALPHABET[Number((BigInt(id) >> BigInt(58 - 6 * i)) & 63n)]).join('');
}

export function skipModuleItems(reader: RdbReader): void {
  for (let tag = reader.size(); tag !== Tag.End; tag = reader.size()) {
    if (tag === Tag.Signed || tag === Tag.Unsigned) reader.size();
    else if (tag === Tag.Float) reader.float();
    else if (tag === Tag.Double) reader.double();
    else if (tag === Tag.String) reader.string();
    else throw new RdbError(`a module's item has the unknown tag ${tag}`);
  }
}
