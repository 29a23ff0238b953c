/** What modules write is tagged item by item, so it can be passed over without the module. */
import { RdbError } from '../format.ts';
import type { RdbReader } from '../reader.ts';

const NAME_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

export const enum ModuleTag {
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

export function moduleVersionOf(id: number | bigint): number {
  return Number(BigInt(id) & 1023n);
}

/** A shorter name is padded with dashes. */
export function moduleIdOf(name: string, version: number): bigint {
  const letters = [...name.padEnd(9, '-')].reduce(
    (id, letter) => (id << 6n) | BigInt(NAME_ALPHABET.indexOf(letter)),
    0n,
  );
  return (letters << 10n) | BigInt(version);
}

export function skipModuleItems(reader: RdbReader): void {
  for (let tag = reader.size(); tag !== ModuleTag.End; tag = reader.size()) {
    if (tag === ModuleTag.Signed || tag === ModuleTag.Unsigned) reader.size();
    else if (tag === ModuleTag.Float) reader.float();
    else if (tag === ModuleTag.Double) reader.double();
    else if (tag === ModuleTag.String) reader.string();
    else throw new RdbError(`a module's item has the unknown tag ${tag}`);
  }
}
